"""Samples of more than 8 bits: scaling grey, and refusing what rounding would destroy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageChops

from ... import _core
from ..base.source import DecodeError
from .modes import PART_OF_PICTURE, level_count

_MIN_IS_WHITE, _SIGNED_16 = 0, ((2,), (16,))
# Twelve bits stored in sixteen leave 17 levels. A larger number would refuse more dim photos.
_FEWEST_GREY_LEVELS = 24


def check_survives_rounding(image: Image.Image, bands: Iterable[Any], levels: int) -> None:
    """Refuse deep samples of which about half or more merge into the few `levels` that are left."""
    if (distinct := max(len(np.unique(band)) for band in bands)) > 2 * levels - 2:
        _refuse_merging(image, distinct, levels)


def _refuse_merging(image: Image.Image, distinct: int, levels: int) -> None:
    if distinct > levels and not image.info.get(PART_OF_PICTURE):
        raise DecodeError(
            f"rounding to 8 bits would merge its {distinct:,} values into {levels}, as happens to "
            "16-bit labels or measurements; rescale them to the full range, or to 8 bits, first"
        )


def scale_grey(image: Image.Image) -> Image.Image:
    """Return an image of mode F or I as L, or as LA if one of its values is clear."""
    values, floating = np.asarray(image), image.mode == "F"
    tiff_tags = getattr(image, "tag_v2", {})
    bits = min(tiff_tags.get(ExifTags.Base.BitsPerSample, (16,))[0], 16)
    white = 1 if floating else (1 << bits) - 1
    darkest, lightest = values.min(), values.max()
    if not (darkest >= 0 and lightest <= white):  # also true of NaN
        kind = "floating-point" if floating else "integer"
        raise DecodeError(f"{kind} pixels must lie in 0..{white}, not {darkest}..{lightest}")
    if image.mode == "I" and image.format not in ("PNG", "PPM") and 0 < lightest <= 255:
        raise DecodeError(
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
        rows = np.ascontiguousarray(values, np.uint16)
        apart = [v for v in (np.unique(rows) if measured else _core.mask_labels(rows)) if v != key]
        _refuse_merging(image, len(apart), len(np.unique(table[apart])))
    if key is not None:
        grey.putalpha(Image.fromarray(values != key))
    return grey
