"""Which files of a folder are images, and their order: frame2 before frame10."""

import os
import re

from .aliases import StrPath

_IMAGE_NAME = re.compile(
    r"[^.].*\.(a?png|jpe?g|jpe|jfif|gif|webp|avif|bmp|tiff?|tga|jp2|qoi|pcx|p[bgnp]m)",
    re.IGNORECASE,
)


def is_image_name(name: str) -> bool:
    """Tell whether a search of a folder takes this file. One that is named is always tried."""
    return _IMAGE_NAME.fullmatch(name) is not None


def natural_key(path: StrPath) -> tuple[list[str | int], str]:
    """Return a sort key that compares runs of digits as numbers and ignores case."""
    text = os.fspath(path)
    # Splitting on a group puts text at even places and digits at odd ones, so keys always compare.
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text
