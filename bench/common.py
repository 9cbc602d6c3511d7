"""What the benchmarks share: the corpus, timing, the peers and tables."""

import csv
import multiprocessing
import os
import platform
import resource
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import fewhue

Pixels = NDArray[np.uint8]
Call = Callable[[], object]
PILLOW = {
    "Pillow fast octree": Image.Quantize.FASTOCTREE,
    "Pillow median cut": Image.Quantize.MEDIANCUT,
}
PEERS = [*PILLOW, "libimagequant"]


def corpus() -> Path:
    folder = os.environ.get("FEWHUE_CORPUS")
    if not folder:
        sys.exit("Set FEWHUE_CORPUS to the folder of test images; docs/performance.md lists them.")
    return Path(folder)


def real_files() -> Path:
    folder = os.environ.get("FEWHUE_REAL_FILES")
    if not folder:
        sys.exit("Set FEWHUE_REAL_FILES to a folder of folders of PNG files.")
    return Path(folder)


def program(name: str) -> str:
    return shutil.which(name, path=Path(sys.executable).parent) or name


def image_paths(name: str) -> list[Path]:
    return sorted(path for path in (corpus() / name).iterdir() if path.suffix in (".png", ".jpg"))


def load(path: Path, mode: str = "RGB") -> Pixels:
    with Image.open(path) as image:
        return np.asarray(image.convert(mode))


def load_folder(name: str, mode: str = "RGB") -> dict[str, Pixels]:
    return {path.stem: load(path, mode) for path in image_paths(name)}


def published_mse() -> list[dict[str, str]]:
    """Return the first paper's Table IV, a row for each image and count, with best_known."""
    with (corpus().parent / "papers" / "mse.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def least_times(
    calls: Sequence[Call], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Return each call's least time in seconds. They take turns, so they share any noise."""
    least = [float("inf")] * len(calls)
    for _ in range(repeats):
        for i, call in enumerate(calls):
            start = clock()
            call()
            least[i] = min(least[i], clock() - start)
    return least


def children_cpu() -> float:
    """A clock of the processor time that finished commands have taken."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def in_new_process(function: Callable[..., float], *arguments: Any, simd: str = "") -> float:
    """The instruction set and the peak of memory are fixed for the life of a process."""
    context = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, FEWHUE_SIMD=simd), ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def geomean(values: Iterable[float]) -> float:
    return statistics.geometric_mean(values)


def pillow(pixels: Pixels, colors: int, method: Image.Quantize) -> Callable[[], Image.Image]:
    """Return Pillow's own call, with the conversion from NumPy done beforehand."""
    image = Image.fromarray(pixels)
    return lambda: image.quantize(colors, method=method)


def fast_octree(pixels: Pixels, colors: int = 256) -> Callable[[], Image.Image]:
    return pillow(pixels, colors, Image.Quantize.FASTOCTREE)


def libimagequant(
    pixels: Pixels, colors: int = 256, dither: float = 0
) -> Callable[[], tuple[bytes, list[int]]]:
    """Return libimagequant's own call, with the conversion to RGBA bytes done beforehand."""
    import imagequant

    height, width = pixels.shape[:2]
    rgba = Image.fromarray(pixels).convert("RGBA").tobytes()
    return lambda: imagequant.quantize_raw_rgba_bytes(
        rgba, width, height, dithering_level=dither, max_colors=colors
    )


def libimagequant_picture(pixels: Pixels, colors: int) -> Pixels:
    indices, palette = libimagequant(pixels, colors)()
    entries = np.array(palette, np.uint8).reshape(-1, 4)[:, :3]
    return entries[np.frombuffer(indices, np.uint8).reshape(pixels.shape[:2])]


def peer_call(name: str, pixels: Pixels, colors: int = 256) -> Call:
    return pillow(pixels, colors, PILLOW[name]) if name in PILLOW else libimagequant(pixels, colors)


def peer_picture(name: str, pixels: Pixels, colors: int) -> Pixels:
    if name in PILLOW:
        return np.asarray(pillow(pixels, colors, PILLOW[name])().convert("RGB"))
    return libimagequant_picture(pixels, colors)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(str(cell) for cell in row)} |", flush=True)


def run_sections(sections: Mapping[str, Callable[[], None]]) -> None:
    """Run the sections named on the command line, or all."""
    chosen = sys.argv[1:] or list(sections)
    if not set(chosen) <= set(sections):
        sys.exit(f"usage: {sys.argv[0]} [{' | '.join(sections)}]...")
    print(f"{platform.machine()}, {os.cpu_count()} cores, fewhue on {fewhue.simd_level()}")
    for name in chosen:
        sections[name]()
