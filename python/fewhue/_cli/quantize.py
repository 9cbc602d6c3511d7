"""`fewhue quantize`: files, folders or a pipe in, palette images out."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import fewhue

from .._files.aliases import Uint8Array
from .._files.source import name_of
from .._files.write import FORMATS
from . import options, report
from .batch import available_cores, run_batch
from .console import EXPECTED_ERRORS, Exit, UsageError, complain, describe, progress
from .convert import Converted, Settings, convert
from .deliver import Policy, deliver, keep_original
from .inputs import STANDARD_STREAM, frames_of, is_stream
from .outputs import add_force
from .plan import Destination, Job, plan
from .report import Outcome

SUMMARY = "reduce images, folders of images or animations to a palette"

_DEFAULT_SUFFIX = "-fewhue"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="an image, a folder, or - for standard input"
    )
    output = parser.add_argument_group("output")
    where = output.add_mutually_exclusive_group().add_argument
    where("-o", "--output", metavar="PATH", help="a file, a folder, or - for standard output")
    where("--in-place", action="store_true", help="replace each input, unless it would not shrink")
    where(
        "--suffix",
        default=_DEFAULT_SUFFIX,
        metavar="TEXT",
        help="without -o, write NAME+TEXT beside each input (default: %(default)s)",
    )
    add = output.add_argument
    add("--format", choices=dict.fromkeys(FORMATS.values()), help="default: png, or gif for a GIF")
    add_force(output)
    add("--skip-if-larger", action="store_true", help="write only results that are smaller")
    add("--json", action="store_true", help="print a report on every file")
    add("-q", "--quiet", action="store_true", help="print only errors")

    palette = options.add_palette_options(parser)
    add = palette.add_argument
    add("--shared-palette", action="store_true", help="design one palette for all the inputs")
    add(
        "--target-psnr",
        type=options.positive_number,
        metavar="DB",
        help="use the fewest colours, up to -c, that reach this quality",
    )
    options.add_dither_options(parser)
    options.add_slack(parser.add_argument_group("animated input"))
    options.add_run_options(parser)
    options.add_method_options(parser)


def run(arguments: argparse.Namespace) -> Exit:
    _check_combinations(arguments)
    settings = Settings(
        options.palette_keywords(arguments),
        options.mapping_keywords(arguments),
        options.given(arguments, "slack"),
        arguments.max_pixels,
    )
    options.check_keywords(settings.palette, settings.mapping)
    jobs = plan(
        arguments.inputs,
        Destination(
            arguments.output,
            arguments.suffix,
            arguments.format,
            arguments.in_place,
            arguments.force,
        ),
    )
    piped = any(is_stream(job.output) for job in jobs)
    if arguments.json and jobs[0].output == STANDARD_STREAM:
        raise UsageError("--json and the image cannot share standard output; name a file with -o")
    if arguments.shared_palette and any(job.header for job in jobs):
        settings = _with_shared_palette(jobs, settings)

    by_job = dict(_process(jobs, settings, arguments))
    outcomes = [by_job[job] for job in jobs]
    status = report.exit_status(outcomes)
    if arguments.json:
        print(report.as_json(outcomes))
    elif not arguments.quiet and not (len(jobs) == 1 and status == Exit.FAILED):
        print(report.summary(outcomes), file=sys.stderr if piped else sys.stdout)
    return status


def _check_combinations(arguments: argparse.Namespace) -> None:
    if arguments.output == "" or arguments.suffix == "":
        raise UsageError("-o and --suffix cannot be empty; to replace the inputs, use --in-place")
    if arguments.in_place and arguments.format:
        raise UsageError("--in-place keeps each file's format, so --format cannot apply")
    if arguments.shared_palette and (clash := options.given(arguments, "palette", "target_psnr")):
        raise UsageError(f"--shared-palette cannot go with {options.flag_for(next(iter(clash)))}")


def _with_shared_palette(jobs: list[Job], settings: Settings) -> Settings:
    def pictures() -> Iterator[Uint8Array]:
        error = None
        readable = False
        for job in jobs:
            try:
                for pixels in frames_of(job.source, settings.max_pixels):
                    readable = True
                    yield pixels
            except EXPECTED_ERRORS as caught:
                error = caught  # It is reported when the file's own turn comes.
        if error and not readable:
            raise error

    shared = {
        name: settings.mapping[name] for name in ("space", "threads") if name in settings.mapping
    }
    palette = fewhue.design_palette(pictures(), **settings.palette, **shared)
    mapping = settings.mapping
    if settings.palette.get("method", "auto") != "auto":
        mapping = {"space": "rgb", **mapping}  # the space that the palette was designed in
    return replace(settings, palette={"palette": palette}, mapping=mapping)


def _process(
    jobs: list[Job], settings: Settings, arguments: argparse.Namespace
) -> Iterator[tuple[Job, Outcome]]:
    policy = Policy(
        force=arguments.force or arguments.in_place,
        skip_if_larger=arguments.skip_if_larger,
        prescribed_colors=any(name in settings.palette for name in ("palette", "keep", "bits")),
    )

    def work(job: Job, threads: int) -> Converted | None:
        if job.header is None:
            return None
        # The target is measured against the input, so each run in place would lose that much again.
        if job.in_place and job.header.indexed and "target_psnr" in settings.palette:
            return None
        return convert(job, replace(settings, mapping={**settings.mapping, "threads": threads}))

    def pixels(job: Job) -> int:
        return job.header.pixels if job.header else 0

    batch = run_batch(jobs, work, pixels, arguments.threads or available_cores())
    with closing(batch), progress(len(jobs), "file", quiet=arguments.quiet) as advance:
        for job, future in batch:
            try:
                converted = future.result()
                if job.problem:
                    outcome = _failure(job, job.problem)
                else:
                    outcome = deliver(job, converted, policy) if converted else keep_original(job)
            except BrokenPipeError:
                raise
            except EXPECTED_ERRORS as error:
                outcome = _failure(job, describe(error))
            if outcome.target_reached is False:
                complain(
                    f"{job.name}: {arguments.target_psnr:g} dB was not reached; "
                    f"wrote the best result, with {outcome.colors} colours"
                )
            advance()
            yield job, outcome


def _failure(job: Job, cause: str) -> Outcome:
    name = name_of(job.source)
    complain(cause if cause.startswith((name, job.output)) else f"{name}: {cause}")
    return Outcome(job.name, job.output, "failed", error=cause)
