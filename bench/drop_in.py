"""Debian's programs on fewhue's drop-in, against the same on libimagequant itself.

FEWHUE_IMAGEQUANT names the folder that holds the drop-in.
"""

import ctypes
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from common import Pixels, image_paths, least_times, load, print_table, run_sections
from scoring import ssimulacra2

LIBRARY = "libimagequant.so.0"
PILLOW = (
    "import sys; from PIL import Image; i, o = sys.argv[1:];"
    "Image.open(i).quantize(method=Image.Quantize.LIBIMAGEQUANT).save(o)"
)
PNGQUANT = "/usr/bin/pngquant {} --force --output {}.png"
CLIENTS = {
    "vips pngsave --palette": "vips pngsave {} {}.png --palette",
    "vips pngsave --palette --Q 70": "vips pngsave {} {}.png --palette --Q 70",
    "vips gifsave": "vips gifsave {} {}.gif",
    "Pillow": "/usr/bin/python3 -c PILLOW {} {}.png",
    "pngquant": PNGQUANT,
    "pngquant --quality 0-80": f"{PNGQUANT} --quality 0-80",
    "pngquant --quality 0-50": f"{PNGQUANT} --quality 0-50",
    "pngquant --posterize 3": f"{PNGQUANT} --posterize 3",
}


def measure(client: str, source: Path, library_folder: str) -> list[float]:
    """Return the score, the bytes and the processor time of one run."""
    with tempfile.TemporaryDirectory() as scratch:
        command = CLIENTS[client].format(source, Path(scratch, "out")).split()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [PILLOW if word == "PILLOW" else word for word in command],
            env=os.environ | {"LD_LIBRARY_PATH": library_folder, "OMP_NUM_THREADS": "1"},
            check=True,
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        (output,) = Path(scratch).iterdir()
        scores = map(ssimulacra2, frames_of(source), frames_of(output))
        return [np.mean(list(scores)), output.stat().st_size, seconds]


def frames_of(path: Path) -> Iterator[Pixels]:
    with Image.open(path) as image:
        yield from (np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image))


def clients(images: str) -> None:
    def row(client: str) -> list[str]:
        theirs, ours = (
            np.mean([measure(client, path, folder) for path in image_paths(images)], axis=0)
            for folder in ("", os.environ["FEWHUE_IMAGEQUANT"])
        )
        size, speed = ours[1] / theirs[1], theirs[2] / ours[2]
        return [client, f"{theirs[0]:.1f}", f"{ours[0]:.1f}", f"{size:.3f}", f"{speed:.1f}"]

    print_table([images, "its score", "ours", "size", "times as fast"], map(row, CLIENTS))


def own_calls(path: str, rgba: Pixels, dither: float, quality: int) -> Callable[[], None]:
    """Return all the calls that a client makes for one picture."""
    liq, (height, width) = ctypes.CDLL(path), rgba.shape[:2]
    liq.liq_attr_create.restype = liq.liq_image_create_rgba.restype = ctypes.c_void_p
    indices = np.empty((height, width), np.uint8)

    def call() -> None:
        attr, result = ctypes.c_void_p(liq.liq_attr_create()), ctypes.c_void_p()
        liq.liq_set_quality(attr, 0, quality)
        made = liq.liq_image_create_rgba(attr, rgba.ctypes, width, height, ctypes.c_double(0))
        image, size = ctypes.c_void_p(made), ctypes.c_size_t(indices.size)
        assert liq.liq_image_quantize(image, attr, ctypes.byref(result)) == 0
        liq.liq_set_dithering_level(result, ctypes.c_float(dither))
        assert liq.liq_write_remapped_image(result, image, indices.ctypes, size) == 0
        liq.liq_get_palette(result)
        liq.liq_result_destroy(result)
        liq.liq_image_destroy(image)
        liq.liq_attr_destroy(attr)

    return call


def calls() -> None:
    photos = [load(path, "RGBA") for path in image_paths("kodak")]
    paths = LIBRARY, str(Path(os.environ["FEWHUE_IMAGEQUANT"], LIBRARY))

    def row(dither: float, quality: int) -> list[object]:
        each = ([own_calls(path, photo, dither, quality) for path in paths] for photo in photos)
        theirs, ours = np.mean([least_times(pair, 3, time.process_time) for pair in each], axis=0)
        return [dither, quality, f"{theirs * 1e3:.0f}", f"{ours * 1e3:.1f}", f"{theirs / ours:.1f}"]

    rows = (row(dither, quality) for quality in (100, 80) for dither in (0, 1))
    print_table(["dither", "most quality", "its ms", "ours", "times as fast"], rows)


if __name__ == "__main__":
    photos, icons = partial(clients, "kodak"), partial(clients, "rgba")
    run_sections({"calls": calls, "photos": photos, "icons": icons})
