"""Which files of a folder are images, and their order: frame2 before frame10."""

import os
import re
from collections.abc import Collection

from .aliases import StrPath

_IMAGE_NAME = re.compile(
    r"[^.].*\.(a?png|jpe?g|jpe|jfif|gif|webp|avif|bmp|tiff?|tga|jp2|qoi|pcx|p[bgnp]m)",
    re.IGNORECASE,
)


def is_image_name(name: str) -> bool:
    """Tell whether a search of a folder takes this file. One that is named is always tried."""
    return _IMAGE_NAME.fullmatch(name) is not None


def checked_extension(path: StrPath, known: Collection[str], what: str) -> str:
    """Return an output's extension in lower case, if it is a known one."""
    if (extension := extension_of(path)) not in known:
        raise ValueError(f"{os.fspath(path)}: {what}'s name must end in one of {', '.join(known)}")
    return extension


def extension_of(path: StrPath) -> str:
    """Return the extension in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def natural_key(path: StrPath) -> tuple[list[str | int], str]:
    """Return a sort key that compares runs of digits as numbers and ignores case."""
    text = os.fspath(path)
    # Splitting on a group puts text at even places and digits at odd ones, so keys always compare.
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text
