"""Samples of more than 8 bits: reading all of their bits, and telling what rounding would ruin.

This module needs NumPy, which is slow to import.
"""

import io
import sys
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from ..base.source import DecodeError
from .depth import FEWEST_COLOR_LEVELS, FEWEST_GREY_LEVELS, Deep, raw_mode
from .modes import PART_OF_PICTURE, level_count

_MIN_IS_WHITE, _WHITE = 0, 65535
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
_ROUNDED = ((np.arange(_WHITE + 1) + 128) // 257).astype(np.uint8)


def load(
    image: Image.Image, file: IO[bytes] | None, *, as_stored: bool
) -> tuple[Image.Image, Deep]:
    """Return an image that `depth.is_readable_in_depth` at 8 bits, and what it was before.

    Without `as_stored`, samples that take a second decoding are left out if they tell nothing.
    """
    key = image.info.get("transparency")
    if image.mode[0] in "FI":
        samples = _grey(image)[..., None]
    elif image.format == "PPM":
        assert file
        samples = _ppm_color(image, file)
    else:
        return _load_by_bytes(image, as_stored)
    samples = _with_alpha(samples, key)
    levels = np.rint(samples * 255).astype(np.uint8) if image.mode == "F" else _ROUNDED[samples]
    rounded = Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
    ruin = _ruin(image, rounded, samples)
    return rounded, Deep(None if image.mode == "F" else samples, ruin)


def _grey(image: Image.Image) -> NDArray[Any]:
    """Return floats from 0 to 1, or else 16-bit values, with black at 0."""
    values, floating = np.asarray(image), image.mode == "F"
    tiff_tags = getattr(image, "tag_v2", {})
    bits = tiff_tags.get(ExifTags.Base.BitsPerSample, (16 if image.format else 32,))[0]
    white = 1 if floating else (1 << min(bits, 16)) - 1
    darkest, lightest = values.min(), values.max()
    if not (darkest >= 0 and lightest <= white):  # also true of NaN
        kind = "floating-point" if floating else "integer"
        raise DecodeError(f"{kind} pixels must lie in 0..{white}, not {darkest}..{lightest}")
    if image.mode == "I" and bits > 16 and 0 < lightest <= 255:
        raise DecodeError(
            "32-bit pixels that all lie in 0..255 could be 8-bit or very dark 16-bit values; "
            "convert the image to 8 bits (Pillow's mode L)"
        )
    if tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == _MIN_IS_WHITE:
        values = white - values
    if floating:
        return values
    table = ((np.arange(white + 1) * _WHITE + white // 2) // white).astype(np.uint16)
    return np.asarray(values if white == _WHITE else table[values], np.uint16)


def _ppm_color(image: Any, file: IO[bytes]) -> NDArray[np.uint16]:
    """Read colour as grey of three times the width, of which Pillow keeps every bit."""
    codec, _, offset, (_, white) = image.tile[0]
    header = f"P{2 if codec == 'ppm_plain' else 5} {3 * image.width} {image.height} {white}\n"
    file.seek(offset)
    grey = type(image)(io.BytesIO(header.encode() + file.read()))
    return np.asarray(grey).astype(np.uint16).reshape(image.height, -1, 3)


def _load_by_bytes(image: Any, as_stored: bool) -> tuple[Image.Image, Deep]:
    """Decode a PNG or TIFF with several bands, of which Pillow keeps the high bytes."""
    file, tiles, key = image.fp, image.tile, image.info.pop("transparency", None)
    bands, _, order = raw_mode(image).partition(";")
    image.load()
    high = image.convert("LA") if bands == "LA" else image
    if not as_stored and key is None and level_count(high) >= _fewest_levels(high):
        return high, Deep()

    file.seek(0)
    low = type(image)(file)
    low.seek(image.tell())
    # In the other byte order, the same data gives the low bytes. Grey has them in every other band.
    layout = "RGBA" if bands == "LA" else f"{bands};{_OTHER_BYTE[order]}"
    is_png = image.format == "PNG"
    low.tile = [t._replace(args=layout if is_png else (layout, *t.args[1:])) for t in tiles]
    samples = np.asarray(high).astype(np.uint16)
    samples <<= 8
    samples |= (low_bytes := np.asarray(low)[..., slice(1, 4, 2) if bands == "LA" else slice(4)])
    samples = _with_alpha(samples, key)
    if key is not None:
        high.putalpha(Image.fromarray(samples[..., -1] > 0))
    is_padded = bands != "LA" and not low_bytes.any()
    return high, Deep(samples, _ruin(image, high, samples), is_padded)


def _with_alpha(samples: NDArray[Any], key: object) -> NDArray[Any]:
    """Make clear the pixels that have a key's colour. A PNG's text may pose as one."""
    if not isinstance(key, int | tuple):
        return samples
    return np.dstack([samples, (samples != key).any(axis=2) * np.uint16(_WHITE)])


def _fewest_levels(rounded: Image.Image) -> int:
    return FEWEST_GREY_LEVELS if rounded.mode[0] == "L" else FEWEST_COLOR_LEVELS


def _ruin(image: Image.Image, rounded: Image.Image, samples: NDArray[Any]) -> str:
    """Say so if about half of the values or more merge into a few levels."""
    levels = level_count(rounded)
    if levels >= _fewest_levels(rounded) or image.info.get(PART_OF_PICTURE):
        return ""
    shown = samples[samples[..., -1] > 0][:, :-1] if "A" in rounded.mode else samples
    distinct = max(len(np.unique(band)) for band in np.moveaxis(shown, -1, 0))
    if distinct <= max(2 * levels - 2, levels):
        return ""
    return (
        f"rounding to 8 bits would merge its {distinct:,} values into {levels}, as happens to "
        "16-bit labels or measurements; rescale them to the full range, or to 8 bits, first"
    )
