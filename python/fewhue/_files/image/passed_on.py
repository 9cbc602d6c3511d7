"""A PNG or GIF with its pixels as they are stored, and the tags that a new file would have."""

import io
from typing import IO

from PIL import ExifTags, Image

from ..color.metadata import Metadata, Note, exif_value
from .gif_blocks import extensions
from .png import HEADER_END, IMAGE_CHUNKS, SIGNATURE, chunk, read_chunks
from .png_repairs import open_png
from .text import GIF_XMP
from .write import with_metadata

# An animation from `compress` says so, with the quality that was asked for. Files carry these.
PNG_MARK, GIF_MARK = b"fwHU", b"!\xff\x0bFEWHUE  1.0\x01"
# These make the pixels a nine-patch, a placed sprite, measurements or a stereo pair.
MEANING_CHUNKS = {b"npTc", b"npLb", b"npOl", b"grAb", b"pCAL", b"sCAL", b"sTER"}
_KEPT = {*IMAGE_CHUNKS, *MEANING_CHUNKS, b"acTL", b"fcTL", b"fdAT", PNG_MARK}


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
    else:
        kept = (chunk(kind, data) for kind, data in read_chunks(file) if kind in _KEPT)
        parts = [SIGNATURE, *kept, chunk(b"IEND", b"")]
        parts.insert(2, _orientation_chunk(file))
    return with_metadata(b"".join(parts), Metadata(text=text)) if text else b"".join(parts)


def _orientation_chunk(file: IO[bytes]) -> bytes:
    """Return EXIF with nothing but the turn that viewers give the pixels, if there is one."""
    tagged, exif = Image.new("1", (1, 1)), Image.Exif()  # A PNG's `getexif` would decode it.
    tagged.info = open_png(file, pixels=False).info
    tagged.info.update(
        ("exif", d) for kind, d in read_chunks(file, pixels=False) if kind == b"eXIf"
    )
    if (turn := exif_value(tagged, ExifTags.Base.Orientation)) not in range(2, 9):
        return b""
    exif[ExifTags.Base.Orientation] = turn
    return chunk(b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))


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
