"""A PNG or GIF with its pixels as they are stored, and the tags that a new file would have."""

import io
import struct
from collections.abc import Container, Iterable
from itertools import chain
from typing import IO

from PIL import ExifTags

from ... import _core
from ..color.metadata import Metadata, Note, exif_value
from . import gif, png
from .modes import samples_of
from .opening import Header
from .read import Picture, palette_of
from .text import COPYRIGHT
from .write import encode_image

# By these the core knows an animation that it has compressed.
PNG_MARK, GIF_MARK = b"fwHU", b"!\xff\x0bFEWHUE  1.0"
# These make the pixels a nine-patch, a placed sprite, measurements or a stereo pair.
MEANING_CHUNKS = {b"npTc", b"npLb", b"npOl", b"grAb", b"pCAL", b"sCAL", b"sTER"}
_KEPT = {*png.IMAGE_CHUNKS, *png.ANIMATION_CHUNKS, *MEANING_CHUNKS, PNG_MARK}
_KEPT_BLOCKS = (gif.FRAME, gif.CONTROL, gif.PLAIN_TEXT, gif.ICC_PROFILE, *gif.LOOPS, GIF_MARK, b";")
_ASCII, _SHORT, _AFTER_TWO_TAGS = 2, 3, struct.pack("<I", 38)  # EXIF's types, and an offset


def passed_on(file: IO[bytes], format: str, text: tuple[Note, ...]) -> bytes:
    """Return the file with `text` in place of its own, and without camera or location data."""
    if format == "gif":
        header = next(blocks := gif.blocks(file))
        kept = (block for block in blocks if block.startswith(_KEPT_BLOCKS))
        return _tagged(header + next(kept), text, kept)  # A loop count must stay second.
    turn = _orientation(file)
    data = _rewritten(file, _KEPT, text, _exif_chunk(turn))
    grew = len(data) > file.seek(0, io.SEEK_END)
    if grew and turn and [note.keyword for note in text] == [COPYRIGHT]:
        # A notice is a few bytes shorter in the EXIF that it came from than in a chunk of its own.
        return _rewritten(file, _KEPT, (), _exif_chunk(turn, text[0].value))
    return data


def untouched(
    file: IO[bytes], header: Header, picture: Picture, format: str, colors: int
) -> bytes | None:
    """Return a PNG's own pixel data, or a grey file, if the picture has no more than `colors`."""
    image, rgba = picture.image, picture.own_palette(colors)
    if not (rgba or (header.mode in ("1", "L") and image.getcolors(colors))):
        return None
    has_all_entries = not picture.indexed or palette_of(picture.indexed) == rgba
    if header.format == "PNG" == format.upper() and has_all_entries and not _orientation(file):
        return _rewritten(file, png.IMAGE_CHUNKS, picture.metadata.text)
    if header.mode == image.mode == "L":
        return encode_image(format, None, samples_of(image), picture.metadata)
    return None


def _rewritten(
    file: IO[bytes], kinds: Container[bytes], text: tuple[Note, ...], exif: bytes = b""
) -> bytes:
    chunks = (png.chunk(kind, data) for kind, data in png.read_chunks(file) if kind in kinds)
    return _tagged(png.SIGNATURE + next(chunks), text, chain([exif], chunks, [png.chunk(b"IEND")]))


def _tagged(header: bytes, text: tuple[Note, ...], rest: Iterable[bytes]) -> bytes:
    copy = io.BytesIO()  # Joining a list would hold the file twice.
    copy.write(_core.with_tags(header, Metadata(text=text)))
    copy.writelines(rest)
    return copy.getvalue()


def _exif_chunk(turn: int | None, notice: bytes = b"") -> bytes:
    """Return EXIF with no other tags and no padding, which Pillow would add."""
    if not turn:
        return b""
    tags, text = [struct.pack("<HHII", ExifTags.Base.Orientation, _SHORT, 1, turn)], notice + b"\0"
    if notice:
        value, text = (text, b"") if len(text) <= 4 else (_AFTER_TWO_TAGS, text)
        tags.append(struct.pack("<HHI4s", ExifTags.Base.Copyright, _ASCII, len(notice) + 1, value))
    directory = struct.pack("<IH", 8, len(tags)) + b"".join(tags) + bytes(4)
    return png.chunk(b"eXIf", b"II*\0" + directory + (text if notice else b""))


def _orientation(file: IO[bytes]) -> int | None:
    """Return the turn that viewers give a PNG's pixels, if there is one."""
    if all(kind != b"eXIf" for kind, _ in png.read_chunks(file, pixels=False)):
        return None  # That is much quicker than opening it.
    turn = exif_value(png.open_png(file, pixels=False), ExifTags.Base.Orientation)
    return next((known for known in range(2, 9) if known == turn), None)
