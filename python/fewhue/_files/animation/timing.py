"""Taking a part of an animation, and dropping frames to reach a rate."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_Frame = TypeVar("_Frame")
_ROUNDING = 1.0  # Containers round their times to this many milliseconds.
_SLIVER = 1e-4  # Seconds of a frame that only rounding leaves inside a clip.


def time_inside(clip: tuple[float, float], since: float, seconds: float) -> float:
    """Return the milliseconds of a frame that lie within a clip."""
    inside = min(since + seconds, clip[1]) - max(since, clip[0])
    return round(1000 * inside, 6) if inside > _SLIVER else 0


def clipped(
    timed: Iterable[tuple[_Frame, float]], clip: tuple[float, float]
) -> Iterator[tuple[_Frame, float]]:
    """Yield what is shown between two times, in seconds, and read no further."""
    now, is_empty = 0.0, True
    for frame, milliseconds in timed:
        if inside := time_inside(clip, now, milliseconds / 1000):
            is_empty = False
            yield frame, inside
        if (now := now + milliseconds / 1000) >= clip[1]:
            break
    if is_empty and now:
        raise ValueError(f"the clip starts at {clip[0]:g} seconds, but the frames end at {now:g}")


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
