"""Bringing every Pillow mode to 8-bit grey or RGB, with or without straight alpha."""

import numpy as np
from PIL import ExifTags, Image

from .aliases import Uint8Array
from .source import UnusableImageError

_BAND_PIXELS = 1 << 20
_MIN_IS_WHITE = 0


def to_8_bit(image: Image.Image) -> Image.Image:
    """Return the image in mode L, LA, RGB or RGBA; the image itself if it is so already."""
    if image.mode == "F":
        return _scale_float(image)
    if image.mode.startswith("I"):
        return _scale_deep_grey(image)
    if image.mode in ("1", "L", "LA", "La"):
        mode = "LA" if image.has_transparency_data else "L"
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def to_array(image: Image.Image) -> Uint8Array:
    """Copy out the pixels of an 8-bit image."""
    width, height = image.size
    rows = max(1, _BAND_PIXELS // width)
    if rows >= height:
        return np.asarray(image)
    # In one piece, Pillow would hold two copies beside its own.
    channels = len(image.getbands())
    pixels = np.empty((height, width, channels) if channels > 1 else (height, width), np.uint8)
    for top in range(0, height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))))
    return pixels


def _scale_float(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    if not (values.min() >= 0 and values.max() <= 1):  # also true of NaN
        raise UnusableImageError(
            f"floating-point pixels must lie in 0..1, not {values.min():g}..{values.max():g}"
        )
    return Image.fromarray(np.rint(values * 255).astype(np.uint8))


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    tiff_tags = getattr(image, "tag_v2", {})
    bits = min(tiff_tags.get(ExifTags.Base.BitsPerSample, (16,))[0], 16)
    white = (1 << bits) - 1
    darkest, lightest = int(values.min()), int(values.max())
    if darkest < 0 or lightest > white:
        raise UnusableImageError(
            f"integer pixels must lie in 0..{white}, not {darkest}..{lightest}"
        )
    if image.mode == "I" and image.format not in ("PNG", "PPM") and 0 < lightest <= 255:
        raise UnusableImageError(
            "32-bit pixels that all lie in 0..255 could be 8-bit or very dark 16-bit values; "
            "convert the image to 8 or 16 bits (Pillow's mode L or I;16)"
        )
    levels = ((np.arange(white + 1) * 255 + white // 2) // white).astype(np.uint8)
    if tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == _MIN_IS_WHITE:
        levels = levels[::-1]
    grey = Image.fromarray(levels[values])
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey
