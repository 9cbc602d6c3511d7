"""Opening a PNG so that Pillow neither misses a tag nor takes text for one."""

import io
import zlib
from contextlib import suppress
from typing import IO, Any

from PIL import Image, PngImagePlugin

from ..base.source import OverLimitError
from .png import SIGNATURE, TEXT_CHUNKS, chunk, read_chunks

_TEXT_WITH_ORIENTATION = ("Raw profile type exif", "XML:com.adobe.xmp")
_LARGEST_INFLATED = 64_000_000  # bytes of memory; a printer's profile has a few million


def open_png(file: IO[bytes], *, pixels: bool = True) -> Image.Image:
    """Check every checksum, and open a copy without the text and profile, which we read.

    Pillow files text among its own tags, under any keyword, and fails on over 1 MB of either.
    """
    copy = io.BytesIO()
    copy.write(SIGNATURE)
    info: dict[Any, Any] = {}
    for kind, data in read_chunks(file, pixels=pixels):
        keyword = data[:80].partition(b"\0")[0].decode("latin-1")
        with suppress(zlib.error, IndexError):  # Viewers ignore damaged text and profiles.
            if kind == b"cICP":
                info["cicp"] = data
            elif kind == b"IDAT" and data:  # Reading it again is quicker than a second checksum.
                file.seek(-len(data) - 12, io.SEEK_CUR)
                copy.write(file.read(len(data) + 12))
            elif kind not in (*TEXT_CHUNKS, b"iCCP"):
                copy.write(chunk(kind, data))
            elif kind == b"iCCP" and "icc_profile" not in info:
                info["icc_profile"] = unpacked(kind, data)
            elif keyword in _TEXT_WITH_ORIENTATION and keyword not in info:
                info[keyword] = unpacked(kind, data).decode("latin-1")
    copy.write(chunk(b"IEND", b""))
    copy.seek(0)
    image = PngImagePlugin.PngImageFile(copy)
    image.info.update(info)
    return image


def unpacked(kind: bytes, data: bytes) -> bytes:
    """Return what follows the keyword in a text or profile chunk, decompressed."""
    data = data.partition(b"\0")[2]
    content = data[2:].split(b"\0", 2)[2] if kind == b"iTXt" else data[kind != b"tEXt" :]
    if kind != b"tEXt" and (kind != b"iTXt" or data[0]):
        content = zlib.decompressobj().decompress(content, _LARGEST_INFLATED + 1)
    if len(content) > _LARGEST_INFLATED:
        raise OverLimitError(f"a PNG chunk is over the limit of {_LARGEST_INFLATED:,} bytes")
    return content
