"""Writing one result of `fewhue quantize`, or keeping the original in its place."""

import os
import shutil
from dataclasses import dataclass

from .convert import Converted
from .inputs import STANDARD_STREAM
from .outputs import check_output, open_output
from .plan import Job
from .report import Outcome

# An animation loses a little on every pass. Insisting on a real saving stops
# repeated runs in place from wearing a file down.
_LARGEST_SHARE_OF_ANIMATION = 0.9


@dataclass(frozen=True)
class Policy:
    """When a result may be written."""

    force: bool
    skip_if_larger: bool
    prescribed_colors: bool  # The original does not do as a stand-in for the result.


def deliver(job: Job, converted: Converted, policy: Policy) -> Outcome:
    """Write a result unless its size rules it out."""
    with converted.contents as contents:
        before, after = _input_bytes(job), contents.seek(0, os.SEEK_END)
        worth_it = after < before
        if job.in_place and policy.prescribed_colors:
            if after > before:
                raise ValueError(f"{job.name} would grow from {before} to {after} bytes; use -o")
            worth_it = True
        elif job.in_place and job.header and job.header.animated:
            worth_it = after <= before * _LARGEST_SHARE_OF_ANIMATION
        if not worth_it and (job.in_place or policy.skip_if_larger):
            return keep_original(job)
        check_output(job.output, force=policy.force)  # It may have appeared since the plan.
        contents.seek(0)
        with open_output(job.output) as file:
            shutil.copyfileobj(contents, file)
    return Outcome(
        job.name, job.output, "written", before, after, converted.colors, converted.target_reached
    )


def keep_original(job: Job) -> Outcome:
    """Write nothing; but whatever reads standard output gets the input in place of a result."""
    if job.output == STANDARD_STREAM:
        with open_output(job.output) as file:
            if isinstance(job.source, str):
                with open(job.source, "rb") as original:
                    shutil.copyfileobj(original, file)
            else:
                job.source.seek(0)
                shutil.copyfileobj(job.source, file)
    size = _input_bytes(job)
    return Outcome(job.name, job.output, "kept", size, size)


def _input_bytes(job: Job) -> int:
    if isinstance(job.source, str):
        return os.path.getsize(job.source)
    return job.source.seek(0, os.SEEK_END)
