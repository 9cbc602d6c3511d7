"""Opening a PNG so that Pillow neither misses a tag nor takes text for one."""

import io
import zlib
from typing import IO, Any

from PIL import Image, PngImagePlugin

from .png import SIGNATURE, TEXT_CHUNKS, chunk, read_chunks
from .source import UnusableImageError

_TEXT_WITH_ORIENTATION = ("Raw profile type exif", "XML:com.adobe.xmp")
_LARGEST_INFLATED = 64_000_000  # bytes of memory; a printer's profile has a few million


def open_png(file: IO[bytes]) -> Image.Image:
    """Check every checksum, and open a copy without the text and profile, which we read.

    Pillow files text among its own tags, under any keyword, and fails on over 1 MB of either.
    """
    copy = io.BytesIO()
    copy.write(SIGNATURE)
    info: dict[Any, Any] = {}
    for kind, data in read_chunks(file):
        if kind == b"cICP":
            info["cicp"] = data
        elif kind == b"iCCP":
            info["icc_profile"] = info.get("icc_profile") or _content(kind, data)
        elif kind not in TEXT_CHUNKS:
            copy.write(chunk(kind, data))
        elif (key := data.partition(b"\0")[0].decode("latin-1")) in _TEXT_WITH_ORIENTATION:
            info[key] = info[key] if key in info else _content(kind, data).decode("latin-1")
    copy.write(chunk(b"IEND", b""))
    copy.seek(0)
    image = PngImagePlugin.PngImageFile(copy)
    image.info.update(info)
    return image


def _content(kind: bytes, data: bytes) -> bytes:
    """Return what follows the keyword in a text or profile chunk; nothing if it is damaged."""
    data = data.partition(b"\0")[2]
    content = data[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else data[kind != b"tEXt" :]
    if kind == b"tEXt" or (kind == b"iTXt" and data[:1] == b"\0"):
        return content
    try:
        content = zlib.decompressobj().decompress(content, _LARGEST_INFLATED + 1)
    except zlib.error:
        return b""
    if len(content) > _LARGEST_INFLATED:
        raise UnusableImageError(f"a profile is over the limit of {_LARGEST_INFLATED:,} bytes")
    return content
