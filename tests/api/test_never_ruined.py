"""Every result of `compress` keeps within a bound, over generated families of picture.

The judge is written here, in NumPy. A plain dithered palette image sets the standard.
"""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageSequence

import fewhue
from pictures import clouds, distinct, over, with_alpha

TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])


def cielab(rgb):
    xyz = np.where(rgb > 10.3, ((rgb / 255 + 0.055) / 1.055) ** 2.4, rgb / 3294.6) @ TO_XYZ.T
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y, 500 * (x - y), 200 * (y - z)], -1)


def square_means(rgb):
    padded = np.pad(rgb, [(2, 2), (2, 2), (0, 0)], "symmetric")
    return np.lib.stride_tricks.sliding_window_view(padded, (4, 4), (0, 1)).mean((3, 4))


def judged(a, b):
    """The score, with a small picture mirrored out, and the worst mean colour of 4x4 pixels."""
    scores, blots = [], []
    grow = [(0, max(64 - side, 0)) for side in a.shape[:2]] + [(0, 0)]
    for page in (25, 230):
        pair = over(a, page), over(b, page)
        grown = (np.uint8(np.pad(x, grow, "symmetric") + 0.5) for x in pair)
        scores.append(fewhue.metrics.ssimulacra2(*grown))
        first, second = (cielab(square_means(x)) for x in pair)
        blots.append(np.linalg.norm(first - second, axis=-1).max())
    return np.mean(scores), max(blots)


def assert_within_bound(before, after, *, points, least_blot):
    plain = fewhue.quantize(before, dither="floyd-steinberg").to_array()
    (score, blot), (plain_score, plain_blot) = judged(before, after), judged(before, plain)
    assert score >= min(plain_score, 90) - points
    assert blot <= max(1.5 * plain_blot, least_blot)


def frames_of(data):
    """What shows every 50 ms."""
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    return [
        np.asarray(frame.convert("RGBA"))
        for frame in frames
        for _ in range(round(frame.info.get("duration", 50) / 50))
    ]


def levels(values):
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def patches(rng, height, width):
    side = rng.integers(3, 40)
    cells = rng.integers(0, 256, (height // side + 1, width // side + 1, 3), np.uint8)
    return cells.repeat(side, 0).repeat(side, 1)[:height, :width]


def gradient(rng, height, width):
    y, x = np.indices((height, width))
    corner, down, across = rng.uniform(0, 255, (3, 3))
    return levels(corner + np.multiply.outer(y / height, down - corner) * 0.7
                  + np.multiply.outer(x / width, across - corner) * 0.7)  # fmt: skip


def texture(rng, height, width):
    cell, grain = rng.integers(8, 90), rng.uniform(0, 6)
    smooth = np.dstack([clouds(height, width, cell, rng.integers(1000)) for _ in range(3)])
    return levels(255 * smooth + rng.normal(0, grain, smooth.shape))


def noise(rng, height, width):
    return levels(rng.uniform(60, 200, 3) + rng.normal(0, rng.uniform(2, 60), (height, width, 3)))


def text(rng, height, width):
    page = Image.new("RGB", (width, height), tuple(rng.choice([24, 250]) + rng.integers(0, 5, 3)))
    font = ImageFont.load_default(int(rng.integers(10, 20)))
    for y in range(0, height, 18):
        ink = tuple(int(v) for v in rng.integers(0, 256, 3))
        ImageDraw.Draw(page).text((2, y), f"w{y} = build(target, {y * 37});" * 3, ink, font)
    return np.array(page)


def toolbar(rng, height, width):
    """Text, and a few small icons in colours that nothing else has."""
    page = text(rng, height, width)
    for _ in range(4):
        icon = page[rng.integers(height) :, rng.integers(width) :][:12, :12]
        icon[:] = texture(rng, 12, 12)[: icon.shape[0], : icon.shape[1]]
    return page


FAMILIES = [patches, gradient, texture, noise, text, toolbar]


def generated(family, seed, *, least_side=1):
    """RGBA of any shape, with or without soft alpha, and with any count of colours."""
    rng = np.random.default_rng([FAMILIES.index(family), seed])
    height, width = [(rng.integers(1, 8), 300), (300, rng.integers(1, 8)), rng.integers(9, 50, 2),
                     rng.integers(60, 200, 2)][min(seed % 5, 3)]  # fmt: skip
    rgb = family(rng, max(height, least_side), max(width, least_side))
    if rng.random() < 0.3:
        rgb = fewhue.quantize(rgb, int(2 ** rng.uniform(1, 8))).to_array()
    alpha = 255
    if rng.random() < 0.3:
        alpha = levels(700 * clouds(*rgb.shape[:2], 30, seed) - 150)
    return with_alpha(rgb, alpha)


def visible(rgba):
    return np.where(rgba[..., 3:] > 0, rgba, 0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(10))
def test_a_still_picture(family, seed):
    before = generated(family, seed)
    data = fewhue.compress(before)
    (after,) = frames_of(data)
    assert_within_bound(before, after, points=4, least_blot=6)
    assert data.lossless == np.array_equal(visible(before), visible(after))
    assert data.lossless or len(distinct(visible(before))) > 256
    assert data.lossless or len(data) + 200 < len(fewhue.compress(before, lossless=True))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(5))
def test_a_quality_is_always_met_and_no_larger_than_lossless(family, seed):
    before = generated(family, seed)
    quality = np.random.default_rng([seed, len(family.__name__)]).uniform(40, 99)
    data = fewhue.compress(before, quality=quality)
    score, blot = judged(before, frames_of(data)[0])
    assert min(score + 0.5, data.score + 3) >= quality
    assert blot <= max(2 * (100 - quality), 12)
    assert len(data) <= len(fewhue.compress(before, lossless=True))
    again = fewhue.compress(data, quality=quality)
    assert np.array_equal(visible(frames_of(again)[0]), visible(frames_of(data)[0]))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("format", ["gif", "png"])
@pytest.mark.parametrize("seed", [2, 3, 4])
def test_every_frame_of_an_animation(family, format, seed):
    tall = generated(family, seed, least_side=40)
    scenes = [np.roll(tall, 3 * t, 0) for t in range(4)] + [255 - tall ^ np.uint8([0, 0, 0, 255])]
    first, *rest = (Image.fromarray(s if format == "png" else s[..., :3]) for s in scenes)
    first.save(file := io.BytesIO(), format, save_all=True, append_images=rest, duration=50)
    data = fewhue.compress(file.getvalue())
    assert len(data) <= len(file.getvalue())
    for before, after in zip(frames_of(file.getvalue()), frames_of(data), strict=True):
        assert_within_bound(before, after, points=15, least_blot=12)
        assert not ((before[..., 3] < 32) & (after[..., 3] > 128)).any()
