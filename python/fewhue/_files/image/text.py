"""The text in an image file: reading it without camera and location data, and writing it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

from PIL import ExifTags, Image

from ..base.aliases import Source
from ..base.source import WouldLoseError
from ..color.metadata import Note
from . import gif, png
from .opening import opened
from .private import is_private, parse_xmp, public_xmp

COPYRIGHT, EXIF, XMP = "Copyright", "Raw profile type exif", "XML:com.adobe.xmp"  # PNG keywords
# The text tags of TIFF and EXIF, by their PNG keywords. Those from Windows are in UTF-16.
ASCII_TAGS = {
    269: "Document",
    270: "Description",
    285: "Page",
    305: "Software",
    306: "Modification Time",
    315: "Author",
    316: "Host",
    33432: COPYRIGHT,
}
WINDOWS_TAGS = {
    40091: "Title",
    40092: "Comment",
    40093: "Artist",
    40094: "Keywords",
    40095: "Subject",
}

_NOTICE = rb"(?i)copyright|\(c\)|(^|[\s\xc2])\xa9"
# tifffile's record of the array's shape, which a palette image would contradict.
_ARRAY_SHAPE = rb'\{"shape": \[\d+, \d+(, [1-4])?\]\}'


def text_for_output(source: Source, *, replaced: bool = False) -> tuple[Note, ...]:
    """A replaced file keeps its text, and a new one gets the copyright notice alone."""
    with opened(source) as (image, file):
        return (_all_text if replaced else copyright_notice)(image, file)


def _all_text(image: Image.Image, file: IO[bytes] | None) -> tuple[Note, ...]:
    """Return the text that a replaced file keeps, or refuse if some of it cannot be understood."""
    notes: dict[Note, None] = {}
    for record in _records(image, file):
        try:
            notes.update(dict.fromkeys(_public_notes(record)))
        except Exception as error:  # Three parsers, of which EXIF's has no error type.
            raise WouldLoseError(
                f'replacing it would lose its text "{record.keyword}", which is not understood; '
                "use -o or --strip"
            ) from error
    return tuple(notes)


def copyright_notice(image: Image.Image, file: IO[bytes] | None) -> tuple[Note, ...]:
    """Return the text that a new file gets. Damaged text does not make a picture unreadable."""
    notes: list[Note] = []
    for record in _records(image, file):
        with suppress(Exception):
            notes += _public_notes(record)
    notices = [note for note in notes if note.keyword.lower() == COPYRIGHT.lower() and note.value]
    if image.format == "GIF":  # Its comments have no keywords.
        comments = (note.value for note in notes if note.keyword != XMP)
        notices += [Note(COPYRIGHT, text) for text in comments if re.search(_NOTICE, text)]
    for note in notes:
        if note.keyword == XMP and not notices:
            rights = parse_xmp(note.value).iterfind(".//{*}rights")
            texts = [text.strip() for element in rights for text in element.itertext()]
            notices = [Note(COPYRIGHT, text.encode()) for text in texts if text]
    return tuple({note.value: note for note in notices}.values())


def _records(image: Image.Image, file: IO[bytes] | None) -> Iterator[Note]:
    """Yield whatever may hold text, still packed."""
    if file and image.format == "PNG":
        for kind, data in png.read_chunks(file, pixels=False):
            if kind in png.TEXT_CHUNKS:
                yield Note(png.keyword_of(data), b"", png.chunk(kind, data))
            elif kind == b"eXIf":
                yield Note(EXIF, data)
    elif file and image.format == "GIF":
        for block in gif.blocks(file):
            if block.startswith(gif.COMMENT):
                yield Note("Comment", gif.comment_in(block))
            elif block.startswith(gif.XMP):
                yield Note(XMP, block[len(gif.XMP) :].partition(b"\x01\xff")[0])
            elif block.startswith(gif.PROFILES):
                yield Note(f"Raw profile type {block[6:10].decode().lower()}", block)
    else:
        tags = getattr(image, "tag_v2", {})
        if tags:
            with suppress(Exception):  # The tags were understood when the file was opened.
                yield from _exif_notes(image.getexif())
        found = {
            COPYRIGHT: image.info.get(COPYRIGHT),
            EXIF: image.info.get("exif"),
            XMP: tags.get(ExifTags.Base.XMLPacket) or image.info.get("xmp"),
        }
        for keyword, value in found.items():
            if value and isinstance(value, str | bytes):
                yield Note(keyword, value if isinstance(value, bytes) else value.encode())


def _public_notes(record: Note) -> Iterator[Note]:
    keyword, value, stored = record
    profile = keyword.lower().partition("raw profile type ")[2]
    if stored and (profile or keyword.lower() in (XMP.lower(), COPYRIGHT.lower())):
        value = png.unpacked(stored[4:8], stored[8:-4])
        value = value if stored[4:8] == b"iTXt" else value.decode("latin-1").encode()
        if profile:  # a name, a length and then hexadecimal
            value = bytes.fromhex(value.split(maxsplit=2)[2].decode())
    if profile in ("exif", "app1"):
        exif = Image.Exif()
        exif.load(value)
        yield from _exif_notes(exif)
    elif profile == "xmp" or keyword.lower() == XMP.lower():
        if packet := public_xmp(value):
            yield Note(XMP, packet)
    elif profile:
        raise ValueError(profile)
    elif not is_private(keyword):
        yield Note(keyword, value, stored)


def _exif_notes(exif: Image.Exif) -> Iterator[Note]:
    for tag, keyword in (ASCII_TAGS | WINDOWS_TAGS).items():
        value = exif.get(tag, b"")
        value = value.encode("latin-1") if isinstance(value, str) else bytes(value)
        if tag in WINDOWS_TAGS:
            value = value.decode("utf-16-le", "replace").encode()
        value = value.strip(b"\0").replace(b"\0", b"\n")
        names_camera = keyword == "Host" and ExifTags.Base.Make in exif  # as phones use it
        if value.strip() and not names_camera and not re.fullmatch(_ARRAY_SHAPE, value):
            yield Note(keyword, value)
    comment = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment)
    if isinstance(comment, bytes) and (text := comment[8:]).strip(b"\0 "):
        if comment.startswith(b"UNICODE"):
            text = text.decode("utf-16-le" if exif.endian == "<" else "utf-16-be").encode()
        yield Note("Comment", text.strip(b"\0"))


def text_tags(notes: Sequence[Note]) -> dict[int, bytes]:
    """Return text as TIFF or EXIF tags."""
    tags = {}
    for tag, keyword in (ASCII_TAGS | WINDOWS_TAGS | {ExifTags.Base.XMLPacket: XMP}).items():
        if text := b"\n".join(n.value for n in notes if n.keyword.lower() == keyword.lower()):
            wide = (text.decode(errors="replace") + "\0").encode("utf-16-le")
            tags[tag] = wide if tag in WINDOWS_TAGS else text
    return tags
