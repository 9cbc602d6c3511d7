"""Opening an image source: its name, its format, the pixel limit and one-line errors."""

import io
import operator
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO

from PIL import Image, PngImagePlugin  # noqa: F401 (registers the commonest format first)

from .aliases import Source

MAX_PIXELS = 250_000_000
"""The default limit on width x height, above the 200 megapixels of the largest phone photos."""

_pillow_limit_lock = threading.RLock()


class AnimatedImageError(ValueError):
    """An animation was given where a still image is needed."""


class UnusableImageError(ValueError):
    """A cause that is ready to be shown after the file's name."""


def name_of(source: Source) -> str:
    """Return what to call a source in messages."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "filename" if isinstance(source, Image.Image) else "name", None)
    return os.fspath(name) if name and isinstance(name, str | os.PathLike) else "image"


def rewindable(source: Source) -> Source:
    """Return a source that can be read more than once: a pipe is read into memory."""
    if isinstance(source, str | os.PathLike | Image.Image):
        return source
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        raise TypeError(
            "an image must be a path, a file opened in binary mode or a Pillow image, "
            f"not {type(source).__name__}"
        )
    return source if source.seekable() else _in_memory(source)


def _in_memory(file: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO(file.read())
    copy.name = name_of(file)
    return copy


@contextmanager
def _binary_file(source: Source) -> Iterator[IO[bytes] | None]:
    """Give the seekable file behind a source; None for a Pillow image that has no open file."""
    source = rewindable(source)
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:
            yield stream if stream.seekable() else _in_memory(stream)
        return
    # Between the frames of an animation, Pillow keeps the file in `_fp` only.
    file = getattr(source, "_fp", None) if isinstance(source, Image.Image) else source
    try:
        position = None if file is None else file.tell()
    except ValueError:  # closed
        position = None
    if file is None or position is None:
        if not isinstance(source, Image.Image):
            raise ValueError(f"{name_of(source)}: the file is closed")
        yield None
        return
    try:
        yield file
    finally:
        if not file.closed:
            file.seek(position)


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a one-line ValueError."""
    try:
        yield
    except UnusableImageError as error:
        raise ValueError(f"{name}: {error}") from None
    except (AnimatedImageError, MemoryError):
        raise
    except Exception as error:  # Pillow's plugins raise a dozen unrelated types.
        if isinstance(error, OSError) and error.filename:
            raise
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ValueError(f"{name}: corrupt or truncated image ({cause})") from error


@contextmanager
def opened(source: Source) -> Iterator[tuple[Image.Image, IO[bytes] | None]]:
    """Give a source as a Pillow image, with its file. Errors in the block name the source."""
    with _binary_file(source) as file, _decoding(name_of(source)):
        if isinstance(source, Image.Image):
            yield source, file
        else:
            assert file is not None
            yield identify(file), file


def read_exactly(file: IO[bytes], count: int) -> bytes:
    """Read `count` bytes of a file whose format promises them."""
    data = file.read(count)
    if len(data) < count:
        raise EOFError("the file ends too early")
    return data


def identify(file: IO[bytes]) -> Image.Image:
    """Open a file as `Image.open` does, but without its pixel limit and keeping a failure's cause.

    Pillow never learns the path: by path it scrambles uncompressed TIFF files that are rotated.
    """
    file.seek(0)
    prefix = file.read(16)
    if not prefix:
        raise UnusableImageError("the file is empty")
    tried: set[str] = set()
    failure: Exception | None = None
    # Plugins are slow to import, so more are registered only when those at hand have failed.
    for register_plugins in (lambda: None, Image.preinit, Image.init):
        register_plugins()
        for format in [format for format in Image.ID if format not in tried]:
            tried.add(format)
            plugin, accepts = Image.OPEN[format]
            recognised = False
            try:
                # A string says that the codec is missing from this build of Pillow.
                verdict = accepts(prefix) if accepts else True
                if verdict and not isinstance(verdict, str):
                    recognised = accepts is not None
                    file.seek(0)
                    # WebP's plugin applies Pillow's limit itself, before it decodes anything.
                    with _pillow_limit_lifted() if format == "WEBP" else nullcontext():
                        return plugin(file, "")
            except (SyntaxError, IndexError, TypeError, struct.error) as error:
                if recognised and not failure:
                    failure = UnusableImageError(f"corrupt or unsupported {format} file ({error})")
    raise failure or UnusableImageError("not an image in a known format")


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    """Refuse an image that is empty or has more than `max_pixels` pixels."""
    width, height = size
    if width * height == 0:
        raise UnusableImageError(f"the image is empty ({width}x{height})")
    if width * height > max_pixels:
        raise UnusableImageError(
            f"{width}x{height} is over the limit of {max_pixels:,} pixels; "
            "raise it with max_pixels (--max-pixels)"
        )


def check_max_pixels(max_pixels: int) -> None:
    """Refuse a limit that is not a positive integer."""
    try:
        positive = operator.index(max_pixels) > 0
    except TypeError:
        raise TypeError(f"max_pixels must be an integer, not {max_pixels!r}") from None
    if not positive:
        raise ValueError(f"max_pixels must be at least 1, not {max_pixels}")


def load(image: Image.Image, max_pixels: int) -> None:
    """Decode an image under our pixel limit in place of Pillow's."""
    check_size(image.size, max_pixels)
    # TIFF's plugin applies Pillow's limit once more when it loads. Another thread may have
    # lifted that limit for the moment, so it is read under the lock.
    needs_lifting = False
    if image.format == "TIFF":
        with _pillow_limit_lock:
            limit = Image.MAX_IMAGE_PIXELS
        needs_lifting = limit is not None and image.width * image.height > limit
    with _pillow_limit_lifted() if needs_lifting else nullcontext():
        image.load()


@contextmanager
def _pillow_limit_lifted() -> Iterator[None]:
    with _pillow_limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
