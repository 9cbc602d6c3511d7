"""The frames of an animation and their durations, from whatever the caller gave."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from PIL import Image

from .._files.animation.read import read_animation, shown_for
from .._files.animation.timing import chosen
from .._files.animation.video import Wanted, read_video, video_format
from .._files.base.names import is_image_name, natural_key
from .._files.base.source import check_size, decoding, rewindable
from .._files.color.metadata import tags_of
from .._files.image.modes import samples_of
from .._files.image.opening import read_header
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
        duration: Any,
        fps: Any,
        width: Any,
        clip: Any,
        reader: Reader,
        threads: int | None = None,
    ) -> None:
        if fps is not None and (duration is not None or not 0 < number("fps", fps) < math.inf):
            raise ValueError("fps must be above 0, and cannot go with duration")
        self._stack, self._duration, self._fps, self._reader = stack, duration, fps, reader
        self._width = None if width is None else integer("width", width, 1, 65535)
        self._threads = threads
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
        if self._is_video:
            begin, end = (0, None) if clip is None else clip
            self._clip = number("clip", begin), math.inf if end is None else number("clip", end)
            if not 0 <= self._clip[0] < self._clip[1]:
                raise ValueError("a clip must start at 0 seconds or later, and before its end")
        elif clip is not None:
            raise ValueError("clip (--from, --to) is for videos only")
        elif is_file(source):
            self.loop, self.is_animated_image = read_animation(source, reader.max_pixels).loop, True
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

    def _read(self) -> Timed:
        source, fps, limit = self._source, self._fps, self._reader.max_pixels
        timed: Iterable[tuple[Any, float]]
        if self._is_video:
            wanted = Wanted(fps, self._width, self._clip, limit, self._threads)
            timed, fps = read_video(source, wanted), None
            self._stack.callback(timed.close)
        elif is_file(source):
            timed = read_animation(source, limit).frames
        else:
            timed = self._each(source)
        if fps:
            return chosen(timed, fps, lambda image: self._scaled(_kept(image)))
        frames = ((self._scaled(image), ms) for image, ms in timed)
        if self._duration is None:
            return frames
        if not isinstance(self._duration, Iterable) or isinstance(self._duration, str):
            each = _milliseconds(self._duration, _FASTEST_MS)
            return ((frame, each) for frame, _ in frames)
        return _with_durations(frames, iter(self._duration))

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

    def _scaled(self, image: Any) -> Input:
        frame = self._reader.borrow(image)
        height, width = frame.samples.shape[:2]
        if self._width is None or self._width == width:
            return frame
        size = self._width, max(round(height * self._width / width), 1)
        with decoding("the scaled frame"):
            check_size(size, self._reader.max_pixels)
        if not isinstance(image, Picture):
            from .arrays import image_of

            image = Picture(image_of(frame.samples))
        scaled = image.image.resize(size, Image.Resampling.BICUBIC)
        return frame._replace(samples=samples_of(scaled))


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


def _with_durations(frames: Timed, durations: Iterator[Any]) -> Timed:
    longest = 0.0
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
