"""Finding and opening the images that a command is given."""

import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

from .._files.base.names import is_image_name, natural_key
from .._files.base.source import in_memory, name_of
from .console import UsageError, is_terminal

STANDARD_STREAM = "-"


def images_in(
    folder: str, *, recursive: bool = True, without: str | None = None, may_be_empty: bool = False
) -> list[str]:
    """List a folder's images in natural order, leaving out what is hidden and the path `without`.

    A folder that cannot be listed is listed itself, so that it fails as a bad file does.
    Pipes and devices are left out, since reading one may never end.
    """
    excluded = without and os.path.realpath(without)
    found: list[str] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        if os.path.realpath(parent) == excluded and parent != folder:
            folders[:] = files[:] = []
        folders[:] = [name for name in folders if recursive and not name.startswith(".")]
        paths = (os.path.join(parent, name) for name in files if is_image_name(name))
        found += [path for path in paths if not is_stream(path)]
    found = [path for path in found if not excluded or os.path.realpath(path) != excluded]
    found += [error.filename for error in errors]
    if not found and not may_be_empty:
        raise UsageError(f"{folder}: no images in this folder")
    return sorted(found, key=natural_key)


def expanded(names: list[str], **search: Any) -> list[str]:
    """Put each folder's images in its place."""
    return [p for n in names for p in (images_in(n, **search) if os.path.isdir(n) else [n])]


def matching(pattern: str) -> list[str]:
    """Expand * and ?, which Windows's shells leave to the program. There, [ is part of a name."""
    import glob

    found = glob.glob(pattern.replace("[", "[[]")) if re.search("[*?]", pattern) else []
    return sorted(found, key=natural_key) or [pattern]


def source_for(name: str) -> str | IO[bytes]:
    """Return something that can be read repeatedly: a path, or the contents of a pipe."""
    source, *more = sources_for(name)
    if more:
        raise ValueError(
            f"{name_of(source)} holds {len(more) + 1} images; `fewhue animate` takes several"
        )
    return source


def sources_for(name: str) -> list[str | IO[bytes]]:
    """Return a path, or each of the images that follow one another in a pipe."""
    if not is_stream(name):
        return [name]
    with open_stream(name) as stream:
        return images_of(stream)


def open_stream(name: str) -> AbstractContextManager[IO[bytes]]:
    """Open standard input, a pipe or a device."""
    if name == STANDARD_STREAM and is_terminal(sys.stdin):
        raise UsageError("standard input is a terminal; pipe an image in, or name a file")
    return nullcontext(sys.stdin.buffer) if name == STANDARD_STREAM else open(name, "rb")


def images_of(stream: IO[bytes]) -> list[str | IO[bytes]]:
    """Read a stream to its end, and return each of its images."""
    from .._files.animation.joined import split_images  # Most runs never need it.

    data = stream.read()
    name = "standard input" if stream is getattr(sys.stdin, "buffer", None) else name_of(stream)
    return [in_memory(image, name) for image in split_images(data)]


def is_stream(name: str) -> bool:
    """Tell whether a name stands for a standard stream, a pipe or a device."""
    special = os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))
    return name == STANDARD_STREAM or special
