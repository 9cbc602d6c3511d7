"""Opening a source as a Pillow image, if it is in one of the formats that we read."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from typing import IO, Any, NamedTuple

from PIL import Image

from ..base import source as sources
from ..base.aliases import Source
from ..base.pillow_internals import file_of, owns_file, unmap
from ..base.source import MAX_PIXELS, DecodeError
from .depth import is_deep, is_deep_grey
from .png import SIGNATURE, open_png

# Beside PNG, by the names of Pillow's plugins: rasters that need no other program. TGA has no
# signature, so it is last.
_PLUGINS = "Jpeg Gif WebP Tiff Bmp Avif Jpeg2K Ppm Qoi Ico Icns Dds Sgi Sun Xpm Xbm Fli Pcx Tga"
_UNSUPPORTED = "(?i)unsupported|unimplemented|unknown|not.* supp|cannot handle"
# The further frames of other formats are pages, layers, icon sizes or a camera's previews.
_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF", "FLI")


class Header(NamedTuple):
    """Enough to plan the work on a file."""

    format: str | None
    pixels: int
    mode: str
    animated: bool
    is_deep: bool
    is_deep_grey: bool  # with or without alpha


def read_header(source: Source) -> Header:
    with opened(source) as (image, _):
        pixels, depth = image.width * image.height, (is_deep(image), is_deep_grey(image))
        return Header(image.format, pixels, image.mode, has_animation(image), *depth)


def has_animation(image: Image.Image) -> bool:
    return image.format in _ANIMATED and bool(getattr(image, "is_animated", False))


@contextmanager
def opened(
    source: Source, max_pixels: int | None = None
) -> Iterator[tuple[Image.Image, IO[bytes] | None]]:
    """Give a source as a Pillow image, with its file. Errors in the block name the source."""
    limit = sources.pixel_limit(max_pixels or MAX_PIXELS)
    stored = _open_file_of(source) if isinstance(source, Image.Image) else source
    reading = nullcontext() if stored is None else sources.binary_file(stored)
    with reading as file, sources.decoding(sources.name_of(source)), limit:
        image = source if isinstance(source, Image.Image) else identify(file, bool(max_pixels))
        if 0 in image.size:
            raise DecodeError(f"the image is empty ({image.width}x{image.height})")
        if max_pixels:  # Without one, only the header is wanted.
            sources.check_size(image.size, max_pixels)
        yield image, file
    if sys.platform == "win32" and image is source:
        _let_go_of_path(image, file)


def _open_file_of(image: Image.Image) -> IO[bytes] | None:
    file = file_of(image)
    with suppress(ValueError):  # closed
        return file if file and file.tell() >= 0 else None
    return None


def _let_go_of_path(image: Any, file: IO[bytes] | None) -> None:
    """Move a caller's image to a copy of its file: Windows cannot replace one that is open."""
    unmap(image)
    with suppress(OSError):  # The image has been read, and its path may never be written.
        owned = file and not file.closed and owns_file(image)
        if file and owned and os.path.samestat(os.fstat(file.fileno()), os.stat(image.filename)):
            import shutil
            import tempfile

            with open(image.filename, "rb") as original, tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.lseek(copy.fileno(), os.lseek(file.fileno(), 0, os.SEEK_CUR), os.SEEK_SET)
                os.dup2(copy.fileno(), file.fileno(), inheritable=False)


def identify(file: Any, pixels: bool = True) -> Image.Image:
    """Open a file as `Image.open` does, but keep the cause of a failure.

    Pillow never learns the path: by path it scrambles uncompressed TIFF files that are rotated.
    """
    file.seek(0)
    prefix = file.read(16)
    if not prefix:
        raise DecodeError("the file is empty")
    if prefix.startswith(SIGNATURE):
        return open_png(file, pixels=pixels)
    if prefix.startswith(b"MM\0+"):
        raise DecodeError("unsupported kind of TIFF file (big-endian BigTIFF)")
    failure: Exception | None = None
    for name in _PLUGINS.split():
        plugin = import_module(f"PIL.{name}ImagePlugin")  # Slow, so only as many as it takes.
        format = name.upper().replace("2K", "2000")
        open_file, accepts = Image.OPEN[format]
        verdict = accepts is None or accepts(prefix)
        if isinstance(verdict, str):
            raise DecodeError(f"this build of Pillow cannot read {format} files")
        file.seek(0)
        try:
            if verdict and format == "ICO":  # Its plugin would decode the icon as it opens it.
                icon: Image.Image = plugin.IcoFile(file).frame(0)
                icon.format = format
                return icon
            if verdict and format == "TIFF":
                from .tiff import TiffFile as open_file
            if verdict:
                return open_file(file, "")
        except (DecodeError, sources.TooLargeError):
            raise
        except Exception as error:  # A TGA file can start like an ICO or a PCX, so go on.
            if accepts and not failure:
                failure = error
                if re.search(_UNSUPPORTED, str(error)):
                    failure = DecodeError(f"unsupported kind of {format} file ({error})")
    raise failure or DecodeError("not an image in a known format")
