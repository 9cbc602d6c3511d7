"""fewhue's SSIMULACRA2 against the reference program: the scores, and the processor time."""

import os
import subprocess
import sys
import time
from functools import partial

import numpy as np

import fewhue
from common import Pixels, least_times, load_folder, print_table, run_sections
from scoring import REFERENCE, reference_command

FOLDERS = {"kodak": "RGB", "screens": "RGB", "rgba": "RGBA"}
COLORS = (32, 256)


def measure(original: Pixels, colors: int) -> tuple[float, float, float]:
    """Return the gap between the scores, our seconds and the program's."""
    shown = fewhue.quantize(original, colors, dither="floyd-steinberg").to_array()
    ours = partial(fewhue.metrics.ssimulacra2, original, shown)
    with reference_command(original, shown) as command:
        before = os.times()
        score = float(subprocess.check_output(command))
        after = os.times()
    # Its time in the kernel, mostly for fresh memory, is left out in its favour.
    seconds = after.children_user - before.children_user
    return abs(ours() - score), least_times([ours], 3, time.process_time)[0], seconds


def agreement() -> None:
    def row(name: str) -> list[str]:
        images = load_folder(name, FOLDERS[name]).values()
        gaps, ours, theirs = np.array([measure(i, n) for i in images for n in COLORS]).T
        times = [f"{1000 * ours.mean():.1f}", f"{theirs.sum() / ours.sum():.0f}"]
        within = f"{(gaps <= 0.3).sum()} of {len(gaps)}"
        return [name, f"{gaps.mean():.2f}", f"{gaps.max():.2f}", within, *times]

    header = ["images", "mean gap", "largest gap", "within 0.3", "fewhue, ms", "speed / reference"]
    print_table(header, map(row, FOLDERS))


if __name__ == "__main__":
    if REFERENCE is None:
        sys.exit("This needs libjxl's `ssimulacra2` program on PATH.")
    run_sections({"agreement": agreement})
