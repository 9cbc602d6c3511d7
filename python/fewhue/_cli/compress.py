"""`fewhue compress`: files, folders or a pipe in, the smallest that look right out."""

import argparse
import io
import re

from PIL import Image

import fewhue

from .._files.base.names import ANIMATION_FORMATS
from .._files.base.source import WouldLoseError, binary_file
from .._files.color.metadata import Metadata, Note
from .._files.image.opening import Header
from .._files.image.passed_on import passed_on
from .._files.image.png import read_chunks
from . import options, pipeline
from .console import Exit, UsageError, checking_arguments, complain
from .deliver import Converted
from .job import Destination, Job
from .mirror import folders_made
from .plan import named_output, plan
from .tree import plan_tree

SUMMARY = "make the smallest PNG or GIF files that look right"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.add_arguments(parser, ANIMATION_FORMATS)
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
    asks_for_loss = quality is not None or options.given(arguments, "max_bytes", "colors")

    def keeps_depth(header: Header) -> bool:
        return _is_deep_grey(header) and not header.animated and not asks_for_loss

    def convert(job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        assert job.header
        if job.is_mirrored:
            from .._files.image.replaceable import unheld_part  # Other runs need not import it.

            # A copy of 16-bit colour need only look right, but 16-bit grey is often measurements.
            any_depth = keeps_depth(job.header) or not _is_deep_grey(job.header)
            if part := unheld_part(job.name, job.format, any_depth=any_depth):
                raise WouldLoseError(f"compressing it would lose {part}; use -o FILE")
        given: options.Keywords = {"format": job.format, "metadata": Metadata(text=text)}
        data = fewhue.compress(job.source, threads=threads, **keywords, **given)
        with binary_file(job.source) as file:  # only now, when there is memory to spare
            size, is_alike = file.seek(0, io.SEEK_END), job.header.format == job.format.upper()
            own = passed_on(file, job.format, text) if is_alike else b""
        if least and data != own and (score := _score(job, data, arguments.max_pixels)) < least:
            complain(f"{job.name}: left alone, as it would score {score:.1f}, under {least:g}")
            copy = own if job.copy else b""
            return Converted(io.BytesIO(copy), target_reached=False, is_input=True)
        if job.in_place and len(data) >= size and (data == own or not arguments.background):
            return None
        colors = _palette_size(data) if job.format == "png" and data != own else None
        reached = True if least else None
        return Converted(io.BytesIO(data), colors, reached, prescribed=True, is_input=data == own)

    names, to = arguments.inputs, Destination.of(arguments)._replace(keeps_depth=keeps_depth)
    if named_output(names, to) or not to.output:
        jobs = plan(names, to, None if to.format else ANIMATION_FORMATS)
        return pipeline.run_jobs(jobs, convert, arguments)
    jobs, folders = plan_tree(names, to)
    with folders_made(folders, to.output, force=to.force):
        return pipeline.run_jobs(jobs, convert, arguments)


def _is_deep_grey(header: Header) -> bool:
    return header.mode == "I;16"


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
