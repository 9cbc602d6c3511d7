"""A PNG or GIF with its pixels as they are stored, and the tags that a new file would have."""

import io
import struct
from typing import IO

from PIL import ExifTags, Image

from ..color.metadata import Metadata, Note, exif_value
from .gif_blocks import extensions
from .png import HEADER_END, IMAGE_CHUNKS, SIGNATURE, chunk, metadata_chunks, read_chunks, rewritten
from .png_repairs import open_png
from .text import COPYRIGHT, GIF_XMP
from .write import with_metadata

# An animation from `compress` says so, with the quality that was asked for. Files carry these.
PNG_MARK, GIF_MARK = b"fwHU", b"!\xff\x0bFEWHUE  1.0\x01"
MARK_BYTES = len(GIF_MARK) + 2  # A PNG's is shorter.
# These make the pixels a nine-patch, a placed sprite, measurements or a stereo pair.
MEANING_CHUNKS = {b"npTc", b"npLb", b"npOl", b"grAb", b"pCAL", b"sCAL", b"sTER"}
_KEPT = {*IMAGE_CHUNKS, *MEANING_CHUNKS, b"acTL", b"fcTL", b"fdAT", PNG_MARK}
_ASCII, _SHORT, _AFTER_TWO_TAGS = 2, 3, struct.pack("<I", 38)  # EXIF's types, and an offset


def passed_on(file: IO[bytes], format: str, text: tuple[Note, ...]) -> bytes:
    """Return the file with `text` in place of its own, and without camera or location data."""
    if format == "gif":
        texts = (block for block in extensions(file) if block.startswith((b"!\xfe", GIF_XMP)))
        cuts = [(file.tell() - len(block), file.tell()) for block in texts]
        end, parts = file.tell(), []
        file.seek(0)
        for start, stop in [*cuts, (end, end)]:
            parts.append(file.read(start - file.tell()))
            file.seek(stop)
        return with_metadata(b"".join(parts), Metadata(text=text))
    turn = _orientation(file)
    data = rewritten(file, _KEPT, metadata_chunks(Metadata(text=text)) + _exif_chunk(turn))
    grew = len(data) > file.seek(0, io.SEEK_END)
    if grew and turn and [note.keyword for note in text] == [COPYRIGHT]:
        # A notice is a few bytes shorter in the EXIF that it came from than in a chunk of its own.
        return rewritten(file, _KEPT, _exif_chunk(turn, text[0].value))
    return data


def _exif_chunk(turn: int | None, notice: bytes = b"") -> bytes:
    """Return EXIF with no other tags and no padding, which Pillow would add."""
    if not turn:
        return b""
    tags, text = [struct.pack("<HHII", ExifTags.Base.Orientation, _SHORT, 1, turn)], notice + b"\0"
    if notice:
        value, text = (text, b"") if len(text) <= 4 else (_AFTER_TWO_TAGS, text)
        tags.append(struct.pack("<HHI4s", ExifTags.Base.Copyright, _ASCII, len(notice) + 1, value))
    directory = struct.pack("<IH", 8, len(tags)) + b"".join(tags) + bytes(4)
    return chunk(b"eXIf", b"II*\0" + directory + (text if notice else b""))


def _orientation(file: IO[bytes]) -> int | None:
    """Return the turn that viewers give a PNG's pixels, if there is one."""
    tagged = Image.new("1", (1, 1))  # A PNG's `getexif` would decode it.
    tagged.info = open_png(file, pixels=False).info
    tagged.info.update(
        ("exif", d) for kind, d in read_chunks(file, pixels=False) if kind == b"eXIf"
    )
    turn = exif_value(tagged, ExifTags.Base.Orientation)
    return next((known for known in range(2, 9) if known == turn), None)


def chunk_kinds(file: IO[bytes]) -> set[bytes]:
    """Return the types of a PNG's chunks."""
    return {kind for kind, _ in read_chunks(file, pixels=False)}


def marked(data: bytes, quality: int) -> bytes:
    """Return an animation with our mark."""
    if data.startswith(SIGNATURE):
        return data[:HEADER_END] + chunk(PNG_MARK, bytes([quality])) + data[HEADER_END:]
    return data[:-1] + GIF_MARK + bytes([quality, 0]) + b";"


def marked_quality(data: bytes) -> int | None:
    """Return the quality in an animation's mark, if it has one."""
    if data.startswith(SIGNATURE):
        marks = (d for kind, d in read_chunks(io.BytesIO(data), pixels=False) if kind == PNG_MARK)
        return next((mark[0] for mark in marks if mark), None)
    return data[-3] if data[:-3].endswith(GIF_MARK) else None
