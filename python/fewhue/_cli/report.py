"""What became of each file, as a summary, as JSON and as an exit status."""

import argparse
import sys
from collections import Counter
from typing import Literal, NamedTuple

from .console import Exit, counted, size_text
from .inputs import STANDARD_STREAM, is_stream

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


def conclude(outcomes: list[Outcome], arguments: argparse.Namespace) -> Exit:
    """Print what was asked for, and return the status for the worst outcome."""
    if arguments.json:
        import json

        before, after = _totals(outcomes)
        totals = {"input_bytes": before, "output_bytes": after, "saved_bytes": before - after}
        print(json.dumps({"files": [o._asdict() for o in outcomes], **totals}, indent=2))
    else:
        for name, _, status, old, new, *_ in outcomes:
            if status == "shrinkable":
                print(f"{name}: {size_text(old or 0)} -> {size_text(new or 0)}")
        if not arguments.quiet and not (len(outcomes) == 1 and outcomes[0].error):
            piped = outcomes and not arguments.copies_tree and is_stream(outcomes[0].output)
            print(summary(outcomes, arguments), file=sys.stderr if piped else sys.stdout)
    if any(outcome.status in ("failed", "shrinkable") for outcome in outcomes):
        return Exit.FAILED
    missed = any(outcome.target_reached is False for outcome in outcomes)
    return Exit.TARGET_NOT_REACHED if missed and not arguments.check else Exit.OK


def _totals(outcomes: list[Outcome]) -> tuple[int, int]:
    return sum(o.input_bytes or 0 for o in outcomes), sum(o.output_bytes or 0 for o in outcomes)
