"""Reading an animation one frame at a time."""

import math
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from PIL import Image

from ..base.aliases import Source
from ..base.source import MAX_PIXELS, TooLargeError, check_size, pixel_limit, rewindable
from ..color.metadata import tags_of
from ..image.opening import has_animation, identify, opened
from ..image.read import Picture, decode, read_image
from .playing import patch_sizes, play

# The limit on frames x pixels is this many of the largest image: over 5 minutes of 1080p at 30 fps.
_LARGEST_IMAGES = 80


class Animation(NamedTuple):
    """Frames with their milliseconds, decoded as they are asked for.

    A frame may be drawn over by the next, so copy it to keep it.
    `loop` has GIF's meaning: 0 is for ever, None plays once, and N repeats N more times.
    """

    frames: Iterator[tuple[Picture, float]]
    loop: int | None


def shown_for(milliseconds: float) -> float:
    """Return how long browsers show a frame that has this delay in its file."""
    return float(milliseconds) if milliseconds > 10 else 100.0


def read_animation(source: Source, max_pixels: int = MAX_PIXELS, *, srgb: bool = True) -> Animation:
    """Open an animation. A still image gives one frame. Without `srgb`, colours stay as stored."""
    source = rewindable(source)
    with opened(source, max_pixels) as (image, file):
        if has_animation(image):
            _check_frames(image, file, max_pixels)
            return Animation(_frames(source, max_pixels, srgb), _loop(image))
    still = read_image(source, srgb=srgb, max_pixels=max_pixels)
    return Animation(iter([(still, shown_for(0))]), None)


def frames_of(source: Source, max_pixels: int) -> Iterator[Picture]:
    return (frame for frame, _ in read_animation(source, max_pixels).frames)


def _check_frames(image: Any, file: IO[bytes] | None, max_pixels: int) -> None:
    if file and image.format in ("GIF", "PNG"):
        sizes = patch_sizes(image, file)
        check_size(largest := max(image.size, *sizes, key=math.prod), max_pixels)
        check_length(len(sizes), largest, max_pixels)
    else:
        check_length(image.n_frames, image.size, max_pixels)


def check_length(count: int, largest: tuple[int, int], max_pixels: int) -> None:
    """Refuse an animation that is over the limit on frames x pixels."""
    limit = _LARGEST_IMAGES * max(max_pixels, MAX_PIXELS)
    if count * math.prod(largest) > limit:
        raise TooLargeError(
            f"{count:,} frames of {largest[0]}x{largest[1]} are over the limit of {limit:,} pixels "
            f"in all; it is {_LARGEST_IMAGES} times max_pixels (--max-pixels), which can be raised"
        )


def _loop(image: Image.Image) -> int | None:
    if image.format == "GIF":
        return image.info.get("loop")
    plays = int(tags_of(image).get("loop", 0))  # The other formats count plays, not repeats.
    return None if plays == 1 else max(plays - 1, 0)


def _frames(source: Source, max_pixels: int, srgb: bool) -> Iterator[tuple[Picture, float]]:
    with opened(source, max_pixels) as (image, file):
        if file and image.format in ("GIF", "PNG"):
            frames = play(image, file, srgb)
        else:
            fresh = identify(file) if file and image is source else image
            frames = _frames_from_pillow(fresh, file, srgb)
        for frame, delay in frames:
            with pixel_limit(None):  # The caller's code runs during a yield.
                yield frame, shown_for(delay)


def _frames_from_pillow(
    image: Any, file: IO[bytes] | None, srgb: bool
) -> Iterator[tuple[Picture, float]]:
    current = image.tell()
    try:
        for frame in range(image.n_frames):
            image.seek(frame)
            yield decode(image, file, srgb=srgb), tags_of(image).get("duration", 0)
    finally:
        image.seek(current)
