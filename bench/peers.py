"""Quality and speed beside Pillow and libimagequant, on one thread."""

from functools import partial

import numpy as np

import fewhue
from common import (
    PEERS,
    Call,
    Pixels,
    geomean,
    least_times,
    load_folder,
    peer_call,
    peer_picture,
    print_table,
    published_mse,
    run_sections,
)

SEEDS = range(5)
OURS = {
    "fewhue, default": {},
    'fewhue, `effort="fast"`': {"effort": "fast"},
    'fewhue, `space="rgb"`': {"space": "rgb"},
    'fewhue, `space="rgb", effort="fast"`': {"space": "rgb", "effort": "fast"},
    'fewhue, `space="rgb", effort="best"`': {"space": "rgb", "effort": "best"},
}


def error_of(name: str, pixels: Pixels, colors: int) -> float:
    if name in OURS:
        results = (fewhue.quantize(pixels, colors, seed=seed, **OURS[name]) for seed in SEEDS)
        return float(np.mean([fewhue.metrics.mse(pixels, result) for result in results]))
    return fewhue.metrics.mse(pixels, peer_picture(name, pixels, colors))


def call_of(name: str, pixels: Pixels) -> Call:
    if name in OURS:
        return partial(fewhue.quantize, pixels, threads=1, **OURS[name])
    return peer_call(name, pixels)


def peers() -> None:
    names = [*OURS, *PEERS]
    paper = load_folder("paper")
    photos = load_folder("kodak").values()
    each = [least_times([call_of(name, pixels) for name in names], 3) for pixels in photos]
    times = dict(zip(names, np.mean(each, axis=0), strict=True))

    def row(name: str) -> list[str]:
        error = geomean(
            error_of(name, paper[cell["image"]], int(cell["colors"])) / float(cell["best_known"])
            for cell in published_mse()
        )
        time = times[name]
        versus = (
            f"{time / times['Pillow fast octree']:.2f}",
            f"{times['libimagequant'] / time:.1f}",
        )
        return [name, f"{error:.4f}", f"{time * 1e3:.1f}", *versus]

    header = ["MSE / best known", "Kodak, ms", "time / fast octree", "speed / libimagequant"]
    print_table(["quantizer", *header], map(row, names))


if __name__ == "__main__":
    run_sections({"peers": peers})
