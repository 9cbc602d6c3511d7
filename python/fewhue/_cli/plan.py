"""Deciding, before any work, which file each image becomes. `tree.py` plans whole trees.

Either the user named one output, or each is named after its input: over it, beside it, or in a
folder.
"""

import os
from collections.abc import Container, Iterator

from .._files.base.names import WRITTEN_FORMATS, extension_of, format_for, is_image_name
from .console import UsageError, checking_arguments
from .inputs import STANDARD_STREAM, images_in, is_stream
from .job import Destination, Job, check_collisions, distinct, identity, looked_into, passed_over


def plan(names: list[str], to: Destination, taken: Container[str] | None = None) -> list[Job]:
    """Return the jobs, or raise UsageError. `taken` limits the extensions taken from folders."""
    named = named_output(names, to)
    found = [Job.of(names[0], named)] if named else _found(names, to, taken)
    jobs = [passed_over(j, to) or looked_into(j, to, output_is_named=bool(named)) for j in found]
    check_collisions(jobs)
    return jobs


def named_output(names: list[str], to: Destination) -> str | None:
    """Return the one file or stream to write, or None if outputs are named after their inputs."""
    if to.output == "" or to.suffix == "":
        raise UsageError("-o and --suffix cannot be empty; to replace the inputs, use --in-place")
    if to.in_place and to.format:
        raise UsageError("--in-place keeps each file's format, so --format cannot apply")
    if len(names) > 1 and STANDARD_STREAM in names:
        raise UsageError("standard input (-) must be the only input")
    first, output = names[0], to.output
    if output is None:
        if is_stream(first) and (to.in_place or len(names) > 1):
            raise UsageError(f"{first} is not a file; give it alone, with -o FILE or -o -")
        return STANDARD_STREAM if is_stream(first) else None

    taken = is_stream(output) or os.path.isfile(output)
    if len(names) > 1 or os.path.isdir(first):
        if taken or (extension_of(output) in WRITTEN_FORMATS and not os.path.isdir(output)):
            raise UsageError(f"-o must be a folder for a folder or several inputs, not {output}")
        return None
    if os.path.isdir(output) or not (taken or extension_of(output)):
        if is_stream(first):
            raise UsageError(f"{first} has no name to use in the folder {output}; name a file")
        return None
    if not is_stream(output):
        with checking_arguments():
            format_for(output, to.format, to.formats)
    return output


def without_output(names: list[str], to: Destination) -> list[str]:
    """Leave out the folder of an earlier run, which the pattern * brings along."""
    if to.output and len(names) > 1:
        return [name for name in names if identity(name) != identity(to.output)]
    return names


def _found(names: list[str], to: Destination, taken: Container[str] | None) -> list[Job]:
    jobs = distinct(job for name in without_output(names, to) for job in _jobs_of(name, to, taken))
    if to.output is None and not to.in_place:
        # The pattern *.png brings along the results of an earlier run.
        results = {job.keys[1] for job in jobs if job.name != job.output}
        jobs = [job for job in jobs if job.keys[0] not in results]
    if not jobs and not to.in_place:
        raise UsageError(
            "there is no PNG or GIF, other than earlier results; use -o"
            if taken
            else f"there is no image, other than earlier results, whose names end in {to.suffix}"
        )
    return jobs


def _jobs_of(name: str, to: Destination, taken: Container[str] | None) -> Iterator[Job]:
    if not os.path.isdir(name):
        yield _job_for(name, os.path.basename(name), to)
        return
    for path in images_in(name, without=to.output, may_be_empty=to.check):
        if os.path.isdir(path) or not is_image_name(os.path.basename(path)):
            yield Job.of(path, path)  # a folder that could not be listed, which fails in its turn
        elif (taken is None or extension_of(path) in taken) and _is_taken_from_folder(path, to):
            yield _job_for(path, os.path.relpath(path, name), to)


def _is_taken_from_folder(path: str, to: Destination) -> bool:
    if to.in_place:
        # A link may lead out of the folder. If it does not, its file is found anyway.
        return not os.path.islink(path)
    is_earlier_result = os.path.splitext(path)[0].endswith(to.suffix)
    return to.output is not None or not is_earlier_result


def _job_for(path: str, relative: str, to: Destination) -> Job:
    if to.in_place or to.excludes(path):
        return Job.of(path, path)
    extension = "." + (to.format or ("gif" if extension_of(path) == ".gif" else "png"))
    if to.output is None:
        return Job.of(path, os.path.splitext(path)[0] + to.suffix + extension)
    return Job.of(path, os.path.join(to.output, os.path.splitext(relative)[0] + extension))
