"""PNG chunks, and a writer of indexed PNG files."""

import os
import struct
from collections.abc import Iterator
from typing import IO

import deflate
import numpy as np

from ..base.aliases import Uint8Array
from ..color.metadata import Metadata, Note

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_END = len(SIGNATURE) + 25
IMAGE_CHUNKS = (
    *(b"IHDR", b"PLTE", b"tRNS", b"IDAT"),
    *(b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"pHYs"),
)
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")

# libdeflate's near-optimal parser starts at level 10. On dithered photos it saves about 7% over
# level 7 in five times the time; levels 11 and 12 add almost nothing.
COMPRESSION_LEVEL = 10
HUGE_COMPRESSION_LEVEL = 7
HUGE_BYTES = 16_000_000

_INDEXED = 3
_FIXED_POINT = 100_000
_METRES_PER_INCH = 0.0254
_LARGEST_IDAT = 1 << 30


def encode_png(palette: Uint8Array, indices: Uint8Array, metadata: Metadata) -> bytes:
    """Return an indexed PNG file whose palette is exactly `palette`."""
    height, width = indices.shape
    depth = bit_depth(len(palette))
    data = compress_scanlines(indices, depth)
    parts = [header(width, height, depth), metadata_chunks(metadata), palette_chunks(palette)]
    for start in range(0, len(data), _LARGEST_IDAT):
        parts.append(chunk(b"IDAT", data[start : start + _LARGEST_IDAT]))
    return b"".join([*parts, chunk(b"IEND", b"")])


def chunk(kind: bytes, data: bytes) -> bytes:
    """Frame `data` with its length, type and checksum."""
    return b"".join([struct.pack(">I", len(data)), kind, data, _checksum(kind, data)])


def read_chunks(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and data of each chunk before IEND, having checked its checksum."""
    size = file.seek(0, os.SEEK_END)
    position = len(SIGNATURE)
    while True:
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
        if kind == b"IEND":
            return
        position += length + 12
        if position > size:
            raise EOFError("the file ends too early")
        data = file.read(length)
        if file.read(4) != _checksum(kind, data):
            raise ValueError(f"bad checksum in chunk {kind.decode('ascii', 'replace')}")
        yield kind, data


def bit_depth(colors: int) -> int:
    """Return the least bit depth that can index so many colours."""
    return next(depth for depth in (1, 2, 4, 8) if colors <= 1 << depth)


def header(width: int, height: int, depth: int) -> bytes:
    """Return the signature and IHDR chunk of an indexed image."""
    fields = struct.pack(">IIBBBBB", width, height, depth, _INDEXED, 0, 0, 0)
    return SIGNATURE + chunk(b"IHDR", fields)


def palette_chunks(palette: Uint8Array) -> bytes:
    """Return PLTE, and a tRNS that stops at the last translucent entry if there is one."""
    alphas = palette[:, 3:].tobytes().rstrip(b"\xff")
    return chunk(b"PLTE", palette[:, :3].tobytes()) + (chunk(b"tRNS", alphas) if alphas else b"")


def metadata_chunks(metadata: Metadata) -> bytes:
    """Return the colour, resolution and text chunks, which go between IHDR and PLTE."""
    chunks = []
    if metadata.cicp:
        chunks.append(chunk(b"cICP", metadata.cicp))
    if metadata.icc_profile:
        chunks.append(chunk(b"iCCP", b"ICC profile\0\0" + _compress(metadata.icc_profile)))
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
    keyword = note.keyword.encode("latin-1")
    # EXIF names no encoding. What is not UTF-8 goes, byte for byte, where Latin-1 is expected.
    is_utf8 = note.value.decode(errors="ignore").encode() == note.value
    if is_utf8 and (not note.value.isascii() or keyword.startswith(b"XML:")):
        return note.chunk or chunk(b"iTXt", keyword + bytes(5) + note.value)
    return note.chunk or chunk(b"tEXt", keyword + b"\0" + note.value)


def image_chunks_of(file: IO[bytes]) -> bytes:
    """Return a still PNG with its pixels as they are stored, their colour tags and no more."""
    chunks = (chunk(kind, data) for kind, data in read_chunks(file) if kind in IMAGE_CHUNKS)
    return b"".join([SIGNATURE, *chunks, chunk(b"IEND", b"")])


def compress_scanlines(indices: Uint8Array, depth: int) -> bytes:
    """Return the data of IDAT or fdAT. Rows are not filtered: indices are not magnitudes."""
    height, width = indices.shape
    per_byte = 8 // depth
    rows = np.zeros((height, 1 + -(-width // per_byte)), np.uint8)
    if depth == 8:
        rows[:, 1:] = indices
    else:
        for place in range(per_byte):
            column = indices[:, place::per_byte]
            rows[:, 1 : 1 + column.shape[1]] |= column << (8 - depth * (place + 1))
    return _compress(rows.reshape(-1).data)


def _compress(data: bytes | memoryview) -> bytes:
    level = COMPRESSION_LEVEL if len(data) < HUGE_BYTES else HUGE_COMPRESSION_LEVEL
    return bytes(deflate.zlib_compress(data, level))


def _checksum(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", deflate.crc32(data, deflate.crc32(kind)))
