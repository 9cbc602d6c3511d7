"""The first paper's Table IV beside ours, the second paper's PSNR, and what they show."""

import csv
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import fewhue
from common import geomean, load_folder, print_table, published_mse

from .measure import COUNTS, PUBLISHED, SEEDS, Cell, Scores, compare

BOUNDS = Path(__file__).parents[2] / "tests" / "methods" / "mse_bounds.csv"
SECOND_PAPER = ["cheng", "pei-lo-som", "fs-som", "tasom"]


def published(column: str) -> Scores:
    rows = published_mse()
    return {(row["image"], int(row["colors"])): {"mse": float(row[column])} for row in rows}


def ratio(a: Scores, b: Scores, cells: Iterable[Cell], figure: str = "mse") -> float:
    return geomean(a[cell][figure] / b[cell][figure] for cell in cells)


def print_all() -> None:
    with BOUNDS.open(newline="") as file:
        bounds = list(csv.DictReader(file))
    ours, best = {method: compare(method) for method in PUBLISHED}, published("best_known")

    def row(method: str, column: str, bound: str) -> list[str]:
        scores = ours[method]
        against = ratio(scores, published(column), best)
        mae = fmean(score["mae"] for score in scores.values())
        verdict = bound if against <= float(bound) else f"{bound} MISSED"
        ratios = f"{against:.3f}", f"{ratio(scores, best, best):.3f}"
        return [f"`{method}`", column, *ratios, f"{mae:.2f}", verdict]

    header = ["method", "column", "MSE / column", "MSE / best known", "MAE", "at most"]
    print_table(header, (row(**bound) for bound in bounds))
    cells = [cell for cell in best if cell[0] in ("lenna", "peppers", "mandrill")]
    rows = ([*cell, *(f"{ours[m][cell]['psnr']:.2f}" for m in SECOND_PAPER)] for cell in cells)
    print_table(["image", "colours", *SECOND_PAPER], rows)


def print_maps() -> None:
    """The paper's map over Dekker's, which at one pixel in three learns as many as it does."""
    ours = compare("importance-som"), compare("dekker-som")
    theirs, third = (published("PM"), published("SOM")), compare("dekker-som", "--sampling=3")

    def row(label: object, cells: list[Cell]) -> list[object]:
        wins = (sum(a[c]["mse"] < b[c]["mse"] for c in cells) for a, b in (theirs, ours))
        return [
            label,
            *(f"{ratio(*pair, cells):.3f}" for pair in (theirs, ours)),
            *(f"{count} of {len(cells)}" for count in wins),
            f"{ratio(*ours, cells, 'palette_milliseconds'):.2f}",
            f"{ratio(ours[0], third, cells):.3f}",
            f"{ratio(ours[0], third, cells, 'palette_milliseconds'):.2f}",
        ]

    header = ["colours", "MSE, paper", "MSE, here", "lower, paper", "lower, here", "time"]
    header += ["MSE, equal pixels", "time, equal pixels"]
    rows = [row(colors, [cell for cell in third if cell[1] == colors]) for colors in COUNTS]
    print_table(header, [*rows, row("all", list(third))])


def print_importance() -> None:
    """Each variant's MSE over that of the method as it is."""
    images = load_folder("paper").values()

    def errors(colors: int, level: float | None = None, **options: Any) -> float:
        def error(image: Any, seed: int) -> float:
            own = None if level is None else np.full(image.shape[:2], level, np.float32)
            keywords = {"method": "importance-som", "seed": seed, "threads": 1, **options}
            return fewhue.metrics.mse(
                image, fewhue.quantize(image, colors, importance=own, **keywords)
            )

        return geomean(fmean(error(image, seed) for seed in range(SEEDS)) for image in images)

    variants: dict[str, dict[str, Any]] = {
        "No importance: a map of zeros": {"level": 0},
        "The same importance for all colours: a map of 0.3": {"level": 0.3},
        "Importance sets the rate alone: `radius=0`": {"radius": 0},
        '`importance_of="pixel"`': {"importance_of": "pixel"},
        '`spending="halve"`': {"spending": "halve"},
        '`spending="never"`': {"spending": "never"},
    }
    usual = {colors: errors(colors) for colors in COUNTS}
    rows = (
        [name, *(f"{errors(colors, **options) / usual[colors]:.2f}" for colors in COUNTS)]
        for name, options in variants.items()
    )
    print_table(["variant", *map(str, COUNTS)], rows)
