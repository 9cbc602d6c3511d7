"""The blocks of a GIF file, and its stored frames. Pillow decompresses them."""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image

# How blocks start.
FRAME, EXTENSION = b",", b"!"
CONTROL, COMMENT, XMP = b"!\xf9", b"!\xfe", b"!\xff\x0bXMP DataXMP"
PLAIN_TEXT, ICC_PROFILE = b"!\x01", b"!\xff\x0bICCRGBG1012"
LOOPS = (b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bANIMEXTS1.0")
PROFILES = (b"!\xff\x0bMGKIPTC", b"!\xff\x0bMGK8BIM")  # IPTC records, as ImageMagick stores them
_SCREEN_END, _FRAME_END = 13, 10  # of the fields before a colour table


class StoredFrame(NamedTuple):
    block: bytes
    control: bytes  # the flags, the delay and the clear index
    global_table: bytes

    @property
    def corner(self) -> tuple[int, int]:
        return struct.unpack_from("<xHH", self.block)

    @property
    def size(self) -> tuple[int, int]:
        return struct.unpack_from("<5xHH", self.block)

    def decoded(self) -> Image.Image:
        """Return its rectangle as RGBA."""
        flags = self.block[_FRAME_END - 1]
        start = _FRAME_END + table_bytes(flags)
        coding = self.block[start], bool(flags & 0x40), -1
        image = Image.frombytes("P", self.size, self.block[start + 1 :], "gif", *coding)
        image.putpalette((self.block[_FRAME_END:start] or self.global_table).ljust(768, b"\0"))
        image.info = {"transparency": self.control[3]} if self.control[0] & 1 else {}
        return image.convert("RGBA")


def stored_frames(file: IO[bytes]) -> Iterator[StoredFrame]:
    """Yield each frame undecoded. Others may read the file meanwhile."""
    parts, control = blocks(file), bytes(4)
    global_table = next(parts)[_SCREEN_END:]
    for block in parts:
        if block.startswith(CONTROL):
            control = block[3:7]
        elif block.startswith(FRAME):
            position = file.tell()
            yield StoredFrame(block, control, global_table)
            file.seek(position)
            control = bytes(4)


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the header, each block and the trailer, without zeros between them.

    Some encoders leave the trailer out, so it is supplied unless the file ends in mid-frame.
    """
    file.seek(0)
    block = _read(file, _SCREEN_END)
    yield block + _read(file, table_bytes(block[10]))
    may_end = False
    while block != b";":
        block = (file.read(1) or b";") if may_end else _read(file, 1)
        if block == FRAME:
            block += _read(file, _FRAME_END - 1)
            block += _read(file, table_bytes(block[-1]) + 1) + _sub_blocks(file)
        elif block == EXTENSION:
            block += _read(file, 1) + _sub_blocks(file)
        if block != b"\0":
            may_end = block.startswith(FRAME) or (may_end and not block.startswith(CONTROL))
            yield block


def comment_in(block: bytes) -> bytes:
    parts, start = [], len(COMMENT)
    while length := block[start]:
        parts.append(block[start + 1 : start + 1 + length])
        start += 1 + length
    return b"".join(parts)


def table_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _sub_blocks(file: IO[bytes]) -> bytes:
    """Read a run of sub-blocks, keeping their length bytes and the terminator."""
    parts = [_read(file, 1)]
    while length := parts[-1][-1]:
        parts.append(_read(file, length + 1))
    return b"".join(parts)


def _read(file: IO[bytes], count: int) -> bytes:
    if len(data := file.read(count)) < count:
        raise EOFError("the file ends too early")
    return data
