"""PNG chunks: reading them, and making those of the tags."""

import io
import struct
import zlib
from collections.abc import Container, Iterator
from typing import IO

from ..color.metadata import Metadata, Note

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_END = len(SIGNATURE) + 25
IMAGE_CHUNKS = (
    *(b"IHDR", b"PLTE", b"tRNS", b"IDAT"),
    *(b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"pHYs"),
)
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")

# A longer notice may have come compressed, inside XMP, and would make its file grow.
_LONGEST_PLAIN_TEXT = 128
_FIXED_POINT = 100_000
_METRES_PER_INCH = 0.0254


def chunk(kind: bytes, data: bytes) -> bytes:
    """Frame `data` with its length, type and checksum."""
    return b"".join([struct.pack(">I", len(data)), kind, data, _checksum(kind, data)])


def read_chunks(file: IO[bytes], *, pixels: bool = True) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and data of each chunk before IEND, having checked its checksum.

    Without `pixels`, the chunks that hold them are not read, and come empty.
    """
    size = file.seek(0, io.SEEK_END)
    position = len(SIGNATURE)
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


def metadata_chunks(metadata: Metadata) -> bytes:
    """Return the colour, resolution and text chunks, which go between IHDR and PLTE."""
    chunks = []
    if metadata.cicp:
        chunks.append(chunk(b"cICP", metadata.cicp))
    if metadata.icc_profile:
        chunks.append(chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc_profile)))
    elif metadata.srgb_intent is not None:
        chunks.append(chunk(b"sRGB", bytes([metadata.srgb_intent])))
    if metadata.gamma:
        chunks.append(chunk(b"gAMA", struct.pack(">I", round(metadata.gamma * _FIXED_POINT))))
    if metadata.chromaticity:
        points = (round(value * _FIXED_POINT) for value in metadata.chromaticity)
        chunks.append(chunk(b"cHRM", struct.pack(">8I", *points)))
    if metadata.dpi:
        per_metre = (round(value / _METRES_PER_INCH) for value in metadata.dpi)
        chunks.append(chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    return b"".join([*chunks, *map(_text_chunk, metadata.text)])


def _text_chunk(note: Note) -> bytes:
    keyword, is_xml = note.keyword.encode("latin-1"), note.keyword.startswith("XML:")
    packed = len(note.value) > _LONGEST_PLAIN_TEXT and not is_xml  # Tools scan files for XMP.
    value = zlib.compress(note.value, 9) if packed else note.value
    # EXIF names no encoding. What is not UTF-8 goes, byte for byte, where Latin-1 is expected.
    is_utf8 = note.value.decode(errors="ignore").encode() == note.value
    if is_utf8 and (not note.value.isascii() or is_xml):
        return note.chunk or chunk(b"iTXt", keyword + bytes([0, packed, 0, 0, 0]) + value)
    return note.chunk or chunk(b"zTXt" if packed else b"tEXt", keyword + bytes(1 + packed) + value)


def rewritten(file: IO[bytes], kinds: Container[bytes], added: bytes) -> bytes:
    """Return a PNG with only these kinds of its chunks, and with `added` after its header."""
    copy = io.BytesIO()  # Joining a list would hold the file twice.
    copy.write(SIGNATURE)
    for kind, data in read_chunks(file):
        if kind in kinds:
            copy.writelines([chunk(kind, data), added if kind == b"IHDR" else b""])
    copy.write(chunk(b"IEND", b""))
    return copy.getvalue()


def _checksum(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
