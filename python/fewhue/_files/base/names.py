"""What a file's name says of its format, and the order of names: frame2 before frame10."""

import os
import re
from collections.abc import Mapping

from .aliases import StrPath, Target

IMAGE_FORMATS = {f".{name}": name for name in ("png", "gif", "bmp", "tiff", "webp")}
IMAGE_FORMATS[".tif"] = "tiff"
WRITTEN_FORMATS = IMAGE_FORMATS | {f".{name}": name for name in ("pbm", "bin", "h")}
PACKED_FORMATS = ("bin", "h", "bmp")  # whose bits for each pixel can be chosen
ANIMATION_FORMATS = {".gif": "gif", ".png": "png", ".apng": "png"}
_IMAGE_NAME = r"(?i)[^.].*\.(a?png|jpe?g|jpe|jfif|gif|webp|avif|bmp|tiff?|tga|jp2|qoi|pcx|p[bgnp]m)"


def is_image_name(name: str) -> bool:
    """Tell whether a search of a folder takes this file. One that is named is always tried."""
    return re.fullmatch(_IMAGE_NAME, name, re.DOTALL) is not None


def format_for(
    target: Target, format: str | None = None, known: Mapping[str, str] = WRITTEN_FORMATS
) -> str:
    """Return the format to write: the one that is named, or else the one of a path's extension."""
    is_path = isinstance(target, str | os.PathLike)
    name = os.fspath(target) if isinstance(target, str | os.PathLike) else ""
    by_name = known.get(extension_of(name))
    if format is None and is_path:
        if by_name is None:
            raise ValueError(f"{name}: the name must end in one of {', '.join(known)}")
        return by_name
    if (named := known.get(f".{format}".lower())) is None:
        choices = ", ".join(dict.fromkeys(known.values()))
        raise ValueError(f"format must be one of {choices}, not {format!r}")
    if by_name not in (None, named):
        raise ValueError(f"format {format} does not agree with the name {name}")
    return named


def extension_of(path: StrPath) -> str:
    """Return the extension in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def stem_of(target: Target) -> str:
    """Return a path's name without its folder and extension, or "image" for anything else."""
    path = os.fspath(target) if isinstance(target, str | os.PathLike) else "image"
    return os.path.splitext(os.path.basename(path))[0]


def natural_key(path: StrPath) -> tuple[list[str | int], str]:
    """Return a sort key that compares runs of digits as numbers and ignores case."""
    text = os.fspath(path)
    # Splitting on a group puts text at even places and digits at odd ones, so keys always compare.
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text
