"""The core's conversion from 16 bits, against the formulas of the standards."""

import numpy as np
import pytest

from fewhue import _core
from fewhue._files.color.metadata import Metadata

LEVELS = np.arange(65536, dtype=np.uint16)


def rolled_off(nits):
    light = np.maximum(nits / 203, 1e-9)
    return np.where(light < 0.5, light, 1 - 0.25 / light)


def pq(signal):
    root = signal ** (32 / 2523)
    ratio = np.maximum(root - 3424 / 4096, 0) / (2413 / 128 - 2392 / 128 * root)
    return rolled_off(10000 * ratio ** (16384 / 2610))


def hlg(signal):
    high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return rolled_off(1000 * np.where(signal > 0.5, high, signal**2 / 3) ** 1.2)


@pytest.mark.parametrize(
    ("tags", "light_of"),
    [
        (Metadata(cicp=bytes([9, 16, 0, 1])), pq),
        (Metadata(cicp=bytes([9, 18, 0, 1])), hlg),
        (Metadata(cicp=bytes([1, 8, 0, 0])), lambda s: np.clip((s * 65535 / 256 - 16) / 219, 0, 1)),
        (Metadata(gamma=2.2), lambda signal: signal ** (1 / 2.2)),
    ],
)
def test_every_grey_is_rounded_rightly(tags, light_of):
    light = light_of(LEVELS / 65535)
    expected = 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    shown = np.array(_core.rgb_space(tags, True).deep_to_srgb(LEVELS.repeat(3)[None]))
    assert np.abs(shown.reshape(-1, 3) - expected[:, None]).max() < 0.55


@pytest.mark.parametrize("curve", [1, 16, 18])
def test_colors_come_out_as_from_8_bits(curve):
    space = _core.rgb_space(Metadata(cicp=bytes([9, curve, 0, 1])), True)
    pixels = np.random.default_rng(0).integers(0, 256, (37, 3 * 29), np.uint16)
    space.convert_to_srgb(shallow := bytearray(pixels.astype(np.uint8)))
    assert np.abs(np.array(space.deep_to_srgb(pixels * 257), int) - np.array(shallow)).max() <= 1
