"""Generated inputs, and the brute-force answers that tests compare with."""

import numpy as np
from PIL import Image


def noise(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


def gradient(size=256):
    y, x = np.mgrid[:size, :size] * (256 / size)
    return np.dstack([60 + x / 2, y / 3, 140 + y / 3]).astype(np.uint8)


def clouds(height, width, cell, seed=0):
    """Smooth noise in about 0..1, with features `cell` pixels wide."""
    coarse = np.random.default_rng(seed).random((height // cell + 2, width // cell + 2), np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def block_means(pixels, side):
    return pixels.reshape(len(pixels) // side, side, -1, side, pixels.shape[2]).mean((1, 3))


def with_alpha(rgb, alpha):
    return np.dstack([rgb, np.broadcast_to(alpha, rgb.shape[:2]).astype(np.uint8)])


def soft_disc(rgb):
    """Opaque in the middle and clear in the corners."""
    y, x = np.mgrid[-1 : 1 : rgb.shape[0] * 1j, -1 : 1 : rgb.shape[1] * 1j]
    return with_alpha(rgb, np.clip((0.9 - np.hypot(x, y)) * 800, 0, 255))


def over(rgba, background):
    alpha = rgba[..., 3:] / 255
    return rgba[..., :3] * alpha + background * (1 - alpha)


def squared_error(a, b):
    return ((np.asarray(a, float) - np.asarray(b, float)) ** 2).sum(-1)


def distances(pixels, palette):
    """Squared distance from each pixel to each entry, on the last axis."""
    pixels, palette = np.asarray(pixels, float), np.asarray(palette, float)
    return (pixels**2).sum(-1)[..., None] - 2 * pixels @ palette.T + (palette**2).sum(-1)


def distinct(pixels):
    return np.unique(pixels.reshape(-1, pixels.shape[-1]), axis=0)


def assert_well_formed(result, colors):
    assert 1 <= len(result.palette) <= colors
    assert result.palette.dtype == result.indices.dtype == np.uint8
    assert len(distinct(result.palette)) == len(result.palette)
    counts = np.bincount(result.indices.ravel(), minlength=len(result.palette))
    assert np.array_equal(result.counts, counts)
    assert counts.min() > 0


def assert_same(a, b):
    assert np.array_equal(a.palette, b.palette)
    assert np.array_equal(a.indices, b.indices)


def array_of(picture):
    return np.array(picture.image)
