"""Animated GIF and PNG files."""

import enum
import io
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, cast

from .. import _core
from .._files.animation.video import video_format
from .._files.base.aliases import ColorLike, PaletteLike, Source, Target
from .._files.base.atomic import atomic_output
from .._files.base.names import ANIMATION_FORMATS, format_for
from .._files.base.source import MAX_PIXELS, name_of
from .._files.color.metadata import Metadata
from .._files.image.text import text_for_output
from . import arguments
from .arguments import Bits, Dither, Space, integer, number, rgba_entries
from .frames import Frames
from .images import ImageLike, Reader
from .passes import run_passes

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LEAST_SCORE_FOR_SIZE = 85  # Below this, the letters of small text begin to change.


class _Loop(enum.Enum):
    OF_SOURCE = enum.auto()


def save_animation(
    frames: Iterable[ImageLike] | ImageLike,
    path: Target,
    *,
    format: str | None = None,
    quality: float | tuple[float, float] | None = None,
    max_bytes: int | None = None,
    duration: float | Iterable[float] | None = None,
    fps: float | None = None,
    speed: float = 1,
    crop: tuple[int, int, int, int] | None = None,
    width: int | None = None,
    height: int | None = None,
    clip: tuple[float, float | None] | None = None,
    loop: int | _Loop | None = _Loop.OF_SOURCE,
    slack: float | None = None,
    exact: bool = True,
    palette: PaletteLike | None = None,
    metadata: Metadata | None = None,
    colors: int | None = None,
    method: str = "auto",
    space: Space | None = None,
    dither: Dither | bool | None = "floyd-steinberg",
    dither_strength: float | None = None,
    linear_light: bool = False,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    bits: Bits | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: "Unpack[_core.MethodOptions]",
) -> None:
    """Write a GIF, or an APNG if `path` ends in .png. A failure leaves no file at a path.

    Args:
        frames: arrays, Pillow images or paths, all of one size; a generator is read once. Or an
            animated GIF, PNG or WebP, a video, or a folder of images, taken in natural order.
        path: where to write. It may also be a binary file, which needs `format`.
        format: "gif" or "png".
        quality: the mean SSIMULACRA2 score of the frames to reach, as for `compress`.
        max_bytes: give the best look that fits, or raise ValueError if none does.
        duration: milliseconds, for all frames or for each. The default is the source's, or 40.
            Frames too short for browsers are dropped, so that the speed stays right.
        fps: frames a second. Frames with times of their own are dropped to reach it, and the
            running time stays.
        speed: play so many times as fast.
        crop: the (x, y, width, height) to take of each frame, before it is scaled.
        width, height: the pixels to scale the frames to. One that is left out follows the other.
        clip: the seconds of the source at which to start and end.
        loop: 0 is for ever, None plays once, and N repeats N more times. The default is the
            source's, or 0.
        slack: about the squared error that repainting a pixel must gain. More gives smaller files.
        exact: False lets frames of 65 to 256 colours lose as others do, for a smaller file.
        colors: at most so many in a frame. An APNG then has a palette, whatever `quality` needs.
        palette: one for all frames.
        metadata: a `Result.metadata`, whose resolution and text the file gets. The default is the
            copyright notice of a source that is one file.

    The other arguments are those of `quantize`.
    """
    goals = arguments.core_goals(quality=quality, max_bytes=max_bytes, colors=colors)
    colors = goals.colors or 256
    options, reader = arguments.core_options(locals()), Reader.of(locals(), frames)
    format = format_for(path, format, ANIMATION_FORMATS)
    goals.gif = format == "gif"
    rgba = b"" if palette is None else rgba_entries("palette", palette, reader.bgr)[0]
    if palette is not None and not rgba:
        raise ValueError("palette is empty; pass None to have one designed")
    slack = None if slack is None else number("slack", slack)
    arguments.check_metadata(metadata)
    tags = metadata.untagged if metadata else _notice_of(frames)

    with ExitStack() as stack:
        timing: dict[str, Any] = {"duration": duration, "fps": fps, "speed": speed, "clip": clip}
        size = width, height
        timed = Frames(stack, frames, reader, crop=crop, size=size, threads=threads, **timing)
        repeats = timed.loop if loop is _Loop.OF_SOURCE else loop
        repeats = None if repeats is None else integer("loop", repeats, 0, 65535)

        def write(file: IO[bytes]) -> _core.Verdict | None:
            encoder = _core.AnimationEncoder(
                options,
                goals,
                tags,
                loop=repeats,
                slack=slack,
                palette=rgba,
                exact=bool(exact),
                merges_frames=timed.is_animated_image,
            )
            if encoder.takes_passes():
                timed.repeat()
            run_passes(encoder, lambda: timed, file)
            return encoder.verdict()

        file = stack.enter_context(atomic_output(path))
        is_free = all(choice is None for choice in (quality, max_bytes, slack, palette))
        is_free &= dither not in ("bayer", "blue-noise")  # A budget would search in their place.
        if is_free and timed.is_animated_image and (width or height):
            timed.repeat()  # The durations may run out.
            _write_without_growing(write, goals, partial(timed.size_to_beat, format), file)
        elif verdict := write(file):
            arguments.warn_if_short(goals, verdict.score, name_of(path))


def _write_without_growing(
    write: Callable[[IO[bytes]], _core.Verdict | None],
    goals: _core.Goals,
    size_to_beat: Callable[[], int | None],
    file: IO[bytes],
) -> None:
    """Scaling down adds shades to a drawing. If they cost more than it saves, try a budget."""
    with TemporaryFile() as result:
        write(result)
        goals.max_bytes = size_to_beat()
        if goals.max_bytes and result.tell() > goals.max_bytes:
            with suppress(ValueError):  # If the budget is refused, the first result stands.
                verdict = write(smaller := io.BytesIO())
                if verdict and verdict.score >= _LEAST_SCORE_FOR_SIZE:
                    file.write(smaller.getvalue())
                    return
        result.seek(0)
        shutil.copyfileobj(result, file)


def _notice_of(frames: object) -> Metadata:
    is_path = isinstance(frames, str | os.PathLike) and os.path.isfile(frames)
    one_file = (is_path or isinstance(frames, bytes | bytearray)) and not video_format(frames)
    return Metadata(text=text_for_output(cast(Source, frames)) if one_file else ())
