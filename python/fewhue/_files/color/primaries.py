"""Conversion to sRGB from a transfer curve and primaries: PNG's gAMA, cHRM and cICP."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..base.source import UnusableImageError
from .metadata import Metadata

# x and y of white, red, green and blue, by their number in ITU-T H.273.
_PRIMARIES = {
    1: (0.3127, 0.3290, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060),  # sRGB, BT.709
    5: (0.3127, 0.3290, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060),  # BT.601, 625 lines
    6: (0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070),  # BT.601, 525 lines
    9: (0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.3140, 0.3510, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # DCI-P3
    12: (0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # Display P3
}
_SRGB_PRIMARIES = _PRIMARIES[1]
# Browsers show the curves of standard-range video (1, 6, 14, 15) as they show sRGB's (13).
SRGB_TRANSFERS = (1, 6, 13, 14, 15)
_POWER_TRANSFERS = {4: 2.2, 5: 2.8, 8: 1.0}
_UNSPECIFIED = 2
_BRADFORD = ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))
_LINEAR_STEPS = 65535
_BAND_PIXELS = 1 << 18


def understands_cicp(cicp: bytes) -> bool:
    """Tell whether a cICP chunk names primaries and a curve that `convert` knows."""
    return cicp[0] in _PRIMARIES and (cicp[1] in SRGB_TRANSFERS or cicp[1] in _POWER_TRANSFERS)


def convert(image: Image.Image, metadata: Metadata) -> Image.Image | None:
    """Return an RGB image as sRGB, or None if its tags call for no change."""
    levels = np.arange(256) / 255
    points: tuple[float, ...]
    if metadata.cicp and understands_cicp(metadata.cicp):
        points, power = _PRIMARIES[metadata.cicp[0]], _POWER_TRANSFERS.get(metadata.cicp[1])
        if not metadata.cicp[3]:  # narrow range
            levels = np.clip((np.arange(256) - 16) / 219, 0, 1)
    elif metadata.cicp and _UNSPECIFIED not in metadata.cicp[:2]:
        raise UnusableImageError(
            f"its colour space (cICP {metadata.cicp[0]}/{metadata.cicp[1]}, such as HDR) "
            "cannot be converted to sRGB"
        )
    elif metadata.srgb_intent is not None:
        return None
    else:
        points = metadata.chromaticity or _SRGB_PRIMARIES
        # Programs write a gamma of 1/2.2 to mean sRGB.
        gamma = metadata.gamma
        power = 1 / gamma if gamma and abs(gamma - 0.4545) > 0.01 else None

    linear = _decode_srgb(levels) if power is None else levels**power
    same_curve = np.array_equal(linear, _decode_srgb(np.arange(256) / 255))
    if same_curve and np.allclose(points, _SRGB_PRIMARIES, atol=1e-3):
        return None
    try:
        matrix = _matrix_to_srgb(points)
    except np.linalg.LinAlgError:
        matrix = np.eye(3)  # Viewers also ignore primaries that span no colours.
    return _apply(image, linear, matrix)


def _apply(
    image: Image.Image, linear: NDArray[np.float64], matrix: NDArray[np.float64]
) -> Image.Image:
    thresholds = _decode_srgb((np.arange(255) + 0.5) / 255) * _LINEAR_STEPS
    encoded = np.searchsorted(thresholds, np.arange(_LINEAR_STEPS + 1)).astype(np.uint8)
    pixels = np.array(image)
    colors = pixels.reshape(-1, 3)
    for start in range(0, len(colors), _BAND_PIXELS):
        band = colors[start : start + _BAND_PIXELS]
        light = np.clip(linear[band] @ matrix.T, 0, 1)
        band[:] = encoded[np.rint(light * _LINEAR_STEPS).astype(np.uint16)]
    return Image.fromarray(pixels)


def _decode_srgb(levels: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _matrix_to_srgb(points: tuple[float, ...]) -> NDArray[np.float64]:
    return np.linalg.inv(_matrix_to_cones(_SRGB_PRIMARIES)) @ _matrix_to_cones(points)


def _matrix_to_cones(points: tuple[float, ...]) -> NDArray[np.float64]:
    """Map linear RGB to cone responses scaled so that white is (1, 1, 1): Bradford's adaptation."""
    x, y = np.array(points[0::2]), np.array(points[1::2])
    cones = np.array(_BRADFORD) @ np.array([x / y, np.ones(4), (1 - x - y) / y])
    white, primaries = cones[:, 0], cones[:, 1:]
    return np.asarray(primaries * np.linalg.solve(primaries, white) / white[:, None], np.float64)
