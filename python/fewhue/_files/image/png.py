"""PNG chunks, and opening a PNG so that Pillow neither misses a tag nor takes text for one."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from PIL import Image, PngImagePlugin

from ..base.source import TooLargeError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_END = len(SIGNATURE) + 25
COLOR_CHUNKS = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM")
IMAGE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"pHYs", *COLOR_CHUNKS)
ANIMATION_CHUNKS = (b"acTL", b"fcTL", b"fdAT")
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
EXIF, XMP = "Raw profile type exif", "XML:com.adobe.xmp"  # keywords of text that may turn a picture

_LARGEST_INFLATED = 64_000_000  # bytes of memory; a printer's profile has a few million


def chunk(kind: bytes, data: bytes = b"") -> bytes:
    """Frame `data` with its length, type and checksum."""
    return b"".join([struct.pack(">I", len(data)), kind, data, _checksum(kind, data)])


def _checksum(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def read_chunks(file: IO[bytes], *, pixels: bool = True) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and data of each chunk before IEND, having checked its checksum.

    Without `pixels`, the chunks that hold them are not read, and come empty.
    """
    size, position = file.seek(0, io.SEEK_END), len(SIGNATURE)
    while True:
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
        if kind == b"IEND":
            return
        position += length + 12
        if position > size:
            raise EOFError("the file ends too early")
        wanted = pixels or kind not in (b"IDAT", b"fdAT")
        data = file.read(length) if wanted else b""
        if wanted and file.read(4) != _checksum(kind, data):
            raise ValueError(f"bad checksum in chunk {kind.decode('ascii', 'replace')}")
        yield kind, data


def open_png(file: IO[bytes], *, pixels: bool = True) -> Image.Image:
    """Check every checksum, and open a copy without the text and profile, which we read.

    Pillow files text among its own tags, under any keyword, and fails on over 1 MB of either.
    """
    copy = io.BytesIO()
    copy.write(SIGNATURE)
    info: dict[Any, Any] = {}
    for kind, data in read_chunks(file, pixels=pixels):
        with suppress(zlib.error, IndexError):  # Viewers ignore damaged text and profiles.
            if kind in (b"cICP", b"eXIf"):  # Pillow would find late EXIF only by decoding.
                info[kind.decode().lower()] = data
            elif kind == b"IDAT" and data:  # Reading it again is quicker than a second checksum.
                file.seek(-len(data) - 12, io.SEEK_CUR)
                copy.write(file.read(len(data) + 12))
            elif kind not in (*TEXT_CHUNKS, b"iCCP"):
                copy.write(chunk(kind, data))
            elif kind == b"iCCP" and "icc_profile" not in info:
                info["icc_profile"] = unpacked(kind, data)
            elif (keyword := keyword_of(data)) in (EXIF, XMP) and keyword not in info:
                info[keyword] = unpacked(kind, data).decode("latin-1")
    copy.write(chunk(b"IEND"))
    copy.seek(0)
    image = PngImagePlugin.PngImageFile(copy)
    image.info.update(info)
    return image


def keyword_of(data: bytes) -> str:
    return data.partition(b"\0")[0].decode("latin-1")


def unpacked(kind: bytes, data: bytes) -> bytes:
    """Return what follows the keyword in a text or profile chunk, decompressed."""
    data = data.partition(b"\0")[2]
    content = data[2:].split(b"\0", 2)[2] if kind == b"iTXt" else data[kind != b"tEXt" :]
    if kind != b"tEXt" and (kind != b"iTXt" or data[0]):
        content = zlib.decompressobj().decompress(content, _LARGEST_INFLATED + 1)
    if len(content) > _LARGEST_INFLATED:
        raise TooLargeError(f"a PNG chunk is over the limit of {_LARGEST_INFLATED:,} bytes")
    return content
