"""Finding and opening the images that a command is given."""

import io
import os
import sys
from collections.abc import Iterator
from typing import IO

from .._files import is_image_name, natural_key, read_animation
from .._files.aliases import Uint8Array
from .console import UsageError

STANDARD_STREAM = "-"


def images_in(folder: str, *, recursive: bool = True, without: str | None = None) -> list[str]:
    """List a folder's images in natural order, leaving out what is hidden and the path `without`.

    A folder that cannot be listed is listed itself, so that it fails as a bad file does.
    """
    excluded = without and os.path.realpath(without)
    found: list[str] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [
            name
            for name in folders
            if recursive
            and not name.startswith(".")
            and os.path.realpath(os.path.join(parent, name)) != excluded
        ]
        found += [os.path.join(parent, name) for name in files if is_image_name(name)]
    found = [path for path in found if not excluded or os.path.realpath(path) != excluded]
    found += [error.filename for error in errors]
    if not found:
        raise UsageError(f"{folder}: no images in this folder")
    return sorted(found, key=natural_key)


def extension_of(path: str) -> str:
    """Return the extension in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def source_for(name: str) -> str | IO[bytes]:
    """Return something that can be read repeatedly: a path, or the contents of a pipe."""
    if name == STANDARD_STREAM:
        if sys.stdin.isatty():
            raise UsageError("standard input is a terminal; pipe an image in, or name a file")
        contents = io.BytesIO(sys.stdin.buffer.read())
        contents.name = "standard input"
    elif is_stream(name):
        with open(name, "rb") as pipe:
            contents = io.BytesIO(pipe.read())
        contents.name = name
    else:
        return name
    return contents


def is_stream(name: str) -> bool:
    """Tell whether a name stands for a standard stream, a pipe or a device."""
    return name == STANDARD_STREAM or (
        os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)
    )


def frames_of(source: str | IO[bytes], max_pixels: int) -> Iterator[Uint8Array]:
    """Yield the sRGB pixels of a still image, or of each frame of an animation."""
    for pixels, _ in read_animation(source, max_pixels=max_pixels).frames:
        yield pixels
