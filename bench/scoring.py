"""How good a picture looks."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter

import fewhue
from common import Pixels

REFERENCE = shutil.which("ssimulacra2")  # libjxl's program


def over(rgba: Pixels, background: int) -> np.ndarray:
    alpha = rgba[..., 3:] / 255
    return rgba[..., :3] * alpha + background * (1 - alpha)


@contextmanager
def reference_command(original: Pixels, shown: Pixels) -> Iterator[list[str]]:
    """Yield the command that prints the reference program's score."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, name)) for name in ("original.png", "shown.png")]
        for path, pixels in zip(paths, (original, shown), strict=True):
            Image.fromarray(pixels).save(path, compress_level=0)
        yield [REFERENCE, *paths]


def ssimulacra2(original: Pixels, shown: Pixels) -> float:
    """Score by the reference program if it is installed, as it is the independent judge."""
    if REFERENCE is None:
        return fewhue.metrics.ssimulacra2(original, shown)
    with reference_command(original, shown) as command:
        return float(subprocess.check_output(command))


def butteraugli(original: Pixels, shown: Pixels) -> float:
    """Return the 3-norm; with alpha, the worse of those over a dark and a light grey."""
    if original.shape[2] == 4:
        seen = (
            [over(p, grey).round().astype(np.uint8) for p in (original, shown)]
            for grey in (26, 230)
        )
        return max(butteraugli(*pair) for pair in seen)
    with reference_command(original, shown) as (_, *paths):
        printed = subprocess.check_output(["butteraugli_main", *paths], stderr=subprocess.DEVNULL)
    return float(printed.split(b"3-norm:")[1].split()[0])


def streaks(original: Pixels, shown: Pixels) -> float:
    """Return the error that runs along rows in smooth parts, which neither score above sees."""
    grey = original[..., :3].mean(axis=2)
    is_smooth = uniform_filter(grey**2, 7) - uniform_filter(grey, 7) ** 2 < 25
    error = shown[..., :3].astype(float) - original[..., :3]
    along_rows = uniform_filter(error, (1, 8, 1))
    lines = along_rows - uniform_filter(along_rows, (3, 1, 1))
    return float(np.sqrt(np.mean(lines[is_smooth] ** 2)))
