"""Dithering to a given or very small palette keeps tone and hue, and keeps colour off greys."""

import colorsys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import fewhue
from pictures import block_means, clouds, noise

BLACK_WHITE = [(0, 0, 0), (255, 255, 255)]
WITH_RED = [*BLACK_WHITE, (255, 0, 0)]
SIX = [*WITH_RED, (255, 255, 0), (0, 0, 255), (0, 255, 0)]
MEASURED = [(25, 30, 33), (232, 232, 232), (239, 222, 68), (178, 19, 24), (33, 87, 186)]
WEB = [(r, g, b) for r in range(0, 256, 51) for g in range(0, 256, 51) for b in range(0, 256, 51)]
TONE_KEEPING = ["floyd-steinberg", "bayer", "blue-noise"]
ALL = [None, "atkinson", *TONE_KEEPING]
LUMA = [0.299, 0.587, 0.114]


def shown(image, palette, dither):
    return fewhue.remap(image, palette, dither=dither).to_array().astype(int)


def mean_of_flat(color, palette, dither):
    return shown(np.full((64, 64, 3), color, np.uint8), palette, dither).mean((0, 1))


@pytest.mark.parametrize("dither", ["floyd-steinberg", "blue-noise"])
@pytest.mark.parametrize("grey", [90, 170, 215])
@pytest.mark.parametrize("step", [(1, 0), (0, 1), (1, 1), (-1, 1)], ids=str)
def test_thin_strokes_keep_their_ink(step, grey, dither):
    y, x = np.mgrid[:200, :200]
    strokes = (step[0] * y - step[1] * x) % 9 == 0
    black = shown(np.where(strokes, grey, 255).astype(np.uint8), BLACK_WHITE, dither)[..., 0] == 0
    assert not black[~strokes].any()
    assert black[strokes].mean() == pytest.approx(1 - grey / 255, rel=0.3)


@pytest.mark.parametrize("dither", ["floyd-steinberg", "blue-noise"])
def test_a_pale_stroke_survives_two_designed_colours(dither):
    page = np.full((120, 200), 255, np.uint8)
    page[:40], page[80] = 0, 190
    black = fewhue.quantize(page, 2, dither=dither).to_array()[..., 0] < 128
    assert black[80].mean() > 0.15


@pytest.mark.parametrize("dither", ["bayer", "blue-noise"])
@pytest.mark.parametrize("colors", [4, 8])
def test_few_designed_colours_give_a_calm_pattern(photo, colors, dither):
    plain, ordered = (fewhue.quantize(photo, colors, dither=d) for d in (None, dither))
    assert fewhue.metrics.mse(photo, ordered) < 1.8 * fewhue.metrics.mse(photo, plain)


@pytest.mark.parametrize("dither", TONE_KEEPING)
@pytest.mark.parametrize(
    "palette", [BLACK_WHITE, SIX, [(v,) * 3 for v in (0, 85, 170, 255)]], ids=len
)
@pytest.mark.parametrize("darkest", [10, 40, 170])
def test_grain_keeps_its_tone(darkest, palette, dither):
    grain = darkest + noise(128, 128, 1) // 4
    assert abs(block_means(shown(grain, palette, dither) - grain, 32)).max() <= 6


@pytest.mark.parametrize("dither", ALL)
@pytest.mark.parametrize("palette", [WITH_RED, SIX, MEASURED, WEB], ids=len)
@pytest.mark.parametrize("tint", [0, 6])
def test_greys_take_no_coloured_ink(tint, palette, dither):
    page = Image.new("L", (256, 96), 255)
    page.paste(Image.linear_gradient("L").rotate(90).crop((0, 0, 256, 40)))
    ImageDraw.Draw(page).text((4, 50), "Oat milk 1.49", 0, ImageFont.load_default(24))
    scan = (np.asarray(page)[..., None] - noise(96, 256).astype(int) % (tint + 1)).clip(0, 255)
    scan[20:70, 200:240] = (230, 40, 20)
    out = shown(scan.astype(np.uint8), palette, dither)
    is_grey = np.ptp(scan, axis=-1) <= tint
    assert (np.ptp(out, axis=-1) > 24)[is_grey].mean() < 0.002
    assert (out[20:70, 200:240] @ [1, -1, 0]).mean() > 130


@pytest.mark.parametrize("dither", ALL)
def test_the_only_dark_ink_still_prints_black_text(dither):
    page = np.array([[0, 255] * 4] * 4, np.uint8)
    assert np.array_equal(fewhue.remap(page, ["#a00", "#fff"], dither=dither).indices, page // 255)


@pytest.mark.parametrize("dither", TONE_KEEPING)
def test_colours_that_the_inks_can_mix_come_out_right(dither):
    for shares in np.random.default_rng(0).dirichlet([0.5] * 6, 30):
        color = (shares @ SIX).round()
        assert abs(mean_of_flat(color, SIX, dither) - color).max() <= 10


@pytest.mark.parametrize("dither", TONE_KEEPING)
@pytest.mark.parametrize(
    "color", [(135, 206, 250), (200, 80, 200), (0, 180, 180), (150, 100, 240)], ids=str
)
def test_colours_beyond_the_inks_keep_hue_and_lightness(color, dither):
    mixed = mean_of_flat(color, SIX, dither)
    turn = colorsys.rgb_to_hsv(*mixed)[0] - colorsys.rgb_to_hsv(*color)[0]
    assert abs(turn) * 360 < 12
    assert mixed @ LUMA == pytest.approx(np.dot(color, LUMA), abs=8)


@pytest.mark.parametrize("dither", TONE_KEEPING)
@pytest.mark.parametrize("levels", [2, 4, 64])
def test_saturated_colours_become_greys_of_their_lightness(levels, dither):
    greys = [(round(v),) * 3 for v in np.linspace(0, 255, levels)]
    for color in [*SIX[2:], (255, 0, 255), (0, 255, 255), (255, 128, 0)]:
        assert mean_of_flat(color, greys, dither)[0] == pytest.approx(np.dot(color, LUMA), abs=4)


@pytest.mark.parametrize("dither", ALL[1:])
@pytest.mark.parametrize("colors", [32, 64])
def test_a_smooth_wall_gets_no_foreign_specks(colors, dither):
    y, x = np.mgrid[:160, :240]
    image = np.dstack([170 + 0.3 * y, 200 + 0.2 * x, 150 + 0.1 * (x + y)])
    image[:, 160:] = np.dstack([245 * clouds(160, 80, 30, seed) for seed in range(3)])
    image = image.clip(0, 255).astype(np.uint8)
    error = fewhue.quantize(image, colors, dither=dither).to_array().astype(int) - image
    assert (abs(error[:, :144]).max(-1) > 30).mean() < 0.001
