"""The sample picture: balloons over a lake at dusk.

It has what makes quantization hard: long gradients, shaded objects, fine texture, and one small
accent, a green sail, whose colour appears nowhere else.
"""

from typing import Any, TypeAlias

import numpy as np

from .._files.base.aliases import Uint8Array

_Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
_Color: TypeAlias = tuple[int, int, int]

WIDTH, HEIGHT = 640, 400
_SHORE = 280
_SUN = (440, 208)
_SKY = {0: (24, 44, 108), 90: (84, 92, 170), 160: (214, 130, 156), 230: (255, 190, 118)}
# The mean height above the shore, the roughness and the colour of each range, far to near.
_RANGES = [(62, 30, (170, 112, 150)), (38, 24, (104, 78, 132)), (13, 14, (44, 48, 84))]
# The centre, the radius and the two colours of each balloon.
_BALLOONS = [
    (545, 84, 21, (255, 214, 90), (150, 70, 190)),
    (322, 128, 31, (60, 150, 235), (250, 244, 230)),
    (160, 104, 64, (232, 56, 52), (255, 200, 70)),
]


def sample_image() -> Uint8Array:
    """Return the picture as uint8 RGB, the same on every call."""
    random = np.random.RandomState(7)  # Unlike Generator's, its stream is frozen.
    y, x = np.indices((HEIGHT, WIDTH), dtype=np.float64)
    image = _sky(x, y)
    for height, roughness, color in _RANGES:
        ridge = _SHORE - height + roughness * _noise(random, x / 130, 0 * y)
        rock = 1 + 0.13 * _noise(random, x / 26, y / 18)
        haze = np.clip((y - ridge) / 200, 0, 1)[..., None]
        _paint(image, y - ridge, rock[..., None] * color * (1 - haze) + haze * (230, 160, 150))
    for balloon in _BALLOONS:
        _paint_balloon(image, x, y, *balloon)
    _reflect(image, _noise(random, x / 46, y / 3.2))
    _paint_boat(image, x - 258, y - 338)
    return np.rint(np.clip(image, 0, 255)).astype(np.uint8)


def _paint(image: _Floats, depth: _Floats, color: _Floats | _Color) -> None:
    """Paint a shape, given how many pixels inside it each pixel lies, with a smooth edge."""
    image += np.clip(depth + 0.5, 0, 1)[..., None] * (np.asarray(color) - image)


def _noise(random: np.random.RandomState, x: _Floats, y: _Floats) -> _Floats:
    """Return five octaves of value noise, roughly in -1..1."""
    total = np.zeros_like(x)
    for octave in range(5):
        lattice = random.uniform(-1, 1, (65, 65))
        (dx, left), (dy, top) = np.modf(x * 2**octave), np.modf(y * 2**octave)
        column, row = left.astype(int) % 64, top.astype(int) % 64
        upper = lattice[row, column] * (1 - dx) + lattice[row, column + 1] * dx
        lower = lattice[row + 1, column] * (1 - dx) + lattice[row + 1, column + 1] * dx
        total += (upper * (1 - dy) + lower * dy) / 2**octave
    return total


def _sky(x: _Floats, y: _Floats) -> _Floats:
    weights = np.exp(-(((y[..., None] - list(_SKY)) / 62) ** 2))
    image: _Floats = weights @ np.array(list(_SKY.values())) / weights.sum(axis=2, keepdims=True)
    distance = np.hypot(x - _SUN[0], y - _SUN[1])
    image += np.exp(-distance / 80)[..., None] * ((255, 232, 160) - image)
    _paint(image, 19 - distance, (255, 250, 226))
    return image


def _paint_balloon(
    image: _Floats, x: _Floats, y: _Floats, cx: int, cy: int, radius: int, *stripes: _Color
) -> None:
    u, v = (x - cx) / radius, (y - cy) / radius
    _paint(image, np.minimum(0.012 - abs(abs(u) - 0.1), 0.15 - abs(v - 1.4)) * radius, (60, 44, 56))
    _paint(image, np.minimum(0.12 - abs(u), 0.08 - abs(v - 1.58)) * radius, (104, 66, 44))

    # A sphere that runs into its tangent cone.
    half_width = np.where(v < 0.6, np.sqrt(np.clip(1 - v * v, 1e-6, 1)), 1.25 - 0.75 * v)
    across = np.clip(u / np.maximum(half_width, 1e-3), -1, 1)
    gore = np.cos(9 * np.arcsin(across))
    mix = np.clip(0.5 + gore * radius / 14, 0, 1)[..., None]
    facing = np.sqrt(1 - across**2)
    light = 0.56 + 0.3 * across + 0.3 * facing - 0.14 * v + 0.05 * abs(gore)
    sheen = 70 * np.exp(-((u - 0.42) ** 2 + (v + 0.36) ** 2) / 0.1)
    cloth = (mix * stripes[0] + (1 - mix) * stripes[1]) * light[..., None] + sheen[..., None]
    depth = np.where(v < 0.6, 1 - np.hypot(u, v), np.minimum((half_width - abs(u)) * 0.8, 1.3 - v))
    _paint(image, depth * radius, cloth)


def _reflect(image: _Floats, ripples: _Floats) -> None:
    below, x = np.indices((HEIGHT - _SHORE, WIDTH))
    waves = ripples[_SHORE:] * (0.25 + below / 90)
    rows = np.clip(_SHORE - 1 - 1.25 * below + 7 * waves, 0, _SHORE - 1).astype(int)
    columns = np.clip(x + 7 * waves, 0, WIDTH - 1).astype(int)
    depth = (0.2 + below / 260 + 0.05 * waves)[..., None]
    image[_SHORE:] = image[rows, columns] * (1 - depth) + depth * (16, 58, 104)


def _paint_boat(image: _Floats, x: _Floats, y: _Floats) -> None:
    _paint(image, np.minimum(2 - abs(y - 3), 12 - abs(x - 2) - y), (28, 26, 44))
    _paint(image, np.minimum(np.minimum(x + 2, -y), (y + 19) * 0.55 - x - 2), (30, 224, 120))
