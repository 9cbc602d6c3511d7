"""Splitting a GIF file into its stored frames. Pillow decompresses them."""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image

_GRAPHIC_CONTROL = b"\xf9"
_NO_CONTROL = bytes(4)
_SCREEN_DESCRIPTOR_END = 13


class StoredFrame(NamedTuple):
    """A frame as it lies in the file."""

    corner: tuple[int, int]
    size: tuple[int, int]
    color_table: bytes
    control: bytes
    code_size: int
    interlaced: bool
    data: bytes

    def decoded(self) -> Image.Image:
        """Return its rectangle as RGBA."""
        image = Image.frombytes(
            "P", self.size, self.data, "gif", self.code_size, self.interlaced, -1
        )
        image.putpalette(self.color_table.ljust(768, b"\0"))
        image.info = {"transparency": self.control[3]} if self.control[0] & 1 else {}
        return image.convert("RGBA")


def stored_frames(file: IO[bytes]) -> Iterator[StoredFrame]:
    """Yield each frame undecoded. A file that ends before its trailer is an error."""
    return (block for block in _blocks(file) if isinstance(block, StoredFrame))


def extensions(file: IO[bytes]) -> Iterator[bytes]:
    """Yield each extension block whole, and stop just after the trailer."""
    return (block for block in _blocks(file) if isinstance(block, bytes))


def _blocks(file: IO[bytes]) -> Iterator[StoredFrame | bytes]:
    file.seek(0)
    global_table = _color_table(file, _read(file, _SCREEN_DESCRIPTOR_END)[10])
    control = _NO_CONTROL
    while (introducer := _read(file, 1)) != b";":
        if introducer == b"!":
            label, blocks = _read(file, 1), _sub_blocks(file)
            control = blocks[1:5] if label == _GRAPHIC_CONTROL else control
            yield introducer + label + blocks
        elif introducer == b",":
            left, top, width, height, flags = struct.unpack("<4HB", _read(file, 9))
            table = _color_table(file, flags) or global_table
            coded = _read(file, 1)[0], bool(flags & 0x40), _sub_blocks(file)
            position = file.tell()
            yield StoredFrame((left, top), (width, height), table, control, *coded)
            file.seek(position)
            control = _NO_CONTROL


def _color_table(file: IO[bytes], flags: int) -> bytes:
    return _read(file, 6 << (flags & 7)) if flags & 0x80 else b""


def _sub_blocks(file: IO[bytes]) -> bytes:
    """Read a run of sub-blocks, keeping their length bytes and the terminator."""
    blocks = [_read(file, 1)]
    while length := blocks[-1][-1]:
        blocks.append(_read(file, length + 1))
    return b"".join(blocks)


def _read(file: IO[bytes], count: int) -> bytes:
    if len(data := file.read(count)) < count:
        raise EOFError("the file ends too early")
    return data
