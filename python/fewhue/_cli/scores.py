"""The scores of `fewhue compare`, as tables, CSV, JSON or a plot."""

import argparse
import csv
import json
import math
import sys
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from .console import print_table


class Score(NamedTuple):
    """One row of the table. `colors` were asked for, and `used` came out."""

    method: str
    colors: int
    used: int
    mae: float
    mse: float
    psnr: float
    milliseconds: float
    ssimulacra2: float
    delta_e: float
    palette_milliseconds: float
    image: str
    history: tuple[float, ...]  # of the first seed


def mean_point(scores: list[Score], method: str, colors: int) -> tuple[float, float]:
    chosen = [s for s in scores if (s.method, s.colors) == (method, colors)]
    return fmean(s.palette_milliseconds for s in chosen), fmean(s.mse for s in chosen)


def plot(lines: dict[str, list[tuple[float, float]]], time_label: str, error_label: str) -> Any:
    """Return a matplotlib figure of error against time, with a named line for each method."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogFormatter

    figure = Figure(figsize=(8.5, 5.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel=time_label, ylabel=error_label)
    for name, points in lines.items():
        shown = np.maximum(points, 0.01)  # A logarithmic axis has no zero.
        axes.plot(*shown.T, "o-")
        axes.annotate(name, shown[-1], (6, -3), textcoords="offset points", size=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter="{x:g}", minor_formatter=LogFormatter(minor_thresholds=(2, 1)))
    axes.margins(x=0.15)
    axes.grid(alpha=0.25, which="both")
    return figure


def print_scores(scores: list[Score], arguments: argparse.Namespace) -> None:
    if arguments.json:
        # JSON has no infinity, which is the PSNR of an exact result.
        rows = [s._asdict() | ({"psnr": None} if math.isinf(s.psnr) else {}) for s in scores]
        print(json.dumps(rows, indent=2))
    elif arguments.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Score._fields[:-1])
        for s in scores:
            # A spreadsheet would take a name that starts like this for a formula.
            name = f"./{s.image}" if s.image[0] in "=+-@\t\r" and s.image != "-" else s.image
            writer.writerow([*(round(v, 4) if isinstance(v, float) else v for v in s[:-2]), name])
    elif arguments.tables or len({s.image for s in scores}) > 1:
        for title, field in ("MAE", "mae"), ("MSE", "mse"), ("palette, ms", "palette_milliseconds"):
            cells: dict[tuple[str, str], list[str]] = {}
            for s in scores:
                cells.setdefault((s.image, str(s.colors)), []).append(f"{getattr(s, field):.2f}")
            header = [title, "colours", *dict.fromkeys(s.method for s in scores)]
            print_table([header, *([*cell, *row] for cell, row in cells.items())])
            print()
    else:
        table = [["method", "colours", "used", "MAE", "MSE", "PSNR", "ms", "SSIMULACRA2"]]
        table[0] += ["delta E", "palette ms"]
        for score in sorted(scores, key=lambda score: (score.colors, score.mse)):
            table.append([f"{v:.2f}" if isinstance(v, float) else str(v) for v in score[:-2]])
        print_table(table)
