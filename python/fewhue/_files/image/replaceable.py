"""The allow-list for replacing a file: what we wholly understand, and can write again.

Each format lists the parts that a result keeps, and those that only tell how the old pixels were
stored. A file with any other part is refused, since that part would be lost.
"""

import re
import struct
from collections.abc import Iterator
from typing import IO, Any

from PIL import TiffTags

from ..base.names import ANIMATION_FORMATS, IMAGE_FORMATS, extension_of
from ..base.source import WouldLoseError
from . import gif, png
from .depth import is_deep, is_deep_grey
from .opening import opened
from .padded_samples import has_padded_samples
from .passed_on import GIF_MARK, PNG_MARK
from .text import ASCII_TAGS, WINDOWS_TAGS

_PNG_CHUNKS = {*png.IMAGE_CHUNKS, *png.ANIMATION_CHUNKS, *png.TEXT_CHUNKS, b"eXIf", PNG_MARK}
_PNG_CHUNKS |= {b"bKGD", b"hIST", b"iDOT", b"sBIT", b"sPLT", b"tIME"}  # hints on the old pixels
_GIF_EXTENSIONS = (gif.CONTROL, gif.COMMENT, gif.XMP, *gif.PROFILES, *gif.LOOPS, GIF_MARK)
_GIF_GAMMA = b"!\xff\x0bImageMagick"  # No viewer applies it.
_SQUARE_GIF_PIXELS = (0, 49)
_WEBP_CHUNKS = {b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"EXIF", b"XMP "}
_BMP_SRGB = (b"BGRs", b" niW", bytes(4))
_BMP_V4_HEADER = 108

# Tags that may have any value.
_TIFF_TAGS = {
    *(256, 257, 259, 266, 273, 274, 277, 278, 279, 284, 297, 317, 320),  # layout
    *(322, 323, 324, 325, 347, 529, 530, 531, 532),  # tiles and JPEG compression
    *(282, 283, 296, 318, 319, 34675),  # resolution and colour
    *(*ASCII_TAGS, *WINDOWS_TAGS, 700),  # text and XMP
    *(271, 272, 34665, 34853),  # camera and location, which are dropped on purpose
}
_TIFF_VALUES = {
    254: {0, 2},  # the main image, not a thumbnail or a mask
    255: {1},  # the same in the older tag
    258: {1, 2, 4, 8},  # bits a sample
    262: {1, 2, 3, 6},  # grey with black at 0, RGB, palette or YCbCr
    280: {0},  # the least sample
    281: {255},  # the greatest sample
    338: {1, 2},  # a further band is alpha
    339: {1},  # unsigned integers
}
# ImageJ, OME and tifffile describe further slices and calibration in the description.
_TIFF_LAYOUT_TEXT = re.compile(r'ImageJ=|<\?xml|<OME|\{"shape":.*:', re.DOTALL)
# Directories and padding fit in this many bytes, and EXIF in the second figure. More would let
# unlisted pixels pass, and fewer would refuse sound files.
_TIFF_SPARE_BYTES, _EXIF_BYTES = 2048, 65536


class _Aside(str):
    """A part that is not of the picture, and which a new file may therefore lack."""


def check_replaceable(path: str, *, any_depth: bool) -> None:
    """Raise WouldLoseError, naming the cause, unless a result can stand in for all of this file."""
    format = (IMAGE_FORMATS | ANIMATION_FORMATS).get(extension_of(path))
    with opened(path) as (image, file):
        assert file is not None
        if format is None:
            raise WouldLoseError("it cannot hold a palette, so it cannot be replaced; use -o")
        if format.upper() != image.format:
            raise WouldLoseError(f"it is a {image.format} file under another name; use -o")
        if part := next(_unlisted(format, image, file, any_depth), None):
            raise WouldLoseError(f"replacing it would lose {part}; use -o")


def unheld_part(path: str, format: str, *, any_depth: bool) -> str | None:
    """Name what a result would lose of the picture."""
    with opened(path) as (image, file):
        assert file is not None
        parts = _unlisted(format, image, file, any_depth)
        return next((part for part in parts if not isinstance(part, _Aside)), None)


def _unlisted(format: str, image: Any, file: IO[bytes], any_depth: bool) -> Iterator[str]:
    yield from _UNLISTED[format](image, file)
    is_rounded = format == "png" and not any_depth and is_deep(image)
    # The values of grey are often measurements, which scaling would change.
    if is_rounded and (is_deep_grey(image) or image.is_animated or not has_padded_samples(file)):
        yield "the depth of its 16-bit samples"


