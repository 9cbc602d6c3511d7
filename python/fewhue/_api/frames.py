"""The frames of an animation and their durations, from whatever the caller gave."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from .._files.animation.read import read_animation, shown_for
from .._files.animation.video import is_video, read_video
from .._files.base.names import is_image_name, natural_key
from .._files.color.metadata import tags_of
from .._files.image.header import is_animated
from .._files.image.read import read_image
from .arguments import integer, number
from .images import each_of, is_file, is_single

DEFAULT_DURATION = 40.0
_ZERO_PLAYS_AS = 100.0
_FASTEST_MS = 4  # 250 frames a second. If no frame is this long, seconds were meant.


class Frames:
    """Iterates over (image, milliseconds). `loop` is the source's, or else for ever.

    For another pass over a path, bytes or a list, make another from the same arguments.
    """

    def __init__(
        self,
        source: Any,
        duration: Any,
        max_pixels: int,
        fps: Any = None,
        width: Any = None,
        clip: Any = None,
    ) -> None:
        self.loop: int | None = 0
        self._max_pixels = max_pixels
        self._duration = duration
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            source = _image_files(Path(source))
        if isinstance(source, list | tuple) and len(source) == 1 and is_file(source[0]):
            source = source[0]
        if fps is not None and (duration is not None or not 0 < number("fps", fps) < math.inf):
            raise ValueError("fps must be above 0, and cannot go with duration")
        if is_video(source):
            width = None if width is None else integer("width", width, 1, 65535)
            begin, end = clip or (0, None)
            span = number("clip", begin), math.inf if end is None else number("clip", end)
            if not 0 <= span[0] < span[1]:
                raise ValueError("a clip must start at 0 seconds or later, and before its end")
            self._frames: Iterator[tuple[Any, float]]
            self._frames = read_video(source, fps, width, span, max_pixels)
            return
        if width is not None or clip is not None:
            raise ValueError("width and clip (--width, --from, --to) are for videos only")
        self._duration = 1000 / fps if fps else duration
        if is_file(source):
            animation = read_animation(source, max_pixels=max_pixels)
            self._frames = animation.frames
            self.loop = animation.loop
        elif is_single(source) and getattr(source, "ndim", 0) != 3:
            raise TypeError(
                "frames must be an iterable of images, an (N, H, W, C) array or an animation, "
                f"not {type(source).__name__}"
            )
        elif getattr(source, "ndim", 0) == 3 and source.shape[2] <= 4:
            raise ValueError(f"frames of shape {source.shape} is one image; pass a list of them")
        else:
            self._frames = itertools.chain.from_iterable(map(self._expand, each_of(source)))

    def __iter__(self) -> Iterator[tuple[Any, float]]:
        if self._duration is None:
            return self._frames
        if not isinstance(self._duration, Iterable) or isinstance(self._duration, str):
            each = _milliseconds(self._duration, _FASTEST_MS)
            return ((image, each) for image, _ in self._frames)
        return self._with_durations(iter(self._duration))

    def _with_durations(self, durations: Iterator[Any]) -> Iterator[tuple[Any, float]]:
        longest = 0.0
        for count, (image, _) in enumerate(self._frames):
            if (duration := next(durations, None)) is None:
                raise ValueError(f"duration has {count} values, but there are more frames")
            longest = max(longest, milliseconds := _milliseconds(duration, 1))
            yield image, milliseconds
        if next(durations, None) is not None:
            raise ValueError("duration has more values than there are frames")
        _milliseconds(longest, _FASTEST_MS)

    def _expand(self, item: Any) -> Iterable[tuple[Any, float]]:
        if isinstance(item, str | os.PathLike | bytes) and is_animated(item):
            return read_animation(item, max_pixels=self._max_pixels).frames
        if not is_file(item):
            return [(item, DEFAULT_DURATION)]
        picture = read_image(item, srgb=True, max_pixels=self._max_pixels, current_frame=True)
        own = tags_of(item).get("duration") if isinstance(item, Image.Image) else None
        if own is not None and getattr(item, "is_animated", False):
            own = shown_for(own)
        return [(picture, own or DEFAULT_DURATION)]


def _milliseconds(duration: Any, least: float) -> float:
    value = number("duration", duration)
    if not value >= 0:
        raise ValueError(f"duration must be 0 or more milliseconds, not {value}")
    if 0 < value < least:
        raise ValueError(f"duration {value:g} is over 250 fps: give milliseconds, not seconds")
    return value or _ZERO_PLAYS_AS


def _image_files(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if is_image_name(path.name))
    return sorted(files, key=natural_key)
