"""What the default method does beyond least squares."""

import numpy as np
import pytest

import fewhue
from pictures import assert_well_formed, distances, gradient, noise, squared_error, with_alpha

ACCENT = (220, 20, 30)
SPACES = ["rgb", "perceptual"]


def lloyd_error(image, palette, steps):
    pixels, centres = image.reshape(-1, 3).astype(float), palette.astype(float)
    for _ in range(steps):
        labels = distances(pixels, centres).argmin(1)
        sums = [np.bincount(labels, channel, len(centres)) for channel in pixels.T]
        centres = np.transpose(sums) / np.bincount(labels, None, len(centres)).clip(1)[:, None]
    return distances(pixels, centres.round()).min(1).mean()


@pytest.mark.parametrize(("effort", "limit"), [("fast", 1.15), ("normal", 1.05), ("best", 1.01)])
def test_long_k_means_adds_little(photo, effort, limit):
    image = photo[::3, ::3]
    result = fewhue.quantize(image, 48, space="rgb", effort=effort)
    assert fewhue.metrics.mse(image, result) < limit * lloyd_error(image, result.palette, 40)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("effort", ["normal", "best"])
@pytest.mark.parametrize("colors", [16, 32, 256])
def test_a_small_patch_stays_red(space, effort, colors):
    for seed, (y, x) in enumerate([(100, 100), (0, 253), (31, 7), (253, 0)]):
        image = gradient()
        image[y : y + 3, x : x + 3] = ACCENT
        result = fewhue.quantize(image, colors, space=space, effort=effort, seed=seed)
        assert squared_error(result.to_array()[y + 1, x + 1], ACCENT) <= 12


@pytest.mark.parametrize("space", SPACES)
def test_accents_are_found_in_24_megapixels(photo, space):
    image = np.tile(photo, (8, 12, 1))[:4000, :6000]
    accents = [(20, 230, 40), (250, 10, 240), (0, 250, 250)]
    for i, color in enumerate(accents):
        image[1001 * i + 5 :, 1777 * i + 3 :][:3, :3] = color + noise(3, 3) // 64
    for colors in (32, 256):
        palette = fewhue.design_palette(image, colors, space=space)
        assert distances(accents, palette).min(1).max() < 50


def test_the_thin_lines_of_a_legend_keep_their_colours(photo):
    chart = np.full((1200, 1600, 3), 255, np.uint8)
    chart[:1024, :1024] = np.tile(photo, (2, 2, 1))
    lines = [(255, 0, 255), (0, 200, 0), (0, 250, 250)]
    for row, color in enumerate(lines):
        chart[1050 + 10 * row, 100:130] = color
    assert np.array_equal(fewhue.quantize(chart, 64).to_array()[1050:1080:10, 110], lines)


def screenshot(photo):
    image = np.full((600, 900, 3), 255, np.uint8)
    flats = {(255, 255, 255): np.s_[400:, 300:600], (250, 250, 250): np.s_[:, :150]}
    flats |= {(32, 33, 36): np.s_[:40, 150:], (26, 115, 232): np.s_[450:550, 700:800]}
    for color, area in flats.items():
        image[area] = color
    image[60:316, 200:456] = photo[::2, ::2]
    image[60:316, 500:756] = gradient()
    return image, flats


@pytest.mark.parametrize("colors", [16, 256])
@pytest.mark.parametrize("dither", [None, "floyd-steinberg", "atkinson", "bayer", "blue-noise"])
def test_flat_areas_keep_their_exact_colour(photo, colors, dither):
    image, flats = screenshot(photo)
    shown = fewhue.quantize(image, colors, dither=dither).to_array()
    for color, area in flats.items():
        assert (shown[area] == color).all()


def test_a_stepped_ramp_is_not_mistaken_for_flat_areas():
    ramp = np.tile(np.repeat(np.arange(0, 250, 5, dtype=np.uint8), 20), (200, 1))
    error = fewhue.metrics.mse(ramp, fewhue.quantize(ramp, 10, space="rgb"))
    assert error < 1.15 * 3 * np.var([0, 5, 10, 15, 20])


@pytest.mark.parametrize("background", [(255, 255, 255, 255), (0, 0, 0, 0)])
def test_a_small_subject_on_a_large_canvas_is_as_good_as_alone(photo, background):
    subject = with_alpha(photo[::8, ::8], 255)
    canvas = np.full((2000, 2000, 4), background, np.uint8)
    canvas[900:964, 700:764] = subject
    placed = fewhue.quantize(canvas, 64).to_array()[900:964, 700:764]
    alone = fewhue.quantize(subject, 63)
    assert fewhue.metrics.mse(subject, placed) < 1.25 * fewhue.metrics.mse(subject, alone)


def test_alpha_ramps_use_up_the_palette():
    rows = np.repeat([[(255, 0, 0)], [(0, 0, 255)]], 256, 1).astype(np.uint8)
    result = fewhue.quantize(with_alpha(rows, np.arange(256)))
    assert len(result.palette) == 256
    assert_well_formed(result, 256)


def test_smooth_areas_get_more_entries_in_the_perceptual_space():
    sky = gradient()
    image = np.concatenate(
        [
            sky,
            np.random.default_rng(0).permutation(sky.reshape(-1, 3)).reshape(sky.shape)[..., ::-1],
        ]
    )
    shown = fewhue.quantize(image, 64).to_array()
    errors = squared_error(image, shown)
    assert errors[:256].mean() < 0.85 * errors[256:].mean()


def test_a_warm_start_goes_on_from_its_palette_and_recovers_from_a_cut(photo):
    best = fewhue.design_palette(photo, 64, space="rgb", effort="best")
    short = {"space": "rgb", "max_iterations": 1}
    warm, cold = (fewhue.quantize(photo, 64, start=s, **short) for s in (best, None))
    assert fewhue.metrics.mse(photo, warm) < 0.98 * fewhue.metrics.mse(photo, cold)

    after_cut, afresh = (fewhue.quantize(gradient(), 64, start=s) for s in (best, None))
    assert len(after_cut.palette) == 64
    assert fewhue.metrics.mse(gradient(), after_cut) < 1.05 * fewhue.metrics.mse(gradient(), afresh)
