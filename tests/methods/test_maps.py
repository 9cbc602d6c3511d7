"""The self-organizing maps against plain transcriptions of their definitions."""

import itertools

import numpy as np
import pytest
from transcribing import (
    assert_palette_is,
    grey_diagonal,
    nearest,
    prime_stride,
    rows_of,
)

import fewhue

SWEEP = 4096


def test_dekker_som_is_neuquant(thumbnail):
    colors, cycles = 40, 6
    pixels = rows_of(thumbnail)
    order = prime_stride(len(pixels), seed=3)
    w, frequency = grey_diagonal(colors, 0), np.full(colors, 1 / colors)
    for cycle in range(cycles):
        rate = (29 / 30) ** cycle
        radius = int(colors / 8 * rate)
        for x in pixels[list(itertools.islice(order, 512))]:
            winner = (np.abs(w - x).sum(1) - 1024 * (1 / colors - frequency)).argmin()
            frequency -= frequency / 1024
            frequency[winner] += 1 / 1024
            strength = np.maximum(1 - ((np.arange(colors) - winner) / radius) ** 2, 0)
            w += rate * strength[:, None] * (x - w)
    assert_palette_is(w, thumbnail, colors, "dekker-som", max_iterations=cycles, seed=3)


def butterfly_sweeps(image, sweeps):
    levels = (max(image.shape[:2]) - 1).bit_length()
    counter = np.arange(4**levels)
    x = y = 0
    for i in range(levels):
        a, b = counter >> 2 * i & 1, counter >> 2 * i + 1 & 1
        x, y = x | (a ^ b) << levels - 1 - i, y | a << levels - 1 - i
    inside = (y < image.shape[0]) & (x < image.shape[1])
    return np.resize(image[y[inside], x[inside]].astype(float), (sweeps, SWEEP, 3))


def gaussian(colors, winner, sigma):
    d = np.abs(np.arange(colors) - winner)
    return np.exp(-((d / sigma) ** 2)) * (d <= 3 * sigma)


def test_pei_lo_som_follows_its_schedule(thumbnail):
    w = grey_diagonal(20, 0)
    for m, sweep in enumerate(butterfly_sweeps(thumbnail, 3)):
        for x in sweep:
            strength = gaussian(20, nearest(w, x), 0.11 * 20 * 0.6**m)
            w += 0.3 * 0.5**m * strength[:, None] * (x - w)
    options = {"first_width": 0.11, "width_decay": 0.6, "rate_decay": 0.5, "max_iterations": 3}
    assert_palette_is(w, thumbnail, 20, "pei-lo-som", **options)


@pytest.mark.parametrize("exponent", [0.5, 0.3])
def test_fs_som_slows_frequent_winners(thumbnail, exponent):
    w, counts = grey_diagonal(22, 0.5), np.ones(22)
    for m, sweep in enumerate(butterfly_sweeps(thumbnail, 2)):
        for x in sweep:
            winner = nearest(w, x)
            strength = gaussian(22, winner, 22 * 0.05 * 0.7**m)
            w += counts[winner] ** -exponent * strength[:, None] * (x - w)
            counts += strength
    assert_palette_is(w, thumbnail, 22, "fs-som", exponent=exponent, max_iterations=2)


def tasom(sweeps, colors, alpha, beta, s_f, s_g):
    """Return the weights and the widths."""

    def f(z):
        return z / (1 + z)

    def norm(difference):
        return np.sqrt((difference**2 / s).sum(1))

    w = grey_diagonal(colors, 0.5)
    rates, widths = np.full(colors, 0.9), np.full(colors, colors / 8)
    mean, mean_square = sweeps[0].mean(0), (sweeps[0] ** 2).mean(0)
    for x in sweeps.reshape(-1, 3):
        s = np.sqrt(mean_square - mean**2)
        i = norm(x - w).argmin()
        neighbours = [j for j in (i - 1, i + 1) if 0 <= j < colors]
        gap = norm(w[i] - w[neighbours]).sum() / (s_g * len(neighbours))
        widths[i] += beta * ((colors - 1) * f(gap) - widths[i])
        rates += alpha * (f(norm(x - w) / s_f) - rates)
        w += (rates * np.exp(-(((np.arange(colors) - i) / widths[i]) ** 2)))[:, None] * (x - w)
        mean += 0.001 * (x - mean)
        mean_square += 0.001 * (x**2 - mean_square)
    return w, widths


TASOM_OPTIONS = ("rate_step", "width_step", "rate_scale", "width_scale")


def test_tasom_follows_its_equations(thumbnail):
    constants = (0.05, 0.5, 60, 30)
    w, _ = tasom(butterfly_sweeps(thumbnail, 1), 12, *constants)
    options = dict(zip(TASOM_OPTIONS, constants, strict=True))
    assert_palette_is(w, thumbnail, 12, "tasom", max_iterations=1, **options)


def test_by_default_a_tasom_winner_takes_its_neighbours_along(thumbnail):
    options = fewhue.methods()["tasom"]["options"]
    defaults = (options[name]["default"] for name in TASOM_OPTIONS)
    w, widths = tasom(butterfly_sweeps(thumbnail, 3), 32, *defaults)
    assert_palette_is(w, thumbnail, 32, "tasom", max_iterations=3)
    assert np.exp(-1 / np.median(widths) ** 2) > 0.15
