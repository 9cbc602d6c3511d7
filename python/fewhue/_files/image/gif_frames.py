"""Splitting a GIF file into its stored frames. Pillow decompresses them."""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image

from .canvas import Disposal, Patch

# Some encoders write 4 for "restore", and browsers honour it.
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}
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


def gif_patches(file: IO[bytes]) -> Iterator[Patch]:
    """Yield each frame decoded."""
    for corner, size, table, control, code_size, interlaced, data in stored_frames(file):
        flags, delay, clear_index = struct.unpack("<BHB", control)
        image = Image.frombytes("P", size, data, "gif", code_size, interlaced, -1)
        image.putpalette(table.ljust(768, b"\0"))
        image.info = {"transparency": clear_index} if flags & 1 else {}
        disposal = _DISPOSALS.get(flags >> 2 & 7, "keep")
        yield Patch(image.convert("RGBA"), corner, bool(flags & 1), disposal, delay * 10)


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
