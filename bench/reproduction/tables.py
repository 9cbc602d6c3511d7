"""The first paper's Tables III to V, the second paper's PSNR, and what they show."""

import csv
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from common import geomean, load_folder, print_table, published_mse

from .measure import PUBLISHED, Figures, mean_of, run

SEEDS = range(5)
BOUNDS = Path(__file__).parents[2] / "tests" / "methods" / "mse_bounds.csv"
SECOND_PAPER = ["cheng", "pei-lo-som", "fs-som", "tasom"]

Cell = tuple[str, int]  # an image and a count of colours
Results = dict[Cell, dict[str, Figures]]
Published = dict[Cell, dict[str, str]]


def measure_all(cells: Iterable[Cell]) -> Results:
    images = load_folder("paper")
    return {
        (name, colors): {
            method: mean_of(run(images[name], colors, method, seed=seed)[1] for seed in SEEDS)
            for method in PUBLISHED
        }
        for name, colors in tqdm(cells, file=sys.stderr, disable=None)
    }


def print_cells(
    title: str, cells: Iterable[Cell], methods: list[str], text: Callable[[Cell, str], str]
) -> None:
    print(f"\n### {title}")
    rows = ([*cell, *(text(cell, method) for method in methods)] for cell in cells)
    print_table(["image", "colours", *methods], rows)


def print_summary(ours: Results, published: Published, bounds: list[dict[str, str]]) -> None:
    def ratio(method: str, column: str) -> float:
        return geomean(ours[cell][method].mse / float(published[cell][column]) for cell in ours)

    def row(method: str, column: str, bound: str) -> list[str]:
        figures = [ours[cell][method] for cell in ours]
        return [
            f"`{method}`",
            column,
            f"{ratio(method, column):.3f}",
            bound if ratio(method, column) <= float(bound) else f"{bound} MISSED",
            f"{ratio(method, 'best_known'):.3f}",
            f"{fmean(each.mae for each in figures):.2f}",
            f"{1000 * fmean(each.seconds for each in figures):.1f}",
        ]

    print("\n### Summary")
    header = ["method", "column", "MSE / column", "at most", "MSE / best known", "MAE", "ms"]
    print_table(header, (row(**bound) for bound in bounds))


def print_main_claim(ours: Results, published: Published) -> None:
    def row(label: object, cells: list[Cell]) -> list[object]:
        pairs = [(ours[cell]["importance-som"], ours[cell]["dekker-som"]) for cell in cells]
        theirs = [float(published[cell]["PM"]) / float(published[cell]["SOM"]) for cell in cells]
        return [
            label,
            f"{geomean(theirs):.3f}",
            f"{geomean(a.mse / b.mse for a, b in pairs):.3f}",
            f"{sum(ratio < 1 for ratio in theirs)} of {len(cells)}",
            f"{sum(a.mse < b.mse for a, b in pairs)} of {len(cells)}",
            f"{sum(a.seconds for a, _ in pairs) / sum(b.seconds for _, b in pairs):.2f}",
        ]

    print("\n### importance-som over dekker-som")
    counts = sorted({colors for _, colors in ours})
    rows = [row(colors, [cell for cell in ours if cell[1] == colors]) for colors in counts]
    header = ["colours", "MSE, paper", "MSE, here", "lower, paper", "lower, here", "time, here"]
    print_table(header, [*rows, row("all", list(ours))])


def print_equal_work() -> None:
    """Dekker's map can skip pixels too. At one in three it learns as many as the paper's does."""
    images = load_folder("paper").values()

    def figures(colors: int, method: str, **options: int) -> list[Figures]:
        return [
            mean_of(run(image, colors, method, seed=seed, **options)[1] for seed in SEEDS)
            for image in images
        ]

    def row(colors: int) -> list[object]:
        pairs = [
            *zip(
                figures(colors, "importance-som"),
                figures(colors, "dekker-som", sampling=3),
                strict=True,
            )
        ]
        return [
            colors,
            f"{geomean(a.mse / b.mse for a, b in pairs):.3f}",
            f"{geomean(a.seconds / b.seconds for a, b in pairs):.2f}",
        ]

    print_table(["colours", "MSE", "time"], map(row, (32, 64, 128, 256)))


def print_all() -> None:
    published = {(row["image"], int(row["colors"])): row for row in published_mse()}
    with BOUNDS.open(newline="") as file:
        bounds = list(csv.DictReader(file))
    columns = {row["method"]: row["column"] for row in bounds if row["column"] != "best_known"}
    ours = measure_all(published)

    print_cells("Table III: MAE", ours, [*columns], lambda c, m: f"{ours[c][m].mae:.1f}")
    print_cells(
        "Table IV: MSE, with the published figure in brackets",
        ours,
        [*columns],
        lambda c, m: f"{ours[c][m].mse:.1f} ({published[c][columns[m]]})",
    )
    print_cells(
        "Table V: palette phase, ms",
        ours,
        [*columns],
        lambda c, m: f"{1000 * ours[c][m].seconds:.1f}",
    )
    print_cells(
        "The second paper: PSNR, dB",
        [cell for cell in ours if cell[0] in ("lenna", "peppers", "mandrill")],
        SECOND_PAPER,
        lambda c, m: f"{ours[c][m].psnr:.2f}",
    )
    print_summary(ours, published, bounds)
    print_main_claim(ours, published)
