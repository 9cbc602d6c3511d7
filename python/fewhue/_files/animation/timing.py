"""Dropping frames to reach a rate, while keeping the running time."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_Frame = TypeVar("_Frame")
_ROUNDING = 1.0  # Containers round their times to this many milliseconds.


def chosen(
    timed: Iterable[tuple[Any, float]], fps: float | None, convert: Callable[[Any], _Frame]
) -> Iterator[tuple[_Frame, float]]:
    """Convert and yield the frames that are on screen at the ticks of `fps`, or all of them."""
    held: _Frame | None = None
    since = now = 0.0
    for frame, milliseconds in timed:
        shown = max(math.ceil((now - _ROUNDING) * fps / 1000), 0) * 1000 / fps if fps else now
        now += milliseconds
        if not fps or held is None or shown < now - _ROUNDING:
            if held is not None:
                yield held, round(shown - since, 6)
            held, since = convert(frame), shown
    if held is not None:
        yield held, round(now - since, 6)
