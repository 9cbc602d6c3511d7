"""What the NumPy transcriptions of the methods share."""

import itertools
import math

import numpy as np

import fewhue
from pictures import distances, distinct

MASK = 2**64 - 1


def split_mix(seed):
    """Yield the core's random numbers."""
    while True:
        z = seed = (seed + 0x9E3779B97F4A7C15) & MASK
        z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
        z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
        yield z ^ z >> 31


def below(numbers, limit):
    return (next(numbers) >> 32) * limit >> 32


def prime_stride(count, seed):
    stride = next(
        n
        for n in itertools.count(max(int(0.381966 * count), 2))
        if count % n and all(n % d for d in range(2, math.isqrt(n) + 1))
    )
    first = below(split_mix(seed), count)
    return ((first + stride * i) % count for i in itertools.count(1))


def rows_of(image):
    return image.reshape(-1, 3).astype(float)


def grey_diagonal(colors, shift):
    return np.repeat((np.arange(colors) + shift) * 255 / colors, 3).reshape(-1, 3)


def nearest(weights, x):
    return int(((weights - x) ** 2).sum(1).argmin())


def row_of(counts):
    """An image of one row from {colour: pixels}."""
    return np.repeat(np.array(list(counts), np.uint8), list(counts.values()), 0)[None]


def palette_set(image, colors, method, **options):
    palette = fewhue.design_palette(image, colors, method=method, **options)
    return set(map(tuple, palette.tolist()))


def assert_palette_is(centres, image, colors, method, **options):
    """The method's palette is `centres`, but for rounding and those that win no pixel."""
    rounded = distinct(np.floor(np.asarray(centres) + 0.5))
    expected = rounded[np.unique(distances(rows_of(image), rounded).argmin(1))]
    palette = fewhue.design_palette(image, colors, method=method, **options)
    apart = np.abs(palette[:, None] - expected).max(2)
    assert len(palette) == len(expected) > 1
    assert max(apart.min(0).max(), apart.min(1).max()) <= 1
    assert (apart.min(0) == 0).mean() >= 0.75
