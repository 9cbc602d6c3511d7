"""`fewhue compress`: files, folders or a pipe in, the smallest that look right out."""

import argparse
import io
import math
import re
import warnings
from functools import partial

from PIL import Image

import fewhue

from .._files.base.names import ANIMATION_FORMATS
from .._files.base.source import WouldLoseError, binary_file
from .._files.color.metadata import Metadata, Note
from .._files.image.passed_on import passed_on
from .._files.image.png import read_chunks
from . import options, pipeline
from .console import Exit, UsageError, checking_arguments, complain
from .deliver import Converted
from .job import Destination, Job
from .mirror import folders_made
from .plan import named_output, plan
from .report import conclude
from .tree import plan_tree

SUMMARY = "make the smallest PNG or GIF files that look right"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.add_arguments(parser, ANIMATION_FORMATS)
    add = options.group(parser, "in a repository or a build")
    add("--exclude GLOB", "leave these files as they are; may be repeated", action="append")
    add("--check", "write nothing; list the files that would shrink, and exit 1 if any would")
    add("--update", "redo only the files whose input is newer than their result")
    add("--keep-time", "give each result the modification time of its input")
    add("--report FILE.html", "write a page that shows the worst results beside their originals")
    add = options.group(parser, "size and look")
    scores = "the SSIMULACRA2 score to aim at: 90 is flawless, 70 high and 50 medium"
    add("--quality Q|MIN-MAX", f"{scores}. A palette will do if it reaches MIN", _quality)
    add("--lossless", "keep every sample, at any depth")
    add("--max-bytes N", "a limit for each file, as in 200k", options.byte_count)
    add("-c --colors N", "a palette of at most N colours", options.color_count)
    add("--effort", "best is slower and smaller", choices=("normal", "best"))
    add.keep()
    add.background()
    options.add_run_options(parser)


def _quality(text: str) -> float | tuple[float, float]:
    least, dash, most = text.rpartition("-")
    if re.fullmatch(r"(\d+(\.\d+)?)?-?(\d+(\.\d+)?)?", text) and (least or most):
        low, high = float(least or 0), float(most or 100)
        if low <= high <= 100:
            return (low, high) if dash else high
    raise options.expected("0 to 100, or a range such as 65-80", text)


def run(arguments: argparse.Namespace) -> Exit:
    quality = arguments.quality
    least = quality[0] if isinstance(quality, tuple) else None
    if least:  # It is told for each file.
        warnings.simplefilter("ignore", fewhue.TargetNotReachedWarning)
    names = "quality", "lossless", "colors", "effort", "keep", "seed", "background"
    keywords = options.given(arguments, *names)
    with checking_arguments():
        fewhue.compress(Image.new("RGBA", (1, 1)), **keywords)
    keywords |= options.given(arguments, "max_bytes", "max_pixels")

    def convert(job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        assert job.header
        if job.is_mirrored:
            _check_held(job, any_depth=True)
        given: options.Keywords = {"format": job.format, "metadata": Metadata(text=text)}
        data = fewhue.compress(job.source, threads=threads, **keywords, **given)
        # A copy of 16-bit colour need only look right, but 16-bit grey is often measurements.
        is_precious = job.in_place or (job.is_mirrored and job.header.is_deep_grey)
        if job.header.is_deep and is_precious and not data.lossless:
            _check_held(job, any_depth=False)
        is_short = data.score < (least or -math.inf)
        with binary_file(job.source) as file:  # only now, when there is memory to spare
            size, is_alike = file.seek(0, io.SEEK_END), job.header.format == job.format.upper()
            may_stay = is_alike and (data.lossless or is_short)
            own = passed_on(file, job.format, text) if may_stay else b""
        if is_short:
            complain(f"{job.name}: left alone: it would score {data.score:.1f}, under {least:g}")
            copy = own if job.copy else b""
            return Converted(io.BytesIO(copy), target_reached=False, is_input=True)
        if job.in_place and len(data) >= size and (data == own or not arguments.background):
            return None
        colors = _palette_size(data) if job.format == "png" and data != own else None
        return Converted(
            io.BytesIO(data),
            colors,
            target_reached=True if least else None,
            prescribed=True,
            is_input=data == own,
            score=round(data.score, 2),
            lossless=data.lossless,
        )

    inputs, to = arguments.inputs, _destination(arguments)
    arguments.copies_tree = not named_output(inputs, to) and bool(to.output)
    if arguments.copies_tree:
        jobs, folders = plan_tree(inputs, to)
    else:
        jobs, folders = plan(inputs, to, None if to.format else ANIMATION_FORMATS), []
    if arguments.report is None:
        work = partial(pipeline.run_jobs, jobs, convert, to, arguments)
    else:
        from .page import Page  # Other runs need not import it.

        work = partial(Page(arguments, jobs).run, convert, to)
    with folders_made(folders, to.output or "", force=to.force):
        outcomes = work()
    return conclude(outcomes, arguments)


def _destination(arguments: argparse.Namespace) -> Destination:
    to = Destination.of(arguments)
    if to.check and (to.output is not None or to.format):
        raise UsageError("--check tells what --in-place would do, so -o and --format cannot apply")
    if to.update and (to.check or to.in_place):
        raise UsageError("--update compares each input with a separate result; use -o DIR")
    if arguments.exclude:
        from .exclude import excluder  # Other runs need not import it.

        to = to._replace(excludes=excluder(arguments.exclude, arguments.inputs))
    in_place, force = to.in_place or to.check, to.force or to.update
    return to._replace(in_place=in_place, force=force, guards_depth=True)


def _check_held(job: Job, *, any_depth: bool) -> None:
    from .._files.image.replaceable import unheld_part  # Other runs need not import it.

    if part := unheld_part(job.name, job.format, any_depth=any_depth):
        raise WouldLoseError(f"compressing it would lose {part}; use -o FILE")


def _palette_size(png: bytes) -> int | None:
    return len(dict(read_chunks(io.BytesIO(png), pixels=False)).get(b"PLTE", b"")) // 3 or None
