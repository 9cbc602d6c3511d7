"""The smallest file that looks right. The core decides; here it is told about the input."""

import io
import warnings
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from .. import _core
from .._files.base.aliases import ColorLike, PaletteLike
from .._files.base.names import ANIMATION_FORMATS, format_for
from .._files.base.source import MAX_PIXELS, name_of, rewindable
from .._files.color.metadata import Metadata, Note, metadata_of
from .._files.image import passed_on
from .._files.image.modes import samples_of
from .._files.image.opening import has_animation, opened
from .._files.image.png import read_chunks
from .._files.image.read import Picture
from .._files.image.text import copyright_notice
from .arguments import check_metadata, choice, core_goals, core_options
from .images import ImageLike, Reader, is_file


class Compressed(bytes):
    """The bytes of a file, and how good its picture is."""

    score: float = 100.0
    """Its SSIMULACRA2 score against the input; for an animation, the mean of the frames'."""
    lossless: bool = True
    """Whether every visible pixel keeps its samples."""


def compress(
    image: ImageLike,
    *,
    quality: float | tuple[float, float] | None = None,
    max_bytes: int | None = None,
    colors: int | None = None,
    lossless: bool = False,
    format: Literal["png", "gif"] | None = None,
    effort: Literal["normal", "best"] = "normal",
    keep: PaletteLike = (),
    strip: bool = False,
    metadata: Metadata | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Compressed:
    goals = _core.Goals()
    goals.quality, goals.max_bytes = core_goals(quality, max_bytes)
    goals.colors, goals.lossless = colors, lossless
    goals.effort=choice("effort", effort, _core.Effort)
    colors = colors or 256
    options, reader = core_options(locals()), Reader.of(locals())
    goals.gif = format == "gif"
    if is_file(image):
        with opened(image, reader.max_pixels) as (im, file):
            if format != "gif": goals.original = passed_on.passed_on(file, "png", ())
    picture = reader.decode(image)
    source = reader.borrow(picture)
    rgba = isinstance(picture, Picture) and picture.own_palette()
    data, score, exact = _core.compress(source.pixels, options, goals, source.metadata or Metadata(), rgba or b"", samples_of(picture.indexed) if rgba else None)
    return data
