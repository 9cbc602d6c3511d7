"""Writing one result, or letting the original stand in for it."""

import os
import shutil
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import IO

from .outputs import check_output, open_output
from .plan import Destination, Job
from .report import Outcome

# An animation loses a little on every pass. Insisting on a real saving stops
# repeated runs in place from wearing a file down.
_LARGEST_SHARE_OF_ANIMATION = 0.9


@dataclass(frozen=True)
class Converted:
    """An encoded file that is waiting to be written."""

    data: bytes
    colors: int | None = None
    target_reached: bool | None = None
    prescribed: bool = False  # It has colours that the user named, and the original does not.


def deliver(job: Job, converted: Converted | None, to: Destination) -> Outcome:
    """Write a result, unless there is none or its size rules it out."""
    force = to.force or to.in_place
    with open_source(job) as original:
        before = original.seek(0, os.SEEK_END)
    if converted is None or not _is_wanted(job, converted, before, to):
        if job.copy:
            _copy_original(job, job.copy, force)
        return Outcome(job.name, job.copy or job.output, "kept", before, before)
    check_output(job.output, force=force)  # It may have appeared since the plan.
    with open_output(job.output) as file:
        file.write(converted.data)
    sizes = before, len(converted.data)
    return Outcome(
        job.name, job.output, "written", *sizes, converted.colors, converted.target_reached
    )


def open_source(job: Job) -> AbstractContextManager[IO[bytes]]:
    """Give a job's input as a file."""
    return open(job.source, "rb") if isinstance(job.source, str) else nullcontext(job.source)


def _is_wanted(job: Job, converted: Converted, before: int, to: Destination) -> bool:
    assert job.header
    after = len(converted.data)
    if not job.in_place:
        return after < before or not to.skip_if_larger
    if not converted.prescribed:
        share = _LARGEST_SHARE_OF_ANIMATION if job.header.animated else 1
        return after < before * share
    # An indexed file only swaps one palette for another, which may be longer.
    if after > before and (job.header.mode != "P" or to.skip_if_larger):
        raise ValueError(f"{job.name} would grow from {before} to {after} bytes; use -o")
    return True


def _copy_original(job: Job, copy: str, force: bool) -> None:
    check_output(copy, force=force)
    with open_source(job) as original, open_output(copy) as file:
        original.seek(0)
        shutil.copyfileobj(original, file)
    if force and copy != job.output and os.path.isfile(job.output):
        os.remove(job.output)  # It was to be overwritten, and shows an earlier picture.
