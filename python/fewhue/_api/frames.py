"""The frames of an animation and their durations, from whatever the caller gave."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from PIL import Image

from .._files.animation.framing import Framing
from .._files.animation.read import read_animation, shown_for
from .._files.animation.timing import chosen, clipped
from .._files.animation.video import read_ahead, read_video, video_format
from .._files.base.names import is_image_name, natural_key
from .._files.base.source import rewindable
from .._files.color.metadata import tags_of
from .._files.image.modes import samples_of
from .._files.image.opening import opened, read_header
from .._files.image.read import Picture
from .arguments import integer, number
from .images import Input, Reader, blaming, each_of, is_file, is_single

DEFAULT_DURATION = 40.0
_ZERO_PLAYS_AS = 100.0
_FASTEST_MS = 4  # 250 frames a second. If no frame is this long, seconds were meant.

Timed = Iterator[tuple[Input, float]]


class Frames:
    """Iterates over (frame, milliseconds). `loop` is the source's, or else for ever.

    For more than one pass, call `repeat` before the first. A pass may stop early.
    `stack` closes the files that are opened.
    """

    def __init__(
        self,
        stack: ExitStack,
        source: Any,
        reader: Reader,
        *,
        duration: Any = None,
        fps: Any = None,
        speed: Any = 1,
        clip: Any = None,
        crop: Any = None,
        size: tuple[Any, Any] = (None, None),
        threads: int | None = None,
    ) -> None:
        if fps is not None and (duration is not None or not 0 < number("fps", fps) < math.inf):
            raise ValueError("fps must be above 0, and cannot go with duration")
        if not 0 < number("speed", speed) < math.inf:
            raise ValueError(f"speed must be above 0, not {speed}")
        self._stack, self._reader, self._threads = stack, reader, threads
        self._duration, self._fps, self._speed = duration, fps, float(speed)
        self._clip, self._crop = _checked_clip(clip), _checked_crop(crop)
        self._width, self._height = (
            side if side is None else integer(name, side, 1, 65535)
            for name, side in zip(("width", "height"), size, strict=True)
        )
        self._replay: _Spool | None = None
        self.loop: int | None = 0
        self.is_animated_image = False
        if isinstance(source, list | tuple) and len(source) == 1 and is_file(source[0]):
            source = source[0]
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            files = (path for path in Path(source).iterdir() if is_image_name(path.name))
            source = sorted(files, key=natural_key)
        elif isinstance(source, str | os.PathLike) and not os.path.isfile(source):
            source = stack.enter_context(open(source, "rb"))  # noqa: SIM115 (a named pipe)
        if is_file(source) and not video_format(source):
            source = rewindable(source)
        self._source, self._is_video = source, video_format(source)
        if is_file(source):
            if not self._is_video:
                self.loop = read_animation(source, reader.max_pixels).loop
                self.is_animated_image = True
        elif is_single(source) and getattr(source, "ndim", 0) != 3:
            raise TypeError(
                "frames must be an iterable of images, an (N, H, W, C) array or an animation, "
                f"not {type(source).__name__}"
            )
        elif getattr(source, "ndim", 0) == 3 and source.shape[2] <= 4:
            raise ValueError(f"frames of shape {source.shape} is one image; pass a list of them")

    def repeat(self) -> None:
        """Allow more passes. What can be read only once will wait in a temporary file."""
        if not self._replay and (isinstance(self._duration, Iterator) or _runs_out(self._source)):
            file = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
            self._replay = _Spool(self._read(), file)

    def __iter__(self) -> Timed:
        return iter(self._replay or self._read())

    def size_to_beat(self, format: str) -> int | None:
        """After a pass, return the bytes of a file in this format that was scaled down."""
        if not self._framing.has_shrunk:
            return None
        with opened(self._source) as (image, file):
            return file.seek(0, os.SEEK_END) if file and image.format == format.upper() else None

    def _read(self) -> Timed:
        source, limit = self._source, self._reader.max_pixels
        rate = self._fps and self._fps / self._speed  # by the source's clock
        self._framing = Framing(self._crop, self._width, self._height, limit)
        if self._is_video:
            video, rate = read_video(source, self._framing, rate, self._clip, self._threads), None
            video = video if self._threads == 1 else read_ahead(video)
            timed = _lasting(self._duration, self._stack.enter_context(closing(video)))
        elif is_file(source):
            frames = read_animation(source, limit).frames
            timed = _lasting(self._duration, clipped(frames, self._clip))
        else:  # Still images have no clock but their durations.
            timed = clipped(_lasting(self._duration, self._each(source)), self._clip)
        if rate:
            timed = chosen(timed, rate, _kept)
        return ((self._framed(image), ms / self._speed) for image, ms in timed)

    def _each(self, images: Any) -> Iterator[tuple[Any, float]]:
        for index, item in enumerate(each_of(images)):
            with blaming(index):
                yield from self._expand(item)

    def _expand(self, item: Any) -> Iterable[tuple[Any, float]]:
        if isinstance(item, str | os.PathLike | bytes) and read_header(item).animated:
            return read_animation(item, self._reader.max_pixels).frames
        image = self._reader.decode(item, srgb=True, current_frame=True)
        if not isinstance(image, Picture):
            self._reader.borrow(image)  # Judge it while an error can still say which it is.
        own = tags_of(item).get("duration") if isinstance(item, Image.Image) else None
        if own is not None and getattr(item, "is_animated", False):
            own = shown_for(own)
        return [(image, own or (1000 / self._fps if self._fps else DEFAULT_DURATION))]

    def _framed(self, image: Any) -> Input:
        if isinstance(image, Picture):
            return self._reader.borrow(image._replace(image=self._framing(image.image)))
        frame = self._reader.borrow(image)
        if not (self._crop or self._width or self._height):
            return frame
        from .arrays import image_of

        return frame._replace(samples=samples_of(self._framing(image_of(frame.samples))))


def _checked_clip(clip: Any) -> tuple[float, float]:
    begin, end = (0, None) if clip is None else clip
    begin, end = number("clip", begin), math.inf if end is None else number("clip", end)
    if not 0 <= begin < end:
        raise ValueError("a clip must start at 0 seconds or later, and before its end")
    return begin, end


def _checked_crop(crop: Any) -> tuple[int, ...] | None:
    if crop is not None and (not isinstance(crop, Iterable) or len(crop := tuple(crop)) != 4):
        raise TypeError(f"crop must be (x, y, width, height), not {crop!r}")
    names = "crop's x", "crop's y", "crop's width", "crop's height"
    return crop and tuple(map(integer, names, crop, (0, 0, 1, 1)))


class _Spool:
    """Replays the frames that it has seen from a file of its own, and then reads on."""

    def __init__(self, timed: Timed, file: IO[bytes]) -> None:
        self._timed, self._file = timed, file
        self._seen: list[tuple[Input, float]] = []

    def __iter__(self) -> Timed:
        import numpy as np

        self._file.seek(0)
        for frame, milliseconds in self._seen:
            yield frame._replace(samples=np.load(self._file)), milliseconds
        for frame, milliseconds in self._timed:
            np.save(self._file, frame.samples)
            self._seen.append((frame._replace(samples=None), milliseconds))
            yield frame, milliseconds


def _runs_out(source: Any) -> bool:
    """Tell whether a source may give its frames only once."""
    if isinstance(source, list | tuple):
        return any(hasattr(item, "read") for item in source)
    if hasattr(source, "read"):
        return not source.seekable()
    return not (is_file(source) or hasattr(source, "shape"))


def _kept(image: Any) -> Any:
    """Return a frame that stays as it is when its source draws the next one."""
    if isinstance(image, Picture):
        return image._replace(image=image.image.copy())
    from .arrays import as_array

    return as_array(image).copy()


def _lasting(given: Any, frames: Iterable[tuple[Any, float]]) -> Iterator[tuple[Any, float]]:
    """Give the frames the caller's duration or durations, if there are any."""
    if not isinstance(given, Iterable) or isinstance(given, str):
        each = None if given is None else _milliseconds(given, _FASTEST_MS)
        yield from ((frame, each or own) for frame, own in frames)
        return
    durations, longest = iter(given), 0.0
    for count, (frame, _) in enumerate(frames):
        if (duration := next(durations, None)) is None:
            raise ValueError(f"duration has {count} values, but there are more frames")
        longest = max(longest, milliseconds := _milliseconds(duration, 1))
        yield frame, milliseconds
    if next(durations, None) is not None:
        raise ValueError("duration has more values than there are frames")
    _milliseconds(longest, _FASTEST_MS)


def _milliseconds(duration: Any, least: float) -> float:
    value = number("duration", duration)
    if not value >= 0:
        raise ValueError(f"duration must be 0 or more milliseconds, not {value}")
    if 0 < value < least:
        raise ValueError(f"duration {value:g} is over 250 fps: give milliseconds, not seconds")
    return value or _ZERO_PLAYS_AS
