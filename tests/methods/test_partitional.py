"""The k-means family, ADU and ART2 against their definitions."""

import itertools

import numpy as np
import pytest
from transcribing import (
    assert_palette_is,
    below,
    nearest,
    palette_set,
    prime_stride,
    row_of,
    rows_of,
    split_mix,
)

import fewhue
from pictures import assert_same, distances, distinct, noise, soft_disc


def start_from(image, colors):
    return np.random.default_rng(0).permutation(distinct(image))[:colors]


@pytest.mark.parametrize("method", ["kmeans", "sort-means"])
@pytest.mark.parametrize("colors", [5, 37, 200])
def test_pruning_leaves_plain_lloyd(photo, method, colors):
    image = photo[::9, ::9]
    pixels, start = rows_of(image), start_from(image, colors)
    centres, before, iterations = start.astype(float), None, 0
    while not np.array_equal(centres, before):
        labels = distances(pixels, centres).argmin(1)
        before, iterations = centres, iterations + 1
        centres = np.array([pixels[labels == i].mean(0) for i in range(colors)])
    result = fewhue.quantize(image, colors, method=method, start=start, tolerance=0)
    assert np.array_equal(result.palette, np.floor(centres + 0.5))
    assert (result.iterations, result.converged) == (iterations, True)


def test_sort_means_is_kmeans_with_ties_and_with_alpha(photo):
    for image in (noise(60, 60) // 32, soft_disc(photo[::6, ::6])):
        options = {"start": start_from(image, 60), "tolerance": 0}
        assert_same(
            *(fewhue.quantize(image, 60, method=m, **options) for m in ("kmeans", "sort-means"))
        )


def test_kmeans_starts_from_distinct_random_pixels():
    image = row_of({(0, 0, 0): 5000} | {(40 * i, 255, 0): 1 for i in range(7)})
    palettes = [palette_set(image, 4, "kmeans", seed=seed) for seed in range(6)]
    assert all(len(palette) == 4 for palette in palettes)
    assert any(palette != palettes[0] for palette in palettes)


@pytest.mark.parametrize("fuzzifier", [2, 1.2, 3])
def test_fuzzy_cmeans_weights_by_membership(thumbnail, fuzzifier):
    pixels = rows_of(thumbnail)
    colors, counts = np.unique(pixels, axis=0, return_counts=True)
    centres = colors[[counts.argmax()]]
    while len(centres) < 18:
        centres = np.vstack([centres, pixels[distances(pixels, centres).min(1).argmax()]])
    for _ in range(5):
        affinity = (distances(pixels, centres) + 1e-4) ** (-1 / (fuzzifier - 1))
        mass = (affinity / affinity.sum(1, keepdims=True)) ** fuzzifier
        centres = mass.T @ pixels / mass.sum(0)[:, None]
    options = {"fuzzifier": fuzzifier, "max_iterations": 5}
    assert_palette_is(centres, thumbnail, 18, "fuzzy-cmeans", **options)


def test_fuzzy_cmeans_loses_little_by_merging_close_colours(photo):
    image = photo[::2, ::2]
    assert len(distinct(image)) > 2 * 16384
    merged, exact = (
        fewhue.quantize(image, 16, method="fuzzy-cmeans", **options).palette.astype(int)
        for options in ({}, {"points": 2**21})
    )
    assert np.abs(merged - exact).max() <= 1


@pytest.mark.parametrize(("colors", "limit"), [(9, 60), (150, 40)])
def test_adu_splits_a_unit_at_a_number_of_wins(thumbnail, colors, limit):
    pixels, numbers = rows_of(thumbnail), split_mix(5)
    units, wins = pixels.mean(0)[None], np.zeros(colors)
    for _ in range((2 * colors - 3) * limit):
        x = pixels[below(numbers, len(pixels))]
        winner = nearest(units, x)
        units[winner] += 0.015 * (x - units[winner])
        wins[winner] += 1
        if wins[winner] == limit and len(units) < colors:
            units, wins[winner] = np.vstack([units, units[winner]]), 0
    assert_palette_is(units, thumbnail, colors, "adu", wins=limit, seed=5)


def test_art2_with_many_clusters_is_plain_resonance(photo):
    image, vigilance = photo[::8, ::8], 14.5
    _, firsts, counts = np.unique(rows_of(image), axis=0, return_index=True, return_counts=True)
    order = firsts.argsort()[list(itertools.islice(prime_stride(len(firsts), 0), len(firsts)))]
    colors, counts = rows_of(image)[firsts[order]], counts[order]
    centres, labels = colors[:1].copy(), np.full(len(colors), -1)
    for i in [*range(len(colors))] * 2:
        former, winner = labels[i], nearest(centres, colors[i])
        if np.linalg.norm(centres[winner] - colors[i]) > vigilance:
            winner, centres = len(centres), np.vstack([centres, colors[i]])
        labels[i] = winner
        for cluster in {former, winner} - {-1} if former != winner else ():
            if (members := labels == cluster).any():
                centres[cluster] = np.average(colors[members], 0, counts[members])
    assert 100 < len(centres) <= 256
    options = {"vigilance": vigilance, "max_iterations": 2}
    assert_palette_is(centres[np.unique(labels)], image, 256, "art2", **options)


GROUPS = row_of(
    {(0, 0, 0): 6, (8, 0, 0): 2, (40, 0, 0): 3, (44, 0, 0): 1, (250, 0, 0): 1, (252, 0, 0): 1}
)


@pytest.mark.parametrize(
    ("colors", "vigilance", "reds"),
    [
        (5, 10, {2, 41, 251}),
        (5, 60, {15, 251}),
        (2, 10, {2, 41}),  # the fullest, however far the rest is
    ],
)
def test_art2_founds_clusters_beyond_the_vigilance(colors, vigilance, reds):
    assert palette_set(GROUPS, colors, "art2", vigilance=vigilance) == {(r, 0, 0) for r in reds}


@pytest.mark.parametrize("colors", [2, 16, 100])
def test_art2_finds_a_vigilance_that_fills_the_palette(photo, colors):
    assert len(palette_set(photo[::6, ::6], colors, "art2")) == colors


def test_art2_with_no_vigilance_stops_at_its_most_clusters():
    assert len(palette_set(noise(64, 64), 256, "art2", vigilance=0)) == 256
