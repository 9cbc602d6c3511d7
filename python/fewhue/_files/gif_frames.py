"""Splitting a GIF file into its stored frames. Pillow decompresses them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import Image

from .canvas import Disposal, Patch
from .source import check_size, read_exactly

# Browsers show a frame for a tenth of a second when its delay is 0 or 10 ms.
UNSTATED_DURATION = 100.0

_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore"}
_GRAPHIC_CONTROL = b"\xf9"
_NO_CONTROL = bytes(4)
_SCREEN_DESCRIPTOR_END = 13


@dataclass(frozen=True)
class StoredFrame:
    """A frame as it lies in the file."""

    box: tuple[int, int, int, int]  # left, top, width, height
    interlaced: bool
    color_table: bytes
    control: bytes
    code_size: int
    data: bytes


class GifFile:
    """The frames of an open GIF file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def stored_frames(self) -> Iterator[StoredFrame]:
        """Yield each frame undecoded. A file that ends before its trailer is an error."""
        file = self._file
        file.seek(0)
        global_table = self._color_table(read_exactly(file, _SCREEN_DESCRIPTOR_END)[10])
        control = _NO_CONTROL
        while (introducer := read_exactly(file, 1)) != b";":
            if introducer == b"!":
                label, blocks = read_exactly(file, 1), self._sub_blocks()
                if label == _GRAPHIC_CONTROL:
                    control = blocks[1:5]
            elif introducer == b",":
                left, top, width, height, flags = struct.unpack("<4HB", read_exactly(file, 9))
                table = self._color_table(flags) or global_table
                code_size, data = read_exactly(file, 1)[0], self._sub_blocks()
                position = file.tell()
                box = (left, top, width, height)
                yield StoredFrame(box, bool(flags & 0x40), table, control, code_size, data)
                file.seek(position)
                control = _NO_CONTROL

    def extensions(self) -> Iterator[bytes]:
        """Yield each extension block whole, and stop just after the trailer."""
        file = self._file
        file.seek(0)
        self._color_table(read_exactly(file, _SCREEN_DESCRIPTOR_END)[10])
        while (introducer := read_exactly(file, 1)) != b";":
            if introducer == b"!":
                yield introducer + read_exactly(file, 1) + self._sub_blocks()
            elif introducer == b",":
                self._color_table(read_exactly(file, 9)[8])
                read_exactly(file, 1)
                self._sub_blocks()

    def patches(self, max_pixels: int) -> Iterator[Patch]:
        """Yield each frame decoded."""
        for frame in self.stored_frames():
            left, top, width, height = frame.box
            flags, delay, clear_index = struct.unpack("<BHB", frame.control)
            colors = np.full((256, 4), (0, 0, 0, 255), np.uint8)
            table = np.frombuffer(frame.color_table, np.uint8).reshape(-1, 3)
            colors[: len(table), :3] = table
            if flags & 1:
                colors[clear_index] = 0
            indices = np.zeros((height, width), np.uint8)
            if indices.size:
                check_size((width, height), max_pixels)
                codec = ("gif", frame.code_size, frame.interlaced, -1)
                indices = np.asarray(Image.frombytes("P", (width, height), frame.data, *codec))
            yield Patch(
                colors.take(indices, axis=0),
                left,
                top,
                blend=bool(flags & 1),
                disposal=_DISPOSALS.get(flags >> 2 & 7, "keep"),
                duration=delay * 10.0 if delay > 1 else UNSTATED_DURATION,
            )

    def _color_table(self, flags: int) -> bytes:
        return read_exactly(self._file, 6 << (flags & 7)) if flags & 0x80 else b""

    def _sub_blocks(self) -> bytes:
        """Read a run of sub-blocks, keeping their length bytes and the terminator."""
        blocks = [read_exactly(self._file, 1)]
        while length := blocks[-1][-1]:
            blocks.append(read_exactly(self._file, length + 1))
        return b"".join(blocks)
