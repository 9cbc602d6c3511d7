"""Telling whether the 16-bit samples of a PNG are only 8-bit ones, made wider."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import IO

from . import png

_CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}  # by colour type
# The first column and row of each pass of interlacing, and its steps across and down.
_PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
_PASSES += [(0, 1, 1, 2)]


def has_padded_samples(file: IO[bytes]) -> bool:
    """Tell whether every low byte repeats its high byte, or every one is zero.

    PNG filters the high and the low bytes apart and alike, so the stored rows show either.
    """
    repeats = zeros = True
    for row in _filtered_rows(file):
        high, low = row[1::2], row[2::2]
        repeats, zeros = repeats and low == high, zeros and not low.strip(b"\0")
        if not (repeats or zeros):
            return False
    return True


def _filtered_rows(file: IO[bytes]) -> Iterator[bytes]:
    chunks, inflater = png.read_chunks(file), zlib.decompressobj()
    width, height, color_type, interlaced = struct.unpack(">IIxBxxB", next(chunks)[1])
    packed = io.BytesIO(b"".join(data for kind, data in chunks if kind == b"IDAT"))
    for left, top, across, down in _PASSES if interlaced else [(0, 0, 1, 1)]:
        length = 1 + 2 * _CHANNELS[color_type] * len(range(left, width, across))
        for _ in range(top, height, down) if left < width else ():
            row = b""
            while len(row) < length:
                if inflater.eof or not (piece := inflater.unconsumed_tail or packed.read(1 << 14)):
                    raise EOFError("the pixels end too early")
                row += inflater.decompress(piece, length - len(row))
            yield row
