"""What became of each file, as a summary, as JSON and as an exit status."""

import argparse
from collections import Counter
from typing import Literal, NamedTuple, TextIO

from .console import Exit, counted, size_text
from .inputs import STANDARD_STREAM

Status = Literal["written", "shrinkable", "kept", "up-to-date", "excluded", "failed"]


class Outcome(NamedTuple):
    """What became of one input. "kept" means that the result was dropped in its favour."""

    input: str
    output: str
    status: Status
    input_bytes: int | None = None
    output_bytes: int | None = None
    colors: int | None = None
    target_reached: bool | None = None
    error: str | None = None
    left_alone: str | None = None  # what a result would have lost
    score: float | None = None
    lossless: bool | None = None


def exit_status(outcomes: list[Outcome], *, check: bool) -> Exit:
    """Return the status for the worst outcome."""
    if any(outcome.status in ("failed", "shrinkable") for outcome in outcomes):
        return Exit.FAILED
    missed = not check and any(outcome.target_reached is False for outcome in outcomes)
    return Exit.TARGET_NOT_REACHED if missed else Exit.OK


def _as_json(outcomes: list[Outcome]) -> str:
    """Return every outcome and the totals."""
    import json

    before, after = _totals(outcomes)
    files = [outcome._asdict() for outcome in outcomes]
    totals = {"input_bytes": before, "output_bytes": after, "saved_bytes": before - after}
    return json.dumps({"files": files, **totals}, indent=2)


def summary(outcomes: list[Outcome], arguments: argparse.Namespace) -> str:
    """Return one line on the bytes saved."""
    before, after = _totals(outcomes)
    statuses, check = Counter(outcome.status for outcome in outcomes), arguments.check
    changed = statuses["written"] + statuses["shrinkable"]
    if len(outcomes) == 1 and statuses["written"]:
        only = outcomes[0]
        what = "standard output" if only.output == STANDARD_STREAM else only.output
        what += f", {counted(only.colors, 'colour')}" if only.colors else ""
    else:
        kept = "copied unchanged" if arguments.copies_tree else "kept unchanged"
        words: dict[Status, str] = {"kept": "would not" if check else kept}
        words |= {"up-to-date": "up to date", "excluded": "excluded", "failed": "failed"}
        what = f"{counted(changed, 'file')} {'would shrink' if check else 'written'}"
        what += "".join(f", {statuses[s]} {word}" for s, word in words.items() if statuses[s])
    if not changed:
        return what
    change = "to save" if check else "saved" if after <= before else "larger"
    change = f"{size_text(abs(before - after))} {change} ({abs(before - after) / before:.0%})"
    return f"{what}: {size_text(before)} -> {size_text(after)}, {change}"


def print_report(outcomes: list[Outcome], arguments: argparse.Namespace, file: TextIO) -> None:
    if arguments.json:
        print(_as_json(outcomes))
        return
    for name, _, status, before, after, *_ in outcomes:
        if status == "shrinkable":
            print(f"{name}: {size_text(before or 0)} -> {size_text(after or 0)}")
    if not arguments.quiet and not (len(outcomes) == 1 and outcomes[0].error):
        print(summary(outcomes, arguments), file=file)


def _totals(outcomes: list[Outcome]) -> tuple[int, int]:
    return sum(o.input_bytes or 0 for o in outcomes), sum(o.output_bytes or 0 for o in outcomes)
