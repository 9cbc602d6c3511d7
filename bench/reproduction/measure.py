"""One method's error and the time of its palette phase."""

import time
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import fewhue
from common import Call, Pixels, least_times

PUBLISHED = [name for name in fewhue.methods() if name != "auto"]


class Figures(NamedTuple):
    mae: float
    mse: float
    psnr: float
    seconds: float


def cpu_times(calls: Sequence[Call], repeats: int) -> list[float]:
    """Return each call's least CPU time, the measure of the first paper."""
    return least_times(calls, repeats, time.process_time)


def designer(image: Pixels, colors: int, method: str, **options: Any) -> Call:
    return lambda: fewhue.design_palette(
        image, colors, method=method, space="rgb", threads=1, **options
    )


def run(image: Pixels, colors: int, method: str, **options: Any) -> tuple[Pixels, Figures]:
    """Return the palette and its figures."""
    design = designer(image, colors, method, **options)
    start = time.process_time()
    palette = design()
    seconds = time.process_time() - start
    picture = palette.take(fewhue.remap(image, palette, space="rgb", threads=1).indices, 0)
    metrics = fewhue.metrics.mae, fewhue.metrics.mse, fewhue.metrics.psnr
    return palette, Figures(*(metric(image, picture) for metric in metrics), seconds)


def mean_of(runs: Iterable[Figures]) -> Figures:
    return Figures(*map(fmean, zip(*runs, strict=True)))
