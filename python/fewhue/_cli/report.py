"""What became of each file, as a summary, as JSON and as an exit status."""

from collections import Counter
from typing import Literal, NamedTuple

from .console import Exit, counted, size_text
from .inputs import STANDARD_STREAM


class Outcome(NamedTuple):
    """What became of one input. "kept" means that the result was dropped in its favour."""

    input: str
    output: str
    status: Literal["written", "kept", "failed"]
    input_bytes: int | None = None
    output_bytes: int | None = None
    colors: int | None = None
    target_reached: bool | None = None
    error: str | None = None
    left_alone: str | None = None  # what a result would have lost
    score: float | None = None
    lossless: bool | None = None


def exit_status(outcomes: list[Outcome]) -> Exit:
    """Return the status for the worst outcome."""
    if any(outcome.status == "failed" for outcome in outcomes):
        return Exit.FAILED
    missed = any(outcome.target_reached is False for outcome in outcomes)
    return Exit.TARGET_NOT_REACHED if missed else Exit.OK


def as_json(outcomes: list[Outcome]) -> str:
    """Return every outcome and the totals."""
    import json

    before, after = _totals(outcomes)
    files = [outcome._asdict() for outcome in outcomes]
    totals = {"input_bytes": before, "output_bytes": after, "saved_bytes": before - after}
    return json.dumps({"files": files, **totals}, indent=2)


def summary(outcomes: list[Outcome], *, copied: bool = False) -> str:
    """Return one line on the bytes saved."""
    before, after = _totals(outcomes)
    statuses = Counter(outcome.status for outcome in outcomes)
    if len(outcomes) == 1 and statuses["written"]:
        only = outcomes[0]
        what = "standard output" if only.output == STANDARD_STREAM else only.output
        what += f", {counted(only.colors, 'colour')}" if only.colors else ""
    else:
        what = f"{counted(statuses['written'], 'file')} written"
        kept = "copied unchanged" if copied else "kept unchanged"
        what += f", {statuses['kept']} {kept}" if statuses["kept"] else ""
        what += f", {statuses['failed']} failed" if statuses["failed"] else ""
    if not statuses["written"]:
        return what
    change = f"{size_text(abs(before - after))} {'saved' if after <= before else 'larger'}"
    share = abs(before - after) / before
    return f"{what}: {size_text(before)} -> {size_text(after)}, {change} ({share:.0%})"


def _totals(outcomes: list[Outcome]) -> tuple[int, int]:
    return sum(o.input_bytes or 0 for o in outcomes), sum(o.output_bytes or 0 for o in outcomes)
