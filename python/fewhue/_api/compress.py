"""The smallest file that looks right. The core decides; here it is told about the input."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from .. import _core
from .._files.base.aliases import ColorLike, PaletteLike
from .._files.base.names import ANIMATION_FORMATS, format_for
from .._files.base.source import MAX_PIXELS, WouldLoseError, about, name_of, rewindable
from .._files.color.metadata import Metadata, Note, metadata_of
from .._files.image import passed_on
from .._files.image.depth import Deep, is_deep
from .._files.image.modes import samples_of
from .._files.image.opening import has_animation, opened
from .._files.image.png import read_chunks
from .._files.image.read import Picture, palette_of, read_image
from .._files.image.text import copyright_notice
from .arguments import check_metadata, choice, core_goals, core_options, warn_if_short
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
    """Return the smallest PNG or GIF that looks right, and no larger than a file in that format.

    A still picture that is grey, or has at most 256 colours, keeps its pixels unless `quality`,
    `max_bytes` or `colors` asks for loss.

    Args:
        image: as for `quantize`, or an animated file.
        quality: the SSIMULACRA2 score to reach: 100 is lossless, 90 cannot be told from the
            original, 70 is high and 50 is medium. With (least, most), a palette will do if it
            reaches the least. The default looks as good as a plain dithered palette image.
        max_bytes: give the best picture that fits, or raise ValueError if none does.
        colors: ask for a palette, of at most so many colours.
        lossless: keep every sample, at any depth, and the colour under alpha 0.
        format: the default is "gif" for a GIF, and else "png".
        effort: "best" takes several times as long, for a smaller file.
        strip: leave out the copyright notice, which is the only text that is kept.
        metadata: a `Result.metadata`, whose text the file gets in place of that notice.

    The other arguments are those of `quantize`.
    """
    goals = core_goals(quality=quality, max_bytes=max_bytes, colors=colors, lossless=lossless)
    goals.effort = choice("effort", effort, _core.Effort)
    options = core_options(
        {
            "colors": goals.colors or 256,
            "keep": keep,
            "channels": channels,
            "seed": seed,
            "threads": threads,
        }
    )
    reader = Reader.of(locals())
    check_metadata(metadata)
    job = _Job(
        rewindable(image) if is_file(image) else image,  # type: ignore[arg-type]
        format_for(io.BytesIO(), "png" if format is None else format, ANIMATION_FORMATS),
        () if strip else metadata.text if metadata else None,
    )
    if is_file(image):
        job = _with_input_file(job, reader, own_format=format is None)
    goals.gif, goals.original = job.format == "gif", job.original
    if _cannot_be_rewritten(job, goals):
        if len(job.original) > (goals.max_bytes or len(job.original)):
            raise ValueError(f"its pixels must stay exact, and do not fit in {max_bytes} bytes")
        return Compressed(job.original)

    in_srgb = bool(options.keep) or goals.gif
    if job.animated:
        data = _animation(job, goals, options, reader, in_srgb)
    else:
        data = _still(job, goals, options, reader, in_srgb)
    warn_if_short(goals, data.score, name_of(job.source))
    return data


class _Job(NamedTuple):
    source: Any
    format: str
    text: tuple[Note, ...] | None  # None for the notice that decoding finds
    # Of a file:
    animated: Metadata | None = None  # its tags, if it is an animation
    original: bytes = b""  # itself with that text, if it has the format
    chunks: Mapping[bytes, bytes] = {}  # by their types, if it has the format and is a PNG
    is_deep: bool = False
    has_poster: bool = False  # a picture that an APNG shows only where it cannot play


def _judged(file: bytes, verdict: _core.Verdict, *, is_altered: bool) -> Compressed:
    data = Compressed(file)
    data.score, data.lossless = verdict.score, verdict.lossless and not is_altered
    return data


def _wants_every_sample(goals: _core.Goals) -> bool:
    is_free = goals.least_quality in (None, 100) and not (goals.max_bytes or goals.colors)
    return goals.lossless or (goals.quality == 100 and is_free and not goals.gif)


def _with_input_file(job: _Job, reader: Reader, *, own_format: bool) -> _Job:
    with opened(job.source, reader.max_pixels) as (image, file):
        format = "gif" if own_format and image.format == "GIF" else job.format
        file = None if image is job.source else file  # The caller may have drawn on it.
        animated, text = has_animation(image), job.text
        text = copyright_notice(image, file) if text is None and (file or animated) else text
        tags = metadata_of(image)._replace(text=text or ()) if animated else None
        job = job._replace(format=format, text=text, animated=tags, is_deep=is_deep(image))
        flattens = reader.background and not animated and image.has_transparency_data
        if not file or image.format != format.upper() or flattens:
            return job
        with_file = job._replace(
            original=passed_on.passed_on(file, format, text or ()),
            chunks=dict(read_chunks(file, pixels=False)) if format == "png" else {},
            has_poster=bool(image.info.get("default_image")),
        )
    return job if animated and reader.background and _shows_background(job, reader) else with_file


def _shows_background(job: _Job, reader: Reader) -> bool:
    """Tell whether some frame is not opaque. Most opaque ones are stored with clear pixels too."""
    from .._files.animation.read import read_animation

    frames = read_animation(job.source, reader.max_pixels, srgb=False).frames
    alphas = (frame.image.convert("RGBA").getchannel("A") for frame, _ in frames)
    return any(alpha.getextrema() != (255, 255) for alpha in alphas)


def _has_rgb_colors(tags: Metadata) -> bool:
    return tags.profile_space in (None, b"RGB ")


def _cannot_be_rewritten(job: _Job, goals: _core.Goals) -> bool:
    """Tell whether a PNG has something to keep that the core is not told of."""
    if not job.chunks:
        return False
    if job.animated:
        has_more = job.is_deep or job.has_poster or not _has_rgb_colors(job.animated)
        return has_more and _wants_every_sample(goals)
    is_nine_patch = name_of(job.source).lower().endswith(".9.png")
    return is_nine_patch or bool(job.chunks.keys() & passed_on.MEANING_CHUNKS)


def _still(
    job: _Job, goals: _core.Goals, options: _core.Options, reader: Reader, in_srgb: bool
) -> Compressed:
    image, name, is_exact = job.source, name_of(job.source), _wants_every_sample(goals)
    if is_file(image):
        image = read_image(image, max_pixels=reader.max_pixels, as_stored=True)
    deep, unkept, palette, indices = Deep(), "", b"", None
    if isinstance(image, Picture):
        needs_rgb_profile = goals.colors and image.metadata.profile_space == b"GRAY"
        with about(name):
            image = image.in_srgb() if in_srgb or reader.background or needs_rgb_profile else image
        deep, unkept = image.deep, image.unkept
        if deep.is_padded and not is_exact:
            image, unkept = image._replace(deep=Deep()), "16 bits"
    source = reader.borrow(image)
    if unkept and is_exact:
        raise WouldLoseError(f"{name}: lossless cannot keep {unkept}")
    tags = source.metadata or Metadata()
    tags = tags if job.text is None else tags._replace(text=job.text)
    if isinstance(image, Picture) and image.indexed and not source.background:
        palette, indices = palette_of(image.indexed), samples_of(image.indexed)
    del image  # Its memory is needed.
    file, verdict = _core.compress(
        source.pixels, options, goals, tags, palette=palette, indices=indices
    )
    data = _judged(file, verdict, is_altered=bool(unkept) and file != job.original)
    if not data.lossless:
        with about(name):
            deep.check_survives_rounding()
    return data


def _animation(
    job: _Job, goals: _core.Goals, options: _core.Options, reader: Reader, in_srgb: bool
) -> Compressed:
    from .._files.animation.read import read_animation
    from .passes import run_passes

    assert job.animated
    in_srgb |= bool(reader.background) or not _has_rgb_colors(job.animated)
    tags = job.animated.untagged if in_srgb else job.animated
    read = partial(read_animation, job.source, reader.max_pixels, srgb=in_srgb)
    if in_srgb and _wants_every_sample(goals):
        first, _ = next(read(srgb=False).frames)
        if unkept := Picture(first.image, job.animated).in_srgb().unkept:
            raise WouldLoseError(f"{name_of(job.source)}: lossless cannot keep {unkept}")
    encoder = _core.AnimationEncoder(options, goals, tags, loop=read().loop, compresses=True)
    run_passes(
        encoder,
        lambda: ((reader.borrow(frame), ms) for frame, ms in read().frames),
        file := io.BytesIO(),
    )
    data, is_converted = file.getvalue(), job.is_deep or tags != job.animated
    verdict = cast(_core.Verdict, encoder.verdict())
    return _judged(data, verdict, is_altered=is_converted and data != job.original)
