"""Animated GIF and PNG files."""

import enum
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._files.animation.apng_writer import ApngFrame, paced, write_apng
from .._files.base.atomic import atomic_output
from .._files.base.source import MAX_PIXELS
from .._files.color.metadata import Metadata
from .._files.image.text import text_for_output
from .._files.image.write import Tagging
from .arguments import Bits, Dither, PaletteLike, Space, core_options, integer, number, rgba_entries
from .frames import Frames
from .images import ImageLike, Input, is_bgr, load

_FORMATS = {".gif": "gif", ".png": "png", ".apng": "png"}
_Timed = Iterator[tuple[Input, float]]


class _Loop(enum.Enum):
    OF_SOURCE = enum.auto()


def save_animation(
    frames: Iterable[ImageLike] | ImageLike,
    path: str | os.PathLike[str],
    *,
    duration: float | Iterable[float] | None = None,
    loop: int | _Loop | None = _Loop.OF_SOURCE,
    colors: int = 256,
    dither: Dither | None = "floyd-steinberg",
    **options: Any,
) -> None:
    """Write a GIF, or an APNG if `path` ends in .png. A failure leaves no file.

    Args:
        frames: arrays, Pillow images or paths, all of one size; a generator is read once. Or an
            animated GIF, PNG or WebP, or a folder, whose images are taken in natural order.
        duration: milliseconds, for all frames or for each. The default is the source's, or 40.
            Frames too short for browsers are dropped, so that the speed stays right.
        loop: 0 is for ever, None plays once, and N repeats N more times. The default is the
            source's, or 0.
        **options: `slack`, the squared error by which a pixel on screen may be worse than
            repainting it would make it (more gives smaller files); `palette`, one for all frames;
            and those of `quantize` but `weights` and `target_psnr`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"path must end in .gif, or in .png for an APNG, not {os.fspath(path)!r}")
    with atomic_output(path) as file:
        options |= {"duration": duration, "loop": loop, "colors": colors, "dither": dither}
        one_file = isinstance(frames, str | os.PathLike) and os.path.isfile(frames)
        notice = Metadata(text=text_for_output(cast(str, frames)) if one_file else ())
        write_animation(frames, Tagging(file, notice), _FORMATS[suffix], **options)


def write_animation(
    frames: Iterable[ImageLike] | ImageLike,
    file: IO[bytes],
    format: str,
    *,
    duration: float | Iterable[float] | None = None,
    loop: int | _Loop | None = _Loop.OF_SOURCE,
    colors: int = 256,
    method: str = "auto",
    space: Space | None = None,
    dither: Dither | None = "floyd-steinberg",
    dither_strength: float | None = None,
    linear_light: bool = False,
    slack: float | None = None,
    palette: PaletteLike | None = None,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    bits: Bits | None = None,
    channels: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: float | str,
) -> None:
    """Do what `save_animation` does, to an open file in the format "gif" or "png"."""
    options = core_options(locals())
    shared = None if palette is None else rgba_entries("palette", palette, is_bgr(channels))[0]
    if shared is not None and len(shared) == 0:
        raise ValueError("palette is empty; pass None to have one designed")
    slack = None if slack is None else number("slack", slack)
    source = Frames(frames, duration, max_pixels)
    repeats = source.loop if loop is _Loop.OF_SOURCE else loop
    repeats = None if repeats is None else integer("loop", repeats, 0, 65535)
    timed: _Timed = ((load(image, channels=channels), ms) for image, ms in source)

    if format == "gif":
        encoder = _core.GifEncoder(_core.AnimationOptions(options, slack, repeats, shared))
        for frame, milliseconds in timed:
            file.write(encoder.add(frame.pixels, milliseconds))
        file.write(encoder.finish())
        return

    timed = paced(timed, lambda f: load(np.atleast_3d(f.array).copy(), channels=f.channels))
    with tempfile.TemporaryFile() as spool:
        if shared is None:
            shared, timed = _design_shared(timed, options, spool)
        mapper = _core.FrameMapper(_core.AnimationOptions(options, slack, repeats, shared))
        patches = [ApngFrame.compress(*mapper.add(frame.pixels), ms) for frame, ms in timed]
    write_apng(file, mapper.palette(), patches, repeats)


def _design_shared(
    timed: _Timed, options: _core.Options, spool: IO[bytes]
) -> tuple[NDArray[np.uint8], _Timed]:
    """Return a palette for all frames, and the frames again: they wait in `spool`."""
    designer = _core.PaletteDesigner(options)
    waiting = []
    for frame, milliseconds in timed:
        designer.add(frame.pixels)
        np.save(spool, np.atleast_3d(frame.array))
        waiting.append((frame.channels, milliseconds))
    spool.seek(0)
    return designer.palette(), ((load(np.load(spool), channels=order), ms) for order, ms in waiting)
