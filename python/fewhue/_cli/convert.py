"""Quantizing one input of `fewhue quantize`. This runs on a worker thread and writes no output."""

import io
from dataclasses import dataclass
from typing import IO

import fewhue

from .._files import encode_image, read_image
from .options import Keywords
from .plan import Job

# These name colours outright, which a profile on the output would change.
_IN_SRGB = ("palette", "keep", "bits")


@dataclass(frozen=True)
class Settings:
    """The library's keywords, as the options gave them."""

    palette: Keywords
    mapping: Keywords
    animation: Keywords
    max_pixels: int


@dataclass(frozen=True)
class Converted:
    """An encoded file that is waiting to be written."""

    contents: IO[bytes]
    colors: int | None = None
    target_reached: bool | None = None


def convert(job: Job, settings: Settings) -> Converted:
    """Quantize and encode a job's image."""
    if job.header and job.header.animated:
        return _convert_animation(job, settings)
    srgb = any(name in settings.palette for name in _IN_SRGB)
    picture = read_image(job.source, srgb=srgb, max_pixels=settings.max_pixels)
    keywords = settings.palette | settings.mapping
    result = (fewhue.remap if "palette" in keywords else fewhue.quantize)(picture, **keywords)
    del picture  # Its memory is needed for compressing.
    data = encode_image(job.format, result.palette, result.indices, result.metadata)
    return Converted(io.BytesIO(data), len(result.palette), result.target_reached)


def _convert_animation(job: Job, settings: Settings) -> Converted:
    import tempfile

    from .._animation import write_animation

    if "target_psnr" in settings.palette:
        raise ValueError("it is an animation, and --target-psnr is for still images")
    contents = tempfile.TemporaryFile()  # noqa: SIM115 (closed by whoever writes it out)
    try:
        write_animation(
            job.source,
            contents,
            job.format,
            max_pixels=settings.max_pixels,
            **settings.palette,
            **settings.mapping,
            **settings.animation,
        )
    except BaseException:
        contents.close()
        raise
    return Converted(contents)
