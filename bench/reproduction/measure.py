"""Errors and times of the methods."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fewhue
from common import Call, Pixels, image_paths, least_times

PUBLISHED = [name for name in fewhue.methods() if name != "auto"]
COUNTS = (32, 64, 128, 256)
SEEDS = 5

Cell = tuple[str, int]  # an image and a count of colours
Scores = dict[Cell, dict[str, Any]]


def compare(method: str, *options: str) -> Scores:
    """Return what `fewhue compare` finds for a method on the first paper's images."""
    command = [sys.executable, "-m", "fewhue", "compare", *image_paths("paper"), "--json"]
    command += ["--threads=1", f"--seeds={SEEDS}", "--methods", method, "-c", *COUNTS, *options]
    rows = json.loads(subprocess.check_output([str(word) for word in command]))
    return {(Path(row["image"]).stem, row["colors"]): row for row in rows}


def cpu_times(calls: Sequence[Call], repeats: int) -> list[float]:
    """Return each call's least CPU time, the measure of the first paper."""
    return least_times(calls, repeats, time.thread_time)


def quantizer(image: Pixels, colors: int, method: str, **options: Any) -> Call:
    return lambda: fewhue.quantize(image, colors, method=method, space="rgb", threads=1, **options)
