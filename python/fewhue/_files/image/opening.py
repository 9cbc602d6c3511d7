"""Opening a source as a Pillow image, if it is in one of the formats that we read."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any

from PIL import Image

from ..base.aliases import Source
from ..base.source import (
    MAX_PIXELS,
    UnusableImageError,
    binary_file,
    check_size,
    decoding,
    name_of,
    pixel_limit,
)
from .png import SIGNATURE
from .png_repairs import open_png

# Beside PNG, by the names of Pillow's plugins: rasters that need no other program. TGA has no
# signature, so it is last.
_PLUGINS = "Jpeg Gif WebP Tiff Bmp Avif Jpeg2K Ppm Qoi Ico Icns Dds Sgi Sun Xpm Xbm Fli Pcx Tga"
_UNSUPPORTED = "(?i)unsupported|unimplemented|unknown|not.* supp|cannot handle"


@contextmanager
def opened(
    source: Source, max_pixels: int | None = None
) -> Iterator[tuple[Image.Image, IO[bytes] | None]]:
    """Give a source as a Pillow image, with its file. Errors in the block name the source."""
    limit = pixel_limit(max_pixels or MAX_PIXELS)
    with binary_file(source) as file, decoding(name_of(source)), limit:
        image = source if isinstance(source, Image.Image) else identify(file, bool(max_pixels))
        if 0 in image.size:
            raise UnusableImageError(f"the image is empty ({image.width}x{image.height})")
        if max_pixels:  # Without one, only the header is wanted.
            check_size(image.size, max_pixels)
        yield image, file
    if sys.platform == "win32" and image is source:
        _let_go_of_path(image, file)


def _let_go_of_path(image: Any, file: IO[bytes] | None) -> None:
    """Move a caller's image to a copy of its file: Windows cannot replace one that is open."""
    import shutil
    import tempfile

    if getattr(image, "map", None):
        image.im, image.map = image.im.copy(), None
    with suppress(OSError):  # The image has been read, and its path may never be written.
        owned = file and not file.closed and image._exclusive_fp
        if file and owned and os.path.samestat(os.fstat(file.fileno()), os.stat(image.filename)):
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
        raise UnusableImageError("the file is empty")
    if prefix.startswith(SIGNATURE):
        return open_png(file, pixels=pixels)
    if prefix.startswith(b"MM\0+"):
        raise UnusableImageError("unsupported kind of TIFF file (big-endian BigTIFF)")
    failure: Exception | None = None
    for name in _PLUGINS.split():
        plugin = import_module(f"PIL.{name}ImagePlugin")  # Slow, so only as many as it takes.
        format = name.upper().replace("2K", "2000")
        open_file, accepts = Image.OPEN[format]
        verdict = accepts is None or accepts(prefix)
        if isinstance(verdict, str):
            raise UnusableImageError(f"this build of Pillow cannot read {format} files")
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
        except UnusableImageError:
            raise
        except Exception as error:  # A TGA file can start like an ICO or a PCX, so go on.
            if accepts and not failure:
                failure = error
                if re.search(_UNSUPPORTED, str(error)):
                    failure = UnusableImageError(f"unsupported kind of {format} file ({error})")
    raise failure or UnusableImageError("not an image in a known format")
