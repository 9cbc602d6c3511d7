"""A writer of animated indexed PNG files."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import IO, TypeVar

from ..base.aliases import Uint8Array
from ..image.png import chunk, compress_scanlines, header, palette_chunks

# Some decoders misread animations with fewer bits.
_DEPTH = 8
_LARGEST_FIELD = 65535
_KEEP, _REPLACE = 0, 0
_SHORTEST_MS = 11  # Browsers show a shorter frame for 100 ms.
T = TypeVar("T")


def paced(frames: Iterable[tuple[T, float]], copy: Callable[[T], T]) -> Iterator[tuple[T, float]]:
    """Give the time of frames too short for browsers to the next. The first and last stay."""
    due, skipped, number = 0.0, None, -1
    for number, (frame, milliseconds) in enumerate(frames):
        if (due := due + milliseconds) >= _SHORTEST_MS or number == 0:
            yield frame, max(due, _SHORTEST_MS)
            due, skipped = min(due - _SHORTEST_MS, 0), None
        else:
            skipped = copy(frame)  # It may be the last, and its source may reuse the memory.
    if number < 0:
        raise ValueError("there are no frames")
    if skipped is not None:
        yield skipped, _SHORTEST_MS


@dataclass(frozen=True)
class ApngFrame:
    """A compressed rectangle that replaces the same part of the frame before."""

    box: tuple[int, int, int, int]  # width, height, x, y
    seconds: Fraction
    data: bytes

    @classmethod
    def compress(cls, x: int, y: int, indices: Uint8Array, milliseconds: float) -> "ApngFrame":
        if not 0 <= milliseconds <= 1000 * _LARGEST_FIELD:
            raise ValueError(f"duration must be from 0 to 65535000 ms, not {milliseconds}")
        seconds = Fraction(milliseconds) / 1000
        seconds = seconds.limit_denominator(int(_LARGEST_FIELD / max(milliseconds / 1000, 1)))
        height, width = indices.shape
        return cls((width, height, x, y), seconds, compress_scanlines(indices, _DEPTH))


def write_apng(
    file: IO[bytes], palette: Uint8Array, frames: Sequence[ApngFrame], loop: int | None
) -> None:
    """Write frames, of which the first is whole. `loop` counts repeats, as in a GIF."""
    plays = 1 if loop is None else 0 if loop == 0 else loop + 1
    file.write(header(*frames[0].box[:2], _DEPTH))
    file.write(chunk(b"acTL", struct.pack(">II", len(frames), plays)) + palette_chunks(palette))
    for number, frame in enumerate(frames):
        delay = frame.seconds.as_integer_ratio()
        control = struct.pack(
            ">5I2H2B", max(2 * number - 1, 0), *frame.box, *delay, _KEEP, _REPLACE
        )
        file.write(chunk(b"fcTL", control))
        if number == 0:
            file.write(chunk(b"IDAT", frame.data))
        else:
            file.write(chunk(b"fdAT", struct.pack(">I", 2 * number) + frame.data))
    file.write(chunk(b"IEND", b""))
