"""An image source: its name, its file, the pixel limit and one-line errors."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO, cast

from PIL import Image

from .aliases import Source, StrPath
from .pillow_internals import replace_size_check

MAX_PIXELS = 250_000_000
"""The default limit on width x height, above the 200 megapixels of the largest phone photos."""


class AnimatedImageError(ValueError):
    """An animation was given where a still image is needed."""


class DecodeError(ValueError):
    """A file is damaged, or is not an image of a kind that can be read."""


class WouldLoseError(DecodeError):
    """A file is sound, but a result cannot stand in for all of it."""


class TooLargeError(ValueError):
    """A file is over `max_pixels`, or over another limit that its message names."""


def name_of(source: Source) -> str:
    """Return what to call a source in messages."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "filename" if isinstance(source, Image.Image) else "name", None)
    return os.fspath(name) if name and isinstance(name, str | os.PathLike) else "image"


def rewindable(source: Source) -> StrPath | IO[bytes] | Image.Image:
    """Return a source that can be read more than once: a pipe is read into memory."""
    if isinstance(source, str | os.PathLike | Image.Image):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        raise TypeError(
            "an image must be a path, a file opened in binary mode or a Pillow image, "
            f"not {type(source).__name__}"
        )
    if getattr(source, "closed", False):
        raise ValueError(f"{name_of(source)}: the file is closed")
    return source if source.seekable() else in_memory(source.read(), name_of(source))


def in_memory(data: bytes, name: str) -> IO[bytes]:
    """Return a file that holds `data`, and has a name for messages."""
    file = io.BytesIO(data)
    file.name = name
    return file


@contextmanager
def binary_file(given: Source) -> Iterator[IO[bytes]]:
    """Give anything but a Pillow image as a seekable file, and rewind it to where it was."""
    source = cast(StrPath | IO[bytes], rewindable(given))
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:
            yield stream if stream.seekable() else io.BytesIO(stream.read())
        return
    position = source.tell()
    try:
        yield source
    finally:
        if not source.closed:
            source.seek(position)


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a one-line error that names it."""
    try:
        yield
    except (DecodeError, TooLargeError) as error:
        raise type(error)(f"{name}: {error}") from None
    except (AnimatedImageError, MemoryError):
        raise
    except Exception as error:  # Pillow's plugins raise a dozen unrelated types.
        if isinstance(error, OSError) and error.filename:
            raise
        cause = " ".join(str(error).split()) or type(error).__name__
        raise DecodeError(f"{name}: corrupt or truncated image ({cause})") from error


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Have the refusal of a value start with what it is about, and keep its class."""
    try:
        yield
    except (TypeError, ValueError) as error:
        error.args = (f"{subject}: {error}",)
        raise


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    if size[0] * size[1] > max_pixels:
        raise TooLargeError(
            f"{size[0]}x{size[1]} is over the limit of {max_pixels:,} pixels; "
            "raise it with max_pixels (--max-pixels)"
        )


@contextmanager
def pixel_limit(max_pixels: int | None) -> Iterator[None]:
    """Have Pillow apply this limit in place of its own (None), in this block and thread only."""
    outer = _limit.get()
    _limit.set(max_pixels)
    try:
        yield
    finally:
        _limit.set(outer)  # Not by token: another thread may finish a generator.


def _check_for_pillow(size: tuple[int, int], *arguments: bool, **keywords: bool) -> None:
    if max_pixels := _limit.get():
        check_size(size, max_pixels)
    else:
        _pillows_check(size, *arguments, **keywords)


# Pillow's only setting, MAX_IMAGE_PIXELS, holds for the whole process. But every plugin calls this
# one function before it allocates, even for an image inside another, so our limit goes there.
_limit: ContextVar[int | None] = ContextVar("max_pixels", default=None)
_pillows_check = replace_size_check(_check_for_pillow)