def _png(image: Any, file: IO[bytes]) -> Iterator[str]:
    seen = set()
    for kind, data in png.read_chunks(file):
        seen.add(kind)
        if kind not in _PNG_CHUNKS:
            yield _Aside(f"its {kind.decode('ascii', 'replace')} chunk")
        elif kind == b"pHYs" and data[8:] != b"\1" and data[:4] not in (data[4:8], bytes(4)):
            yield "the shape of its pixels"  # A ratio of 0 is ffmpeg's "unknown".
        elif kind == b"IDAT" and b"acTL" in seen and b"fcTL" not in seen:
            yield "its default image, which is not one of its frames"
    yield from _after(file.tell(), file)


def _gif(image: Any, file: IO[bytes]) -> Iterator[str]:
    for block in gif.blocks(file):
        if block.startswith(gif.EXTENSION) and not block.startswith((*_GIF_EXTENSIONS, _GIF_GAMMA)):
            name = block[3:14].decode("ascii", "replace") if block[1] == 0xFF else hex(block[1])
            part = f"its extension {name!r}"
            yield part if block.startswith((gif.PLAIN_TEXT, gif.ICC_PROFILE)) else _Aside(part)
        elif block.startswith(gif.CONTROL) and block[3] & 2:
            yield "its waits for user input"
    yield from _after(file.tell(), file)
    file.seek(12)
    if file.read(1)[0] not in _SQUARE_GIF_PIXELS:
        yield "the shape of its pixels"


def _webp(image: Any, file: IO[bytes]) -> Iterator[str]:
    file.seek(4)
    end, position = 8 + int.from_bytes(file.read(4), "little"), 12
    while file.seek(position) < end:
        kind, length = struct.unpack("<4sI", file.read(8))
        if kind not in _WEBP_CHUNKS:
            yield "its animation" if kind == b"ANIM" else f"its {kind.decode('latin-1')} chunk"
        position += 8 + length + length % 2
    yield from _after(end, file)


def _bmp(image: Any, file: IO[bytes]) -> Iterator[str]:
    file.seek(0)
    start, header, bits, space = struct.unpack("<10xII10xH40x4s", file.read(74).ljust(74))
    if header >= _BMP_V4_HEADER and space not in _BMP_SRGB:
        yield "its colour profile"
    if image.mode == "1":
        yield "the depth of its 1-bit samples"
    bits = bits if header > 12 else 24  # The oldest header has another layout.
    end = start + (image.width * bits + 31) // 32 * 4 * image.height
    yield from _after(end + 2, file)  # Photoshop pads the file to a multiple of four.


def _tiff(image: Any, file: IO[bytes]) -> Iterator[str]:
    tags = image.tag_v2
    for tag, value in tags.items():
        values = set(value) if isinstance(value, tuple) else {value}
        if tag not in _TIFF_TAGS and not values <= _TIFF_VALUES.get(tag, set()):
            shown = f" = {value}" if tag in _TIFF_VALUES else ""
            yield f"its tag {tag} ({TiffTags.lookup(tag).name}{shown})"
    if image.n_frames > 1:
        yield f"all but the first of its {image.n_frames} pages"
    if tags.get(277, 1) != (3 if image.mode.startswith("RGB") else 1) + (338 in tags):
        yield "a band that is not marked as alpha"
    if image.mode != "P" and tags.get(258, (1,))[0] != 8:
        yield "the depth of its samples"
    if image.mode in ("L", "LA") and 34675 in tags:
        yield "its grey profile"
    if tags.get(296) == 1 and tags.get(282) != tags.get(283):
        yield "the shape of its pixels"
    if _TIFF_LAYOUT_TEXT.match(str(tags.get(270))):
        yield "the slices or calibration that its description defines"
    # Pillow passes over a tag that is repeated, empty or of an unknown type.
    file.seek(2)
    count_bytes = 8 if b"+" in file.read(2) else 2
    file.seek(tags.offset)
    entries = int.from_bytes(file.read(count_bytes), "little" if tags.prefix == b"II" else "big")
    if entries != len(tags):
        yield "a repeated or unreadable tag"
    listed = sum(tags.get(279) or tags.get(325, ())) + _TIFF_SPARE_BYTES
    listed += sum(len(v) * 8 for v in tags.values() if isinstance(v, tuple))
    listed += sum(len(v) for v in tags.values() if isinstance(v, str | bytes))
    yield from _after(listed + _EXIF_BYTES * (34665 in tags), file)


def _after(end: int, file: IO[bytes]) -> Iterator[str]:
    file.seek(end)
    if any(piece.strip(b"\0") for piece in iter(lambda: file.read(1 << 16), b"")):  # not padding
        yield _Aside("data that is not part of its image")


_UNLISTED = {"png": _png, "gif": _gif, "webp": _webp, "bmp": _bmp, "tiff": _tiff}
