"""`--report`: one HTML page of a run, with pictures of the worst results. See `page.html`."""

import argparse
import io
import math
import os
import re
from base64 import b64encode
from bisect import insort
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import IO

from .._files.base.names import extension_of, is_image_name
from . import pipeline
from .console import UsageError, size_text
from .job import Destination, Job, identity
from .outputs import check_output, open_output
from .report import Outcome, summary
from .spot import Spot, box_around, worst_spot

# More pictures, or larger ones, would make the page slow to open.
_MOST_VIEWS = 200
_MOST_VIEW_BYTES = 40_000_000
_WINDOW = 800  # the side of the part of a larger picture that is held
_ROWS_IN_GROUP = 200  # A browser lays out only the groups that are in sight.
_CHANGED = ("written", "shrinkable")
_START = b'<!doctype html>\n<meta charset="utf-8">\n<meta name="generator" content="fewhue">'


class Page:
    """Takes each view before the original is replaced, and holds only the worst."""

    def __init__(self, arguments: argparse.Namespace, jobs: list[Job]) -> None:
        self._arguments, name = arguments, arguments.report
        self._views: list[tuple[float, str, str]] = []  # a score, an output and its HTML
        self._cutoff = math.inf, ""  # the worst that found no room
        if extension_of(name) not in (".html", ".htm"):
            raise UsageError(f"{name}: the report's name must end in .html")
        is_earlier_report = os.path.isfile(name) and Path(name).read_bytes().startswith(_START)
        key = identity(name)
        self._jobs = [job for job in jobs if not (is_earlier_report and job.keys[0] == key)]
        if any(key in job.keys for job in self._jobs):
            raise UsageError(f"{name} is a file of the tree; give the report another name")
        check_output(name, force=arguments.force or is_earlier_report)

    def run(self, convert: pipeline.Convert, to: Destination) -> list[Outcome]:
        # A report that cannot be written must say so while the originals are still there.
        with open_output(self._arguments.report) as file:
            outcomes = pipeline.run_jobs(self._jobs, convert, to, self._arguments, self._look)
            file.write(self._html(outcomes))
        return outcomes

    def _look(self, job: Job, result: IO[bytes], score: float) -> None:
        if (score, job.output) >= self._cutoff:
            return
        with suppress(ValueError, MemoryError):  # HDR, for one, cannot be shown in sRGB.
            given = self._arguments
            spot = worst_spot(job.source, result, given.max_pixels, given.background)
            view = _view(spot, bool(job.header and job.header.animated))
            insort(self._views, (score, job.output, view))
        while self._views[_MOST_VIEWS:] or sum(len(v[2]) for v in self._views) > _MOST_VIEW_BYTES:
            self._cutoff = self._views.pop()[:2]

    def _html(self, outcomes: list[Outcome]) -> bytes:
        views = {output: view for _, output, view in self._views}
        listed = sorted(filter(_is_listed, outcomes), key=_rank)
        rows = [_row(o, "" if o.error else views.get(o.output, "")) for o in listed]
        groups = (rows[at : at + _ROWS_IN_GROUP] for at in range(0, len(rows), _ROWS_IN_GROUP))
        files = "".join(f"<section>\n{''.join(group)}</section>\n" for group in groups)
        totals = escape(summary(listed, self._arguments))
        page = Path(__file__).with_suffix(".html").read_text("utf-8")
        start, middle, end = re.split("@TOTALS|@FILES", page)
        return (start + totals + middle + files + end).encode(errors="backslashreplace")


def _is_listed(outcome: Outcome) -> bool:
    """Leave out the other files that a tree brings along."""
    is_image = outcome.score is not None or is_image_name(os.path.basename(outcome.input))
    return is_image or bool(outcome.error)


def _rank(outcome: Outcome) -> tuple[bool, bool, bool, float, str]:
    score = math.inf if outcome.score is None else outcome.score
    is_fine = outcome.target_reached is not False
    return not outcome.error, is_fine, outcome.status not in _CHANGED, score, outcome.output


def _row(outcome: Outcome, view: str) -> str:
    before, after = outcome.input_bytes, outcome.output_bytes
    sizes = ["", "", ""]
    if before and after:
        sizes = [size_text(before), size_text(after), f"{1 - after / before:.0%}"]
    score = "" if outcome.score is None else f"{outcome.score:.1f}"
    note = outcome.error or outcome.left_alone or ""
    if outcome.target_reached is False:
        note = "it would miss the least quality"
    elif outcome.lossless and outcome.status in _CHANGED:
        note = "lossless"
    status = ": ".join(filter(None, [outcome.status, note.removeprefix(f"{outcome.input}: ")]))
    cells = [outcome.input, *sizes, score, status]
    row = "".join(f"<span>{escape(cell)}</span>" for cell in cells)
    return f'<div class="row {outcome.status}">{row}</div>{view}\n'


def _view(spot: Spot, is_animated: bool) -> str:
    width, height = spot.before.size
    box = box_around((spot.x, spot.y), (_WINDOW, _WINDOW), spot.before.size)
    x, y = spot.x - box[0], spot.y - box[1]
    caption = f"{width}x{height}"
    if spot.error:
        caption += f", worst at {spot.x}, {spot.y}"
        caption += f" in the frame at {spot.milliseconds / 1000:.2f} s" * is_animated
    caption += ". Only a part is shown." * (max(width, height) > _WINDOW)
    layers = ""
    for name, image in ("before", spot.before), ("after", spot.after):
        image.crop(box).save(png := io.BytesIO(), "png", compress_level=3)
        source = "data:image/png;base64," + b64encode(png.getvalue()).decode()
        layers += f'<div class="{name}"><img alt="{name}" src="{source}"></div>'
    return (
        f'<figure data-x="{x}" data-y="{y}"><div class="view">{layers}</div>'
        f'<input type="range" step="any" aria-label="Divider"><figcaption>{caption}</figcaption>'
        "</figure>"
    )
