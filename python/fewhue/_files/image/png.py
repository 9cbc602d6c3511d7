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
COLOR_CHUNKS = (b"cICP", b"mDCV", b"cLLI", b"iCCP", b"sRGB", b"gAMA", b"cHRM")
IMAGE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"pHYs", *COLOR_CHUNKS)
ANIMATION_CHUNKS = (b"acTL", b"fcTL", b"fdAT")
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")

_LARGEST_INFLATED = 64_000_000  # bytes of memory; a printer's profile has a few million
_EARLY_TAGS = (*COLOR_CHUNKS, b"tRNS")
_TAGS_OF_LOOK = (*_EARLY_TAGS, b"eXIf")  # Late EXIF is still read for its text.


def chunk(kind: bytes, data: bytes = b"") -> bytes:
    """Frame `data` with its length, type and checksum."""
    return b"".join([struct.pack(">I", len(data)), kind, data, _checksum(kind, data)])


def _checksum(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def read_chunks(file: IO[bytes], *, pixels: bool = True) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and data of each chunk before IEND, and leave the file after that one.

    As in browsers, a bad checksum is an error only where it guards the pixels, and a chunk that
    would change how they look is left out if it is damaged or comes after them.
    Without `pixels`, the chunks that hold them are not read, and come empty.
    """
    size, position, is_late = file.seek(0, io.SEEK_END), len(SIGNATURE), False
    while True:
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
        if kind == b"IEND":
            file.read(4)
            return
        position += length + 12
        if position > size:
            raise EOFError("the file ends too early")
        wanted = pixels or kind not in (b"IDAT", b"fdAT")
        data = file.read(length) if wanted else b""
        is_damaged = wanted and file.read(4) != _checksum(kind, data)
        if is_damaged and (kind in ANIMATION_CHUNKS or not kind[:1].islower()):
            raise ValueError(f"bad checksum in chunk {kind.decode('ascii', 'replace')}")
        is_late |= kind == b"IDAT"
        if not (is_damaged and kind in _TAGS_OF_LOOK) and not (is_late and kind in _EARLY_TAGS):
            yield kind, data


def open_png(file: IO[bytes], *, pixels: bool = True) -> Image.Image:
    """Open a copy that has only the chunks of the picture, and read the other tags ourselves.

    Pillow files text among its own tags, under any keyword, and fails on a profile of over 1 MB.
    """
    copy = io.BytesIO()
    copy.write(SIGNATURE)
    info: dict[Any, Any] = {}
    for kind, data in read_chunks(file, pixels=pixels):
        if kind in (b"cICP", b"mDCV", b"cLLI", b"eXIf"):
            info.setdefault(kind.decode().lower(), data)
        elif kind == b"iCCP":
            with suppress(zlib.error):  # Viewers ignore a damaged profile.
                info.setdefault("icc_profile", unpacked(kind, data))
        elif kind == b"IDAT":
            info.setdefault("exif", b"")  # EXIF after the pixels does not turn them.
            file.seek(-len(data) - 12, io.SEEK_CUR)  # That is quicker than a second checksum.
            copy.write(file.read(len(data) + 12) if data else chunk(kind))
        elif kind in (*IMAGE_CHUNKS, *ANIMATION_CHUNKS):
            copy.write(chunk(kind, data))
    copy.write(chunk(b"IEND"))
    copy.seek(0)
    image = PngImagePlugin.PngImageFile(copy)
    if image.mode == "P" and not (image.palette and image.palette.palette):
        raise ValueError("it has no palette before its pixels")  # Pillow would show them black.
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
