"""Error against time for every method and the peers."""

from pathlib import Path

import fewhue
from common import (
    PEERS,
    Call,
    Pixels,
    geomean,
    load_folder,
    peer_call,
    peer_picture,
    print_table,
    published_mse,
)
from fewhue._cli.scores import plot

from .measure import cpu_times, quantizer

COLORS = 256
OUTPUT = Path(__file__).parents[2] / "docs" / "images" / "error-against-time.png"
# Labels that would collide if they stood to the right.
LEFT = ["importance-som", "pei-lo-som", "libimagequant"]


def call_and_picture(name: str, image: Pixels) -> tuple[Call, Pixels]:
    """The peers cannot design a palette alone, so every time here includes the mapping."""
    if name in PEERS:
        return peer_call(name, image, COLORS), peer_picture(name, image, COLORS)

    call = quantizer(image, COLORS, name)
    return call, call().to_array()


def measure() -> dict[str, tuple[float, float]]:
    """Return milliseconds and MSE over the best known, as geometric means over the images."""
    rows = [row for row in published_mse() if int(row["colors"]) == COLORS]
    images = load_folder("paper")
    points = {}
    for name in [*fewhue.methods(), *PEERS]:
        times, errors = [], []
        for row in rows:
            image = images[row["image"]]
            call, picture = call_and_picture(name, image)
            times += cpu_times([call], 2)
            errors.append(fewhue.metrics.mse(image, picture) / float(row["best_known"]))
        points[name] = 1000 * geomean(times), geomean(errors)
    return points


def save(points: dict[str, tuple[float, float]]) -> None:
    lines = {name: [point] for name, point in points.items()}
    figure = plot(lines, "Palette and mapping, ms of CPU time", "MSE / best known")
    [axes] = figure.axes
    for name, line, label in zip(points, axes.lines, axes.texts, strict=True):
        line.set_color("tab:red" if name == "auto" else "dimgrey" if name in PEERS else "tab:blue")
        if name in LEFT:
            label.set(position=(-6, -3), ha="right")
    axes.minorticks_off()
    for axis, ticks in (
        (axes.xaxis, [2, 5, 10, 20, 50, 100, 200]),
        (axes.yaxis, [1, 1.1, 1.25, 1.5, 2, 2.5, 3]),
    ):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_title(f"{COLORS} colours, eight photos: lower left is better")
    OUTPUT.parent.mkdir(exist_ok=True)
    figure.savefig(OUTPUT, dpi=100)
    fewhue.quantize(OUTPUT, 64).save(OUTPUT)


def draw() -> None:
    points = measure()
    rows = ([name, f"{ms:.1f}", f"{error:.3f}"] for name, (ms, error) in points.items())
    print_table(["method", "ms", "MSE / best known"], rows)
    save(points)
