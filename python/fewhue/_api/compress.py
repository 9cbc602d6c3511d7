"""The smallest file that looks right. The core makes it; here the input gets its chance to stay."""

import io
import struct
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
from .._files.image.write import encode_image
from .arguments import check_metadata, choice, core_goals, core_options
from .images import ImageLike, Reader, is_file


def compress(
    image: ImageLike,
    *,
    quality: float | None = None,
    max_bytes: int | None = None,
    colors: int = 256,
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
) -> bytes:
    """Return the smallest PNG or GIF that looks right, and no larger than a file in that format.

    Args:
        image: as for `quantize`, or an animated file.
        quality: the SSIMULACRA2 score to reach: 90 cannot be told from the original, 70 is high
            and 50 is medium. The default looks as good as a plain dithered palette image.
        max_bytes: give the best picture that fits, or raise ValueError if none does.
        colors: an upper bound; fewer are used where that is smaller.
        format: the default is "gif" for a GIF, and else "png".
        effort: "best" takes several times as long, for a slightly smaller file.
        strip: leave out the copyright notice, which is the only text that is kept.
        metadata: a `Result.metadata`, whose text the file gets in place of that notice.

    The other arguments are those of `quantize`.
    """
    options, reader = core_options(locals()), Reader.of(locals())
    check_metadata(metadata)
    job = _Job(
        rewindable(image) if is_file(image) else image,  # type: ignore[arg-type]
        format_for(io.BytesIO(), "png" if format is None else format, ANIMATION_FORMATS),
        () if strip else metadata.text if metadata else None,
        *core_goals(quality, max_bytes),
        choice("effort", effort, _core.Effort),
    )
    if is_file(image):
        job = _with_input_file(job, reader, own_format=format is None)
    try:
        return (_animation if job.animated else _still)(job, options, reader)
    except ValueError as error:
        if job.original and str(error).startswith("max_bytes"):
            return job.original
        raise


class _Job(NamedTuple):
    source: Any
    format: str
    text: tuple[Note, ...] | None  # None for the notice that decoding finds
    quality: float | None
    max_bytes: int | None
    effort: _core.Effort
    # Of a file:
    animated: Metadata | None = None  # its tags, if it is an animation
    original: bytes = b""  # itself with that text, if it has the format and fits
    chunks: Mapping[bytes, bytes] = {}  # by their types, if it has the format and is a PNG

    def fits(self, file: bytes) -> bool:
        return 0 < len(file) <= (self.max_bytes or len(file))


def _with_input_file(job: _Job, reader: Reader, *, own_format: bool) -> _Job:
    with opened(job.source, reader.max_pixels) as (image, file):
        format = "gif" if own_format and image.format == "GIF" else job.format
        file = None if image is job.source else file  # The caller may have drawn on it.
        animated, text = has_animation(image), job.text
        text = copyright_notice(image, file) if text is None and (file or animated) else text
        tags = metadata_of(image)._replace(text=text or ()) if animated else None
        job = job._replace(format=format, text=text, animated=tags)
        flattens = reader.background and (animated or image.has_transparency_data)
        if not file or image.format != format.upper() or flattens:
            return job
        original = passed_on.passed_on(file, format, text or ())
        chunks = dict(read_chunks(file, pixels=False)) if format == "png" else {}
        return job._replace(original=original if job.fits(original) else b"", chunks=chunks)


def _still(job: _Job, options: _core.Options, reader: Reader) -> bytes:
    quality, max_bytes, original = job.quality, job.max_bytes, job.original
    is_nine_patch = is_file(job.source) and name_of(job.source).lower().endswith(".9.png")
    image = reader.decode(job.source, srgb=bool(options.keep) or job.format == "gif")
    if is_nine_patch or job.chunks.keys() & passed_on.MEANING_CHUNKS:
        if original:
            return original
        if max_bytes and job.chunks:
            raise ValueError(f"its pixels must stay exact, and do not fit in {max_bytes} bytes")
    source = reader.borrow(image)
    tags = source.metadata or Metadata()
    tags = tags if job.text is None else tags._replace(text=job.text)
    values, rgba = _own_values(image, source.samples, options.colors)
    del image  # Its memory is needed.
    is_grey = source.channels == _core.Channels.grey
    bits = 1 if job.chunks and job.chunks[b"IHDR"][8] == 1 else 8

    def exact() -> list[bytes]:
        """The files that fit, and have the input's own grey values or indices."""
        files = [original]
        if values and not (is_grey and b"iCCP" in job.chunks):  # A profile has changed the values.
            files.append(encode_image(job.format, rgba, values, tags, options.threads, bits))
        return list(filter(job.fits, files))

    if values and _core.is_mask(rgba or b"", values, quality is not None) and (files := exact()):
        return min(files, key=len)
    if original and max_bytes and quality is None and options.colors == 256:
        return min(exact(), key=len)  # No picture is better.
    data, entries, lossless = _core.compress(
        source.pixels, options, quality, max_bytes, job.effort, job.format == "gif", tags
    )
    if lossless and entries and (is_grey or rgba):
        return min(exact() or [data], key=len)
    return original if 0 < len(original) <= len(data) else data


def _own_values(image: Any, samples: Any, colors: int) -> tuple[memoryview | None, bytes | None]:
    """Return the indices and palette, or the grey levels, of an 8-bit picture that fits."""
    if isinstance(image, Picture) and image.indexed and (rgba := image.own_palette(colors)):
        return samples_of(image.indexed), rgba
    if samples.shape[2:] not in ((), (1,)) or memoryview(samples).format[-1] in "Hfd":
        return None, None
    if isinstance(image, Picture):
        return samples if image.image.getcolors(colors) else None, None
    from .arrays import image_of

    return samples_of(grey) if (grey := image_of(samples)).getcolors(colors) else None, None


def _animation(job: _Job, options: _core.Options, reader: Reader) -> bytes:
    from .animation import save_animation

    quality, max_bytes, original = job.quality, job.max_bytes, job.original
    grade = 100 if quality is None else round(quality)
    done = passed_on.marked_quality(original) if original else None
    if (done is not None and done <= grade) or (original and max_bytes and quality is None):
        return original
    save_animation(
        job.source,
        file := io.BytesIO(),
        format=job.format,
        quality=quality,
        max_bytes=max_bytes and max(max_bytes - passed_on.MARK_BYTES, 1),
        exact=False,
        metadata=job.animated,
        colors=options.colors,
        keep=list(struct.iter_unpack("4B", options.keep)),
        background=tuple(reader.background) or None,
        channels=reader.channels if reader.bgr else None,  # to be refused, as for a still file
        seed=options.seed,
        threads=options.threads or None,
        max_pixels=reader.max_pixels,
    )
    data = passed_on.marked(file.getvalue(), grade)
    is_worth_it = len(data) < len(original) * passed_on.LARGEST_SHARE_OF_ANIMATION
    return data if is_worth_it or not original else original
