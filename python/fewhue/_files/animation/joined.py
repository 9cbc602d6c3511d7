"""Telling apart the image files that follow one another in a pipe.

Each `_..._end` follows a format's own structure past everything that could pass for another image.
"""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..image.gif import table_bytes

# After bytes that are no image, and in formats that we do not follow, the next image is where so
# many bytes of the header come again.
_HEADER_BYTES = 12
_PADDING = re.compile(rb"[\0\s]*")
_JPEG_MARKER = re.compile(rb"\xff[^\0\x01\xd0-\xd8\xff]")  # but those without a length, up to EOI
_GAP = rb"(?:\s|#[^\r\n]*[\r\n])+"
_PNM_HEADER = re.compile(rb"P(?:([14])|[2356f])%b(\d+)%b(\d+)(?(1)|%b(\S+))\s" % ((_GAP,) * 3))
_PNM_TEXT = re.compile(rb"[^P#]*(?:#[^\r\n]*[^P#]*)*")
_TIFF_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}  # by type; else 1 byte


def split_images(data: bytes) -> Iterator[bytes]:
    """Yield each file, with whatever trails it. A damaged one is left for its decoder to name."""
    start = 0
    with suppress(LookupError, OverflowError, ValueError, struct.error):  # no further image
        while True:
            following = _next_start(data, start)
            yield data[start:following]
            start = following
    yield data[start:]


def _next_start(data: bytes, start: int) -> int:
    for sign, end_of in _ENDS.items():
        if sign.match(data, start):
            end = max(end_of(data, start), start + 1)
            following = _end_of(_PADDING, data, end)
            if any(known.match(data, following) for known in _ENDS if known not in _VAGUE):
                return following
            return data.index(data[start : start + _HEADER_BYTES], end)
    raise ValueError("not a format that is piped")


def _end_of(pattern: re.Pattern[bytes], data: bytes, at: int) -> int:
    if not (match := pattern.search(data, at)):
        raise ValueError("the image is cut short")
    return match.end()


def _number(layout: str, data: bytes, at: int) -> int:
    return int(struct.unpack_from(layout, data, at)[0])


def _png_end(data: bytes, at: int) -> int:
    at, kind = at + 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        at += length + 12
    return at


def _jpeg_end(data: bytes, at: int) -> int:
    left = 1  # A photo's previews, gain maps and depth maps follow it as further JPEGs.
    while left:
        at = _end_of(_JPEG_MARKER, data, at)
        if data[at - 1] != 0xD9:
            left += _extras(data, at + 6) if data.startswith(b"MPF\0", at + 2) else 0
            at += _number(">H", data, at)
        elif left := left - 1:
            at = data.index(b"\xff\xd8\xff", at)
    return at


def _extras(data: bytes, start: int) -> int:
    """Count the further images in an MPF index, unless an editor has cut them off."""
    order = "<" if data.startswith(b"II", start) else ">"
    _, at, size = _tiff_fields(data, start, order, start + 4)[0].get(0xB002, (0, 0, 0))
    second = start + _number(order + "I", data, at + 24) if size > 16 else len(data)
    return size // 16 - 1 if data.startswith(b"\xff\xd8", second) else 0


def _gif_end(data: bytes, at: int) -> int:
    at += 13 + table_bytes(data[at + 10])
    while data[at] in b",!":
        at += 2 if data[at] == ord("!") else 11 + table_bytes(data[at + 9])
        while data[at]:
            at += data[at] + 1
        at += 1
    return at + (data[at] == ord(";"))


def _pnm_end(data: bytes, at: int) -> int:
    if not (header := _PNM_HEADER.match(data, at)):
        raise ValueError("the header is damaged")
    kind, width, height = chr(data[at + 1]), int(header[2]), int(header[3])
    if kind in "123":
        return _end_of(_PNM_TEXT, data, header.end())
    if kind == "4":
        return header.end() + (width + 7) // 8 * height
    depth = 4 if kind == "f" else 1 + (int(header[4]) > 255)
    return header.end() + width * height * depth * (3 if kind == "6" else 1)


def _tga_end(data: bytes, at: int) -> int:
    name, kind, entries, entry_bits, *size, bits = struct.unpack_from("<BxB2xHB4xHHB", data, at)
    at += 18 + name + entries * ((entry_bits + 7) // 8)
    left, depth = size[0] * size[1], (bits + 7) // 8
    while kind & 8 and left > 0:  # runs
        count = (data[at] & 0x7F) + 1
        at, left = at + 1 + depth * (1 if data[at] & 0x80 else count), left - count
    return int(at + max(left, 0) * depth)


def _tiff_end(data: bytes, start: int) -> int:
    order = "<" if data.startswith(b"II", start) else ">"

    def values(tag: int) -> tuple[int, ...]:
        kind, at, size = fields.get(tag, (4, 0, 0))
        layout = f"{size // 2}H" if kind == 3 else f"{size // 4}I"
        return struct.unpack_from(order + layout, data, at)

    end, links, seen = start, [start + 4], set()
    while links:
        if (link := links.pop()) in seen or not _number(order + "I", data, link):
            continue
        seen.add(link)
        fields, last = _tiff_fields(data, start, order, link)
        links += [last, *(fields[tag][1] for tag in (34665, 34853, 40965) if tag in fields)]  # EXIF
        strips = zip(values(273) + values(324), values(279) + values(325), strict=False)  # or tiles
        end = max(end, last + 4, *(at + size for _, at, size in fields.values()))
        end = max([end, *(start + at + size for at, size in strips)])
    return end


def _tiff_fields(
    data: bytes, start: int, order: str, link: int
) -> tuple[dict[int, tuple[int, int, int]], int]:
    """Return the type, place and size of each tag in a directory, and the place of its own link."""
    first = start + _number(order + "I", data, link) + 2
    last = first + 12 * _number(order + "H", data, first - 2)
    fields = {}
    for at in range(first, last, 12):
        tag, kind, count, offset = struct.unpack_from(order + "HHII", data, at)
        size = count * _TIFF_SIZES.get(kind, 1)
        fields[tag] = kind, start + offset if size > 4 else at + 8, size
    return fields, last


_TGA = re.compile(rb"(?s).(\0[\x02\x03\x0a\x0b]|\x01[\x01\x09])")  # It has no signature.
_NOT_FOLLOWED = re.compile(  # AVIF, JPEG 2000, SGI, PCX, Sun raster and DDS
    rb"(?s)....(ftypavi|jP  )|\xffO\xffQ|\x01\xda[\0\x01]|\n[\0-\5]\x01|Y\xa6j\x95|DDS "
)
_VAGUE = (_TGA, _NOT_FOLLOWED)  # Other data could start as these do.
_ENDS: dict[re.Pattern[bytes], Callable[[bytes, int], int]] = {
    re.compile(rb"\x89PNG"): _png_end,
    re.compile(rb"\xff\xd8\xff"): _jpeg_end,
    re.compile(rb"GIF8[79]a"): _gif_end,
    re.compile(rb"P[1-6f][\s#]"): _pnm_end,
    re.compile(rb"II\*\0|MM\0\*"): _tiff_end,
    re.compile(rb"(?s)RIFF....WEBP"): lambda data, at: at + 8 + _number("<I", data, at + 4),
    re.compile(rb"(?s)BM.{12}.\0\0\0"): lambda data, at: at + _number("<I", data, at + 2),
    re.compile(rb"qoif"): lambda data, at: data.index(bytes(7) + b"\x01", at + 14) + 8,
    _TGA: _tga_end,
    _NOT_FOLLOWED: lambda data, at: at,
}
