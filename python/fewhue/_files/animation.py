"""Reading an animation one frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

from .aliases import Source, Uint8Array
from .apng_frames import apng_patches
from .canvas import play
from .frame_count import has_animation
from .gif_frames import UNSTATED_DURATION, GifFile
from .read import decode, read_image
from .source import (
    MAX_PIXELS,
    check_max_pixels,
    check_size,
    opened,
    rewindable,
)


@dataclass(frozen=True, eq=False)
class Animation:
    """Whole sRGB frames with their durations in milliseconds, decoded as they are asked for.

    `loop` has GIF's meaning: 0 is for ever, None plays once, and N repeats N more times.
    """

    frames: Iterator[tuple[Uint8Array, float]]
    loop: int | None


def is_animated(source: Source) -> bool:
    """Tell whether a path, binary file or Pillow image holds an animation."""
    with opened(source) as (image, file):
        return has_animation(image, file)


def read_animation(source: Source, *, max_pixels: int = MAX_PIXELS) -> Animation:
    """Open an animation. A still image gives one frame."""
    check_max_pixels(max_pixels)
    source = rewindable(source)
    with opened(source) as (image, file):
        check_size(image.size, max_pixels)
        if has_animation(image, file):
            return Animation(_frames(source, max_pixels), _loop(image))
    pixels = read_image(source, srgb=True, max_pixels=max_pixels).pixels
    return Animation(iter([(pixels, UNSTATED_DURATION)]), None)


def _loop(image: Image.Image) -> int | None:
    if image.format == "GIF":
        return image.info.get("loop")
    plays = int(image.info.get("loop", 0))  # The other formats count plays, not repeats.
    return None if plays == 1 else max(plays - 1, 0)


def _frames(source: Source, max_pixels: int) -> Iterator[tuple[Uint8Array, float]]:
    with opened(source) as (image, file):
        if file is not None and image.format == "GIF":
            yield from play(image.size, GifFile(file).patches(max_pixels))
        elif file is not None and image.format == "PNG":
            yield from play(image.size, apng_patches(file, max_pixels))
        else:
            yield from _frames_from_pillow(image, max_pixels)


def _frames_from_pillow(image: Image.Image, max_pixels: int) -> Iterator[tuple[Uint8Array, float]]:
    current = image.tell()
    try:
        for frame in range(getattr(image, "n_frames", 1)):
            image.seek(frame)
            pixels = decode(image, None, srgb=True, max_pixels=max_pixels).pixels
            yield pixels, float(image.info.get("duration") or UNSTATED_DURATION)
    finally:
        image.seek(current)
