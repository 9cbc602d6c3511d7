"""Writing one result, or letting the original stand in for it."""

import io
import math
import os
from collections.abc import Callable
from typing import IO, NamedTuple

from .._files.base.source import binary_file
from .inputs import is_stream
from .job import Destination, Job
from .mirror import copy_node, file_like
from .outputs import check_output, open_output
from .report import Outcome, Status

_PIECE_BYTES = 1 << 20
# `quantize` changes an animation on every run, so that stays unless a new one has under this share
# of its bytes. It stops repeated runs from wearing a file down.
_LARGEST_SHARE_OF_ANIMATION = 0.9
# `--check` asks for both savings, so that a slightly better encoder does not fail a whole site.
_WORTHWHILE_SHARE, _WORTHWHILE_BYTES = 0.05, 200

Look = Callable[[Job, IO[bytes], float], None]
"""Is shown a job's result and its score, while the input is still there."""


class Converted(NamedTuple):
    """An encoded file that is waiting to be written. An empty one means that nothing is."""

    file: IO[bytes]
    colors: int | None = None
    target_reached: bool | None = None
    prescribed: bool = False  # It has colours that the user named, and the original does not.
    is_input: bool = False  # It is the input, but for its text and camera data.
    score: float | None = None
    lossless: bool | None = None


def deliver(
    job: Job, converted: Converted | None, to: Destination, look: Look | None = None
) -> Outcome:
    """Write a result, unless there is none or its size rules it out."""
    if job.is_node:
        copy_node(job.name, job.output, force=to.force)
        return Outcome(job.name, job.output, job.skipped or "kept", 0, 0)
    result = converted.file if converted else io.BytesIO()
    with result, binary_file(job.source) as original:
        before, after = (file.seek(0, os.SEEK_END) for file in (original, result))
        if converted and after and _is_wanted(job, converted.prescribed, before, after, to):
            is_kept = converted.is_input and not job.in_place
            if look and not is_kept:
                look(job, result, converted.score or 0)
            original.close()  # Windows cannot replace an open file.
            if not to.check:
                _write(job, result, job.output, to, is_kept)
            status: Status = "shrinkable" if to.check else "kept" if is_kept else "written"
            details = before, after, converted.colors, converted.target_reached
            outcome = Outcome(job.name, job.output, status, *details)
            return outcome._replace(score=converted.score, lossless=converted.lossless)
        if job.copy and (after or not converted):
            _write(job, original, job.copy, to, True)
            if to.force and job.copy != job.output and os.path.isfile(job.output):
                os.remove(job.output)  # It was to be overwritten, and shows an earlier picture.
    reached = converted.target_reached if converted and converted.is_input else None
    status = job.skipped or "kept"
    outcome = Outcome(job.name, job.copy or job.output, status, before, before, None, reached)
    return outcome._replace(score=100.0, lossless=True) if job.header else outcome


def _is_wanted(job: Job, prescribed: bool, before: int, after: int, to: Destination) -> bool:
    assert job.header
    if to.check:
        is_worthwhile = before - after >= max(_WORTHWHILE_SHARE * before, _WORTHWHILE_BYTES)
        return is_worthwhile or before > (to.max_bytes or math.inf)
    if not job.in_place:
        return after < before or not to.skip_if_larger
    if not prescribed:
        return after < before * (_LARGEST_SHARE_OF_ANIMATION if job.header.animated else 1)
    # An indexed file only swaps one palette for another, which may be longer.
    if after > before and (job.header.mode != "P" or to.skip_if_larger):
        raise ValueError(f"{job.name} would grow from {before} to {after} bytes; use -o")
    return True


def _write(job: Job, source: IO[bytes], name: str, to: Destination, is_kept: bool) -> None:
    force = to.force or to.in_place
    check_output(name, force=force)  # It may have appeared since the plan.
    dated = os.stat(job.name) if to.keep_time and job.source == job.name else None
    source.seek(0)
    in_tree = file_like(job.name, name, force=force, same_time=is_kept) if job.in_tree else None
    with in_tree or open_output(name) as file:
        file.writelines(iter(lambda: source.read(_PIECE_BYTES), b""))
    if dated and not is_stream(name):
        os.utime(name, ns=(dated.st_atime_ns, dated.st_mtime_ns))
