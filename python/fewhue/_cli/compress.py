"""`fewhue compress`: files, folders or a pipe in, the smallest that look right out."""

import argparse
import io
import re

from PIL import Image

import fewhue

from .._files.base.source import binary_file
from .._files.color.metadata import Metadata, Note
from .._files.image.passed_on import passed_on
from .._files.image.png import read_chunks
from . import options, pipeline
from .console import Exit, UsageError, checking_arguments, complain
from .deliver import Converted
from .plan import Job

SUMMARY = "make the smallest PNG or GIF files that look right"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.add_arguments(parser, compressing=True)
    add = options.group(parser, "size and look")
    scores = "the SSIMULACRA2 score to aim at: 90 is flawless, 70 high and 50 medium"
    text = f"{scores}. A file that cannot reach MIN is left alone"
    add("--quality Q|MIN-MAX", text, _quality, default=(0, None))
    add("--max-bytes N", "a limit for each file, as in 200k", options.byte_count)
    add("-c --colors N", "at most N colours", options.color_count)
    add("--effort", "best is slower and a little smaller", choices=("normal", "best"))
    add.keep()
    add.background()
    options.add_run_options(parser)


def _quality(text: str) -> tuple[float, float]:
    """Return the least score, and the one to aim at."""
    least, dash, most = text.rpartition("-")
    if re.fullmatch(r"(\d+(\.\d+)?)?-?(\d+(\.\d+)?)?", text) and (least or most):
        low, high = float(least or 0), float(most or 100)
        if low <= high <= 100:  # A score is met to within 1, which must not count as a miss.
            return low, min(max(high, low + 1), 100) if dash else high
    raise options.expected("0 to 100, or a range such as 65-80", text)


def run(arguments: argparse.Namespace) -> Exit:
    least, quality = arguments.quality
    keywords = options.given(arguments, "colors", "effort", "keep", "seed", "background")
    if least and arguments.background:
        raise UsageError("MIN is scored against the input, so it cannot go with --background")
    with checking_arguments():
        fewhue.compress(Image.new("RGBA", (1, 1)), **keywords)
    keywords |= {"quality": quality} | options.given(arguments, "max_bytes", "max_pixels")

    def convert(job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        assert job.header
        part = job.in_tree and _unheld_part(job)
        given: options.Keywords = {"format": job.format, "metadata": Metadata(text=text)}
        data = b"" if part else fewhue.compress(job.source, threads=threads, **keywords, **given)
        with binary_file(job.source) as file:  # only now, when there is memory to spare
            size, is_alike = file.seek(0, io.SEEK_END), job.header.format == job.format.upper()
            own = passed_on(file, job.format, text) if is_alike else b""
        if part and len(own) > (arguments.max_bytes or len(own)):
            raise ValueError(f"to fit --max-bytes it would lose {part}; use -o FILE for it")
        data = data or own
        if least and data != own and (score := _score(job, data, arguments.max_pixels)) < least:
            complain(f"{job.name}: left alone, as it would score {score:.1f}, under {least:g}")
            copy = own if job.copy and (arguments.output or job.copy == "-") else b""
            return Converted(io.BytesIO(copy), target_reached=False, is_input=True)
        if job.in_place and len(data) >= size and (data == own or not arguments.background):
            return None
        colors = _palette_size(data) if job.format == "png" and data != own else None
        reached = True if least else None
        return Converted(io.BytesIO(data), colors, reached, prescribed=True, is_input=data == own)

    return pipeline.run_jobs(pipeline.plan_jobs(arguments), convert, arguments)


def _unheld_part(job: Job) -> str | None:
    from .._files.image.replaceable import unheld_part  # Other runs need not import it.

    return unheld_part(job.name, job.format)


def _palette_size(png: bytes) -> int | None:
    return len(dict(read_chunks(io.BytesIO(png), pixels=False)).get(b"PLTE", b"")) // 3 or None


def _score(job: Job, data: bytes, max_pixels: int) -> float:
    """Score a still, or else the frames that are on screen with each of the input's, on average."""
    from .._files.animation.read import read_animation

    shown = read_animation(data, max_pixels).frames
    scores, now, until = [], 0.0, 0.0
    for original, milliseconds in read_animation(job.source, max_pixels).frames:
        while until <= now + milliseconds / 2 and (following := next(shown, None)):
            frame, until = following[0], until + following[1]
        scores.append(fewhue.metrics.ssimulacra2(original, frame))
        now += milliseconds
    return sum(scores) / len(scores)
