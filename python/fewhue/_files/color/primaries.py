"""Conversion to sRGB from a transfer curve and primaries: PNG's gAMA, cHRM and cICP."""

from PIL import Image

from ... import _core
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


def understands_cicp(cicp: bytes | None) -> bool:
    """Tell whether a cICP chunk names primaries and a curve that `convert` knows."""
    return bool(cicp and cicp[0] in _PRIMARIES and cicp[1] in (*SRGB_TRANSFERS, *_POWER_TRANSFERS))


def convert(image: Image.Image, metadata: Metadata) -> Image.Image | None:
    """Return an RGB image as sRGB, or None if its tags call for no change."""
    narrow = False
    points: tuple[float, ...]
    if metadata.cicp and understands_cicp(metadata.cicp):
        points, power = _PRIMARIES[metadata.cicp[0]], _POWER_TRANSFERS.get(metadata.cicp[1])
        narrow = not metadata.cicp[3]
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

    same_primaries = all(abs(a - b) <= 1e-3 for a, b in zip(points, _SRGB_PRIMARIES, strict=True))
    if same_primaries and power is None and not narrow:
        return None
    pixels = bytearray(image.tobytes())
    _core.convert_to_srgb(pixels, points, power, narrow)
    return Image.frombytes("RGB", image.size, pixels)
