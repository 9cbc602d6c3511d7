"""The smallest file that looks right. The core makes it; here the input gets its chance to stay."""

import io
from typing import Any, Literal

from .. import _core
from .._files.base.aliases import ColorLike
from .._files.base.names import ANIMATION_FORMATS, format_for
from .._files.base.source import MAX_PIXELS, check_max_pixels, name_of, rewindable
from .._files.color.metadata import Metadata, metadata_of
from .._files.image.header import has_animation
from .._files.image.modes import samples_of
from .._files.image.opening import opened
from .._files.image.passed_on import (
    MARK_BYTES,
    MEANING_CHUNKS,
    chunk_kinds,
    marked,
    marked_quality,
    passed_on,
)
from .._files.image.png import SIGNATURE, chunk, metadata_chunks, read_chunks
from .._files.image.text import copyright_notice
from .._files.image.write import encode_image, metadata_size, with_metadata
from .arguments import PaletteLike, core_goals, core_options
from .images import ImageLike, Reading, borrow, decoded, is_file
from .masks import own_values, values_count

# An animation loses a little on every pass, which a saving of under a tenth is not worth.
_LARGEST_SHARE_OF_ANIMATION = 0.9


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
    options, reading = core_options(locals()), Reading.of(locals())
    check_max_pixels(max_pixels)
    quality, max_bytes = core_goals(quality, max_bytes)
    budget = max_bytes or 2**63 - 1
    if effort not in ("normal", "best"):
        raise ValueError(f"effort must be normal or best, not {effort!r}")
    if metadata is not None and not isinstance(metadata, Metadata):
        raise TypeError(f"metadata must be the metadata of a result, not {metadata!r}")
    text = () if strip else metadata.text if metadata else None
    target = format_for(io.BytesIO(), "png" if format is None else format, ANIMATION_FORMATS)

    source: Any = image
    original, kinds = b"", set[bytes]()
    if is_file(source):
        with opened(source := rewindable(source), max_pixels) as (header, file):
            target = "gif" if format is None and header.format == "GIF" else target
            file = None if header is source else file  # The caller may have drawn on it.
            animated = has_animation(header)
            text = copyright_notice(header, file) if text is None and (file or animated) else text
            flattens = background is not None and (animated or header.has_transparency_data)
            if file and header.format == target.upper() and not flattens:
                original = passed_on(file, target, text or ())
                kinds = chunk_kinds(file) if target == "png" else kinds
            tags = metadata_of(header)._replace(text=text or ())
        del header
        original = original if len(original) <= budget else b""
        if animated:
            given: dict[str, Any] = {
                "colors": colors,
                "keep": keep,
                "seed": seed,
                "threads": threads,
            }
            given["background"] = background
            given |= {"format": target, "metadata": tags, "max_pixels": max_pixels}
            return _animation(source, original, quality, max_bytes, given)

    is_nine_patch = is_file(source) and name_of(source).lower().endswith(".9.png")
    srgb = len(options.keep) > 0 or target == "gif" or background is not None
    source = decoded(source, channels, max_pixels, srgb=srgb)
    pixels = borrow(source, channels, reading=reading)
    tags = pixels.metadata or Metadata()
    tags = tags if text is None else tags._replace(text=text)
    if is_nine_patch or kinds & MEANING_CHUNKS:
        if original:
            return original
        if max_bytes and kinds:
            raise ValueError(f"its pixels must stay exact, and do not fit in {max_bytes} bytes")
    is_grey = pixels.channels == _core.Channels.grey
    values, rgba = own_values(source, pixels.samples, colors)
    del source  # Its memory is needed.
    is_converted = is_grey and b"iCCP" in kinds  # to sRGB, so only the input has the values

    def exact() -> list[bytes]:
        """The files that fit, and have the input's own grey values or indices."""
        files = [original]
        if values is not None and not is_converted:
            files.append(encode_image(target, rgba, samples_of(values), tags, options.threads))
        return [file for file in files if 0 < len(file) <= budget]

    if values is not None and values_count(values, rgba, quality) and (files := exact()):
        return min(files, key=len)
    if original and max_bytes and quality is None and colors == 256:
        return min(exact(), key=len)  # No picture is better.
    gif = target == "gif"
    chunks = io.BytesIO(SIGNATURE + metadata_chunks(tags) + chunk(b"IEND", b""))
    try:
        data, entries, lossless = _core.compress(
            pixels.pixels,
            options,
            *core_goals(quality, max_bytes, metadata_size(target, tags) if gif else 0),
            _core.Effort.__members__[effort],
            gif,
            [] if gif else list(read_chunks(chunks)),
        )
    except ValueError as error:
        if original and str(error).startswith("max_bytes"):
            return original
        raise
    data = with_metadata(data, tags) if gif else data
    if lossless and entries and (is_grey or rgba):
        return min(exact() or [data], key=len)
    return original if 0 < len(original) <= len(data) else data


def _animation(
    source: Any, original: bytes, quality: float | None, max_bytes: int | None, given: Any
) -> bytes:
    from .animation import save_animation

    grade = 100 if quality is None else round(quality)
    done = marked_quality(original) if original else None
    if (done is not None and done <= grade) or (original and max_bytes and quality is None):
        return original
    file = io.BytesIO()
    _, room = core_goals(None, max_bytes, MARK_BYTES)
    try:
        save_animation(source, file, quality=quality, max_bytes=room, exact=False, **given)
    except ValueError as error:
        if original and str(error).startswith("max_bytes"):
            return original
        raise
    data = marked(file.getvalue(), grade)
    return original if 0 < len(original) * _LARGEST_SHARE_OF_ANIMATION <= len(data) else data
