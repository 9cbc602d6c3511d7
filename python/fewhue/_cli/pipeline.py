"""What the commands that turn each input into one output share: their options, and the run.

A command plans its jobs, and hands them to `run_jobs` with a function that converts one.
"""

import argparse
import io
import math
import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress

from .._files.base.source import WouldLoseError, binary_file, name_of
from .._files.color.metadata import Note
from .._files.image.passed_on import passed_on
from .._files.image.text import text_for_output
from .batch import available_cores, run_batch
from .console import UsageError, complain, describe, progress
from .deliver import Converted, Look, deliver
from .inputs import STANDARD_STREAM
from .job import Destination, Job
from .options import Adder, group
from .report import Outcome

_COARSEST_TIME = 2  # seconds, on FAT

Convert = Callable[[Job, tuple[Note, ...], int], Converted | None]
"""Takes a job, the text for its output and its threads. None lets the input stand in."""


def add_arguments(parser: argparse.ArgumentParser, formats: Mapping[str, str]) -> None:
    """Add the inputs, and the options on where the results go."""
    parser.set_defaults(formats=formats, check=False, copies_tree=False)
    parser.usage = "%(prog)s INPUT... [options]"
    Adder(parser)("inputs INPUT", "an image, a folder, or - for standard input", nargs="+")
    add = group(parser, "output")
    where = Adder(add.group.add_mutually_exclusive_group())
    where("-o --output PATH", "a file, a folder, or - for standard output")
    where("--in-place", "replace each input, unless it would not shrink")
    beside = "without -o, write NAME+TEXT beside each input (default: %(default)s)"
    where("--suffix TEXT", beside, default="-fewhue")
    add("--format", "default: png, or gif for a GIF", choices=dict.fromkeys(formats.values()))
    add.force()
    add("--skip-if-larger", "use the input where the result is larger")
    add("--json", "print a report on every file")
    add.strip_and_quiet()


def run_jobs(
    jobs: list[Job],
    convert: Convert,
    to: Destination,
    arguments: argparse.Namespace,
    look: Look | None = None,
) -> list[Outcome]:
    """Convert on worker threads, and write each result as it arrives."""
    if arguments.json and any(job.output == STANDARD_STREAM for job in jobs):
        raise UsageError("--json and the image cannot share standard output; name a file with -o")

    def work(job: Job, threads: int) -> Converted | None:
        if job.problem:
            raise job.problem
        if job.is_hidden or not job.header:
            return stand_in(job)
        return convert(job, text_of(job), threads)

    def text_of(job: Job) -> tuple[Note, ...]:
        return () if arguments.strip else text_for_output(job.source, replaced=job.in_place)

    def stand_in(job: Job) -> Converted | None:
        """None has a damaged file copied whole."""
        if job.header:
            with suppress(Exception), binary_file(job.source) as file:
                copy = passed_on(file, job.format, text_of(job))
                return Converted(io.BytesIO(copy), is_input=True)
        return None

    def finish(job: Job, converted: Callable[[], Converted | None]) -> Outcome:
        try:
            return deliver(job, converted(), to, look)
        except WouldLoseError as error:
            if not (job.in_place or job.is_mirrored):
                raise
            cause = describe(error).removeprefix(f"{job.name}: ")
        outcome = deliver(job, None if job.in_place else stand_in(job), to)
        if (outcome.output_bytes or 0) > (to.max_bytes or math.inf):
            raise ValueError(f"it is over --max-bytes, and {cause}")
        if job.in_place:
            complain(f"{job.name}: left alone: {cause}")
        return outcome._replace(left_alone=cause)

    def pixels(job: Job) -> int:
        return job.header.pixels if job.header else 0

    by_job = {j: Outcome(j.name, j.output, j.skipped) for j in jobs if j.skipped and not j.copy}
    pending = [job for job in jobs if job not in by_job]
    batch = run_batch(pending, work, pixels, arguments.threads or available_cores())
    with closing(batch), progress(len(pending), "file", quiet=arguments.quiet) as advance:
        for job, converted in batch:
            try:
                by_job[job] = finish(job, converted)
            except BrokenPipeError:
                raise
            except Exception as error:  # No fault in one file may stop the others.
                name, cause = name_of(job.source), describe(error)
                complain(cause if cause.startswith((name, job.output)) else f"{name}: {cause}")
                by_job[job] = Outcome(job.name, job.output, "failed", error=cause)
                if job.is_mirrored:
                    with suppress(OSError):  # The tree is whole all the same.
                        deliver(job, stand_in(job), to)
                        if to.update:  # An older copy has the next run try again, and fail too.
                            os.utime(job.output, (0, os.path.getmtime(job.name) - _COARSEST_TIME))
            if by_job[job].target_reached is False and by_job[job].status == "written":
                complain(
                    f"{job.name}: {arguments.target_psnr:g} dB was not reached; "
                    f"wrote the best result, with {by_job[job].colors} colours"
                )
            advance()
    return [by_job[job] for job in jobs]
