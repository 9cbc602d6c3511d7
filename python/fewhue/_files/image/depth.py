"""Telling, without NumPy, whether an image has over 8 bits a sample, and if they can be had."""

import re
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from ..base.source import WouldLoseError

# Twelve bits stored in sixteen leave 17 levels. A larger number would refuse more dim photos.
FEWEST_GREY_LEVELS = 24
# Colour of 16 bits is nearly always a photo or a render, and a fade has very dark frames.
FEWEST_COLOR_LEVELS = 5

_SEPARATE_PLANES = 2


class Deep(NamedTuple):
    """What a picture had before it was rounded to 8 bits."""

    samples: Any = None  # (H, W, C) of uint16, if they were wanted and fit that
    ruin: str = ""  # why they must not be rounded, if that would leave nearly nothing
    is_padded: bool = False  # It is 8-bit colour with zeros added, which rounding would darken.

    def check_survives_rounding(self) -> None:
        if self.ruin:
            raise WouldLoseError(self.ruin)


def raw_mode(image: Image.Image) -> str:
    """Return Pillow's name for how the file stores its pixels, until they are decoded."""
    arguments = tiles[0].args if (tiles := getattr(image, "tile", None)) else None
    first = arguments[0] if isinstance(arguments, tuple) and arguments else arguments
    return first if isinstance(first, str) else ""


def is_deep(image: Image.Image) -> bool:
    """Tell by the header of a PNG or TIFF, or by the mode."""
    return image.mode[0] in "FI" or bool(re.search(";16[BLN]$", raw_mode(image)))


def is_deep_grey(image: Image.Image) -> bool:
    return image.mode[0] in "FI" or raw_mode(image) == "LA;16B"


def is_planar(image: Image.Image) -> bool:
    tags = getattr(image, "tag_v2", {})
    return bool(tags.get(ExifTags.Base.PlanarConfiguration) == _SEPARATE_PLANES)


def is_readable_in_depth(image: Any, *, has_file: bool) -> bool:
    """Tell whether an image is deep, and Pillow can be made to give every bit."""
    if image.mode[0] in "FI":
        return True
    if has_file and image.format == "PPM":
        codec, _, _, arguments = image.tile[0]
        return bool(image.mode == "RGB" and codec != "raw" and arguments[1] > 255)
    is_plain = re.fullmatch("(LA|RGB[AX]*);16[BLN]", raw_mode(image)) and not is_planar(image)
    return has_file and image.format in ("PNG", "TIFF") and bool(is_plain)
