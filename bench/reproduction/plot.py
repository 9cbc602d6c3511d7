"""Error against time for every method and the peers."""

from pathlib import Path

import numpy as np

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

from .measure import cpu_times

COLORS = 256
OUTPUT = Path(__file__).parents[2] / "docs" / "images" / "error-against-time.png"
# Labels that would collide if they stood to the right: the offset in points, and the alignment.
LEFT, ABOVE = ((-6, -3), "right"), ((0, 6), "center")
LABEL_PLACES = dict.fromkeys(["importance-som", "median-cut", "fuzzy-cmeans"], ABOVE)
LABEL_PLACES |= dict.fromkeys(["pei-lo-som", "Pillow median cut"], LEFT)


def call_and_picture(name: str, image: Pixels) -> tuple[Call, Pixels]:
    """The peers cannot design a palette alone, so every time here includes the mapping."""
    if name in PEERS:
        return peer_call(name, image, COLORS), peer_picture(name, image, COLORS)

    def quantize() -> fewhue.Result:
        return fewhue.quantize(image, COLORS, method=name, space="rgb", threads=1)

    return quantize, quantize().to_array()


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
            times += cpu_times([call], 3)
            errors.append(fewhue.metrics.mse(image, picture) / float(row["best_known"]))
        points[name] = 1000 * geomean(times), geomean(errors)
    return points


def save(points: dict[str, tuple[float, float]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 5.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    groups = [
        ("fewhue's default, in RGB", ["auto"], "tab:red", "D"),
        ("published methods", [n for n in points if n not in ("auto", *PEERS)], "tab:blue", "o"),
        ("peers", PEERS, "dimgrey", "s"),
    ]
    for label, names, color, marker in groups:
        axes.scatter(*np.transpose([points[n] for n in names]), c=color, marker=marker, label=label)
        for name in names:
            offset, side = LABEL_PLACES.get(name, ((6, -3), "left"))
            axes.annotate(name, points[name], offset, textcoords="offset points", ha=side, size=9)
    axes.minorticks_off()
    for axis, ticks in (
        (axes.xaxis, [3, 10, 30, 100, 300, 1000]),
        (axes.yaxis, [1, 1.1, 1.25, 1.5, 2, 2.5, 3]),
    ):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.margins(x=0.13)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper right")
    axes.set_xlabel("Palette and mapping on one thread, ms")
    axes.set_ylabel("MSE / best known")
    axes.set_title(f"{COLORS} colours, eight photos: lower left is better")
    OUTPUT.parent.mkdir(exist_ok=True)
    figure.savefig(OUTPUT, dpi=100)
    fewhue.quantize(OUTPUT, 64).save(OUTPUT)


def draw() -> None:
    points = measure()
    rows = ([name, f"{ms:.1f}", f"{error:.3f}"] for name, (ms, error) in points.items())
    print_table(["method", "ms", "MSE / best known"], rows)
    save(points)
