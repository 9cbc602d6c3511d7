"""A small palette keeps a picture's hues, and marks in pure black and white stay exact."""

import colorsys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import fewhue
from pictures import clouds, noise, with_alpha

INKS = [
    (31, 119, 180),
    (255, 127, 14),
    (44, 160, 44),
    (214, 39, 40),
    (148, 103, 189),
    (23, 190, 207),
]


def assert_keeps_hues(image, inks, colors):
    shown = fewhue.quantize(image, colors).to_array()
    for ink in inks:
        drawn = shown[abs(image.astype(int) - ink).max(-1) <= 8].mean(0)
        (hue, saturation, _), (new_hue, new_saturation, _) = (
            colorsys.rgb_to_hsv(*c) for c in (ink, drawn)
        )
        assert abs((new_hue - hue + 0.5) % 1 - 0.5) * 360 < 15, ink
        assert new_saturation > saturation / 2, ink


@pytest.mark.parametrize(("paper", "axes"), [("white", "black"), ("#181818", "white")])
@pytest.mark.parametrize(("lines", "colors"), [(2, 4), (4, 6), (6, 8), (6, 12), (6, 16)])
def test_the_lines_of_a_chart_keep_their_hues(lines, colors, paper, axes):
    chart = Image.new("RGB", (1200, 750), paper)
    draw = ImageDraw.Draw(chart)
    draw.line((60, 20, 60, 720, 1180, 720), axes, 6)
    for i, ink in enumerate(INKS[:lines]):
        draw.line(
            [(x, 90 + 105 * i + 70 * np.sin(x / 90 + 2 * i)) for x in range(70, 1170, 8)], ink, 7
        )
    assert_keeps_hues(np.asarray(chart.reduce(3)), INKS[:lines], colors)


@pytest.mark.parametrize(("pins", "colors"), [(2, 8), (5, 16)])
def test_the_pins_of_a_map_keep_their_hues(pins, colors):
    land = np.where(clouds(900, 1200, 200)[..., None] < 0.4, (170, 211, 223), (242, 239, 233))
    shaded = land * (0.88 + 0.1 * clouds(900, 1200, 50, seed=1))[..., None]
    drawing = Image.fromarray(shaded.astype(np.uint8))
    for i, ink in enumerate(INKS[1 : pins + 1]):
        ImageDraw.Draw(drawing).circle((150 + 200 * i, 100 + 150 * i), 12, ink)
    assert_keeps_hues(np.asarray(drawing.reduce(2)), INKS[1 : pins + 1], colors)


@pytest.mark.parametrize("colors", [16, 24])
def test_a_small_blue_object_in_a_photo_stays_blue(photo, colors):
    image = photo.copy()
    image[300:360, 20:80] = (60 + 150 * clouds(60, 60, 12))[..., None] * [0.3, 0.75, 1]
    red, _, blue = fewhue.quantize(image, colors).to_array()[300:360, 20:80].mean((0, 1))
    assert blue - red > 50


@pytest.mark.parametrize("seed", range(4))
def test_six_markers_on_a_shaded_sea_survive(seed):
    rng = np.random.default_rng(seed)
    sea = (30, 70, 130) + clouds(240, 320, 60, seed=seed)[..., None].clip(0, 1) * (140, 130, 90)
    sea *= 0.7 + 0.3 * clouds(240, 320, 12, seed=9)[..., None]
    inks = [
        (235, 40, 40),
        (40, 200, 60),
        (235, 50, 210),
        (250, 220, 30),
        (255, 130, 0),
        (90, 0, 250),
    ]
    spots = [np.s_[15 + 35 * i : 20 + 35 * i, 20 + 50 * i : 25 + 50 * i] for i in range(6)]
    for ink, spot in zip(inks, spots, strict=True):
        sea[spot] = ink + rng.normal(0, 3, (5, 5, 3))
    shown = fewhue.quantize(sea.clip(0, 255).astype(np.uint8), 16).to_array()
    assert abs(np.array([shown[spot].mean((0, 1)) for spot in spots]) - inks).max() < 12


@pytest.mark.parametrize("name", ["astronaut", "coffee", "chelsea"])
@pytest.mark.parametrize("colors", [4, 8, 16])
def test_a_photo_without_accents_spends_nothing_on_them(name, colors):
    image = getattr(data, name)()
    plain = fewhue.quantize(image, colors, method="kmeans", space="perceptual")
    ours = fewhue.quantize(image, colors)
    assert fewhue.metrics.psnr(image, ours) > fewhue.metrics.psnr(image, plain) - 0.4


def test_the_soft_edge_of_an_ink_does_not_take_a_panels_grey():
    dialog = Image.new("RGB", (1800, 1200), (36, 36, 36))
    draw = ImageDraw.Draw(dialog)
    draw.rounded_rectangle((100, 300, 1700, 1100), 30, (54, 54, 54))
    for row in range(5):
        y = 350 + 150 * row
        draw.text((150, y), "Perceptual tuning", "white", ImageFont.load_default(60))
        draw.rounded_rectangle((800, y + 25, 1600, y + 45), 10, (84, 84, 84))
        draw.circle((730, y + 35), 30, (53, 132, 228))
    image = np.asarray(dialog.reduce(3))
    shown = fewhue.quantize(image, 6).to_array().astype(int)
    for color in [(84, 84, 84), (53, 132, 228)]:
        assert abs(shown[(image == color).all(-1)] - color).max() < 12


def test_the_greys_of_a_sepia_photo_get_no_white_specks():
    tones = np.uint8([(50, 48, 38), (105, 90, 56), (180, 148, 100), (245, 243, 228)])
    sepia = tones.repeat(60, 0) + noise(200, 240) // 64
    sepia[100, 100] = 160
    shown = fewhue.quantize(sepia, 4).to_array()
    assert abs(shown[100, 100].mean() - 160) < 25


@pytest.mark.parametrize("dither", [None, "floyd-steinberg"])
@pytest.mark.parametrize("colors", [8, 16, 256])
@pytest.mark.parametrize(
    "tick", [np.s_[0, 40:43], np.s_[-1, 9], np.s_[70:72, 0], np.s_[31, -1]], ids=str
)
def test_the_tick_of_a_nine_patch_is_exact(tick, colors, dither):
    button = with_alpha(noise(100, 90) // 4 + 1, 255)
    button[[1, -2]] = button[:, [1, -2]] = (2, 1, 3, 255)
    button[[0, -1]] = button[:, [0, -1]] = 0
    button[tick] = (0, 0, 0, 255)
    assert (fewhue.quantize(button, colors, dither=dither).to_array()[tick] == button[tick]).all()


@pytest.mark.parametrize("colors", [8, 32, 256])
@pytest.mark.parametrize("level", [0, 255])
def test_a_caption_on_a_photo_is_exact(photo, level, colors):
    page = Image.fromarray(photo.clip(3, 252))
    ImageDraw.Draw(page).text((20, 300), "Exit 12", (level,) * 3, ImageFont.load_default(28))
    image = np.asarray(page)
    marks = (image == level).all(-1)
    assert marks.sum() > 50
    assert (fewhue.quantize(image, colors).to_array()[marks] == level).all()


def test_a_burnt_out_highlight_is_no_mark():
    glow = (150 + 112 * clouds(200, 200, 30))[..., None] * [1, 1.02, 0.99]
    image = glow.clip(0, 255).astype(np.uint8)
    assert (image == 255).all(-1).any()
    assert [255] * 3 not in fewhue.quantize(image, 6).palette.tolist()
