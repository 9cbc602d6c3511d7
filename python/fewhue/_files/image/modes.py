"""Bringing every Pillow mode to 8-bit grey or RGB, with or without straight alpha."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageChops

from ..base.aliases import Uint8Array
from ..base.source import UnusableImageError

PART_OF_PICTURE = "fewhue: a part"
"""A key of `info` that marks a patch of a frame, whose few levels say nothing of the whole."""

_BAND_PIXELS = 1 << 20
_MIN_IS_WHITE, _SIGNED_16 = 0, ((2,), (16,))
# Twelve bits stored in sixteen leave 17 levels. A larger number would refuse more dim photos.
_FEWEST_GREY_LEVELS = 24


def to_8_bit(image: Image.Image) -> Image.Image:
    """Return the image in mode L, LA, RGB or RGBA; the image itself if it is so already."""
    if isinstance(image.info.get("transparency"), str):  # a PNG's text
        image = image.copy()
        del image.info["transparency"]
    if image.mode[0] in "FI":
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


def level_count(image: Image.Image) -> int:
    """Count the values in the band of an 8-bit image that has the most, leaving out alpha."""
    used = np.count_nonzero(np.reshape(image.histogram(), (-1, 256)), axis=1)
    return int(used[: -1 if "A" in image.mode else None].max())


def check_survives_rounding(image: Image.Image, bands: Iterable[Any], levels: int) -> None:
    """Refuse deep samples of which about half or more merge into the few `levels` that are left."""
    if (distinct := max(len(np.unique(band)) for band in bands)) > 2 * levels - 2:
        _refuse_merging(image, distinct, levels)


def _refuse_merging(image: Image.Image, distinct: int, levels: int) -> None:
    if distinct > levels and not image.info.get(PART_OF_PICTURE):
        raise UnusableImageError(
            f"rounding to 8 bits would merge its {distinct:,} values into {levels}, as happens to "
            "16-bit labels or measurements; rescale them to the full range, or to 8 bits, first"
        )


def _labels(values: Any) -> Any:
    """Return the values that lie mostly in flat areas, if most do: a mask's, but not a photo's."""
    inner = values[1:, 1:]
    flat = inner[(inner == values[1:, :-1]) & (inner == values[:-1, 1:])]
    if 2 * flat.size <= inner.size:
        return flat[:0]
    everywhere = np.bincount(inner.ravel())
    labels = np.flatnonzero(2 * np.bincount(flat, minlength=len(everywhere)) > everywhere)
    return labels if 2 * len(labels) > np.count_nonzero(everywhere) else flat[:0]


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    values, floating = np.asarray(image), image.mode == "F"
    tiff_tags = getattr(image, "tag_v2", {})
    bits = min(tiff_tags.get(ExifTags.Base.BitsPerSample, (16,))[0], 16)
    white = 1 if floating else (1 << bits) - 1
    darkest, lightest = values.min(), values.max()
    if not (darkest >= 0 and lightest <= white):  # also true of NaN
        kind = "floating-point" if floating else "integer"
        raise UnusableImageError(f"{kind} pixels must lie in 0..{white}, not {darkest}..{lightest}")
    if image.mode == "I" and image.format not in ("PNG", "PPM") and 0 < lightest <= 255:
        raise UnusableImageError(
            "32-bit pixels that all lie in 0..255 could be 8-bit or very dark 16-bit values; "
            "convert the image to 8 bits (Pillow's mode L)"
        )
    table = ((np.arange(white + 1) * 255 + white // 2) // white).astype(np.uint8)
    grey = Image.fromarray(np.rint(values * 255).astype(np.uint8) if floating else table[values])
    if tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == _MIN_IS_WHITE:
        grey = ImageChops.invert(grey)
    key = image.info.get("transparency")
    if (levels := level_count(grey)) < _FEWEST_GREY_LEVELS:
        check_survives_rounding(image, [values if key is None else values[values != key]], levels)
    if not floating:
        kind_tags = (ExifTags.Base.SampleFormat, ExifTags.Base.BitsPerSample)
        measured = tuple(map(tiff_tags.get, kind_tags)) == _SIGNED_16  # heights or scans
        apart = np.unique(values) if measured else _labels(values)
        apart = apart[apart != key]
        _refuse_merging(image, len(apart), len(np.unique(table[apart])))
    if key is not None:
        grey.putalpha(Image.fromarray(values != key))
    return grey
