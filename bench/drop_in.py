"""Debian's programs on fewhue's drop-in, against the same on libimagequant itself.

FEWHUE_IMAGEQUANT names the folder that holds the drop-in.
"""

import ctypes
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from common import Pixels, corpus, image_paths, least_times, load, print_table, run_sections
from scoring import ssimulacra2

LIBRARY = "libimagequant.so.0"
PILLOW = (
    "import sys; from PIL import Image; i, o = sys.argv[1:];"
    "Image.open(i).convert('RGBA').quantize(method=Image.Quantize.LIBIMAGEQUANT).save(o)"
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


def measure(template: str, source: Path, library_folder: str) -> list[float]:
    """Return the score, the bytes and the processor time of one run."""
    with tempfile.TemporaryDirectory() as scratch:
        command = template.format(source, Path(scratch, "out")).split()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [PILLOW if word == "PILLOW" else word for word in command],
            env=os.environ | {"LD_LIBRARY_PATH": library_folder, "OMP_NUM_THREADS": "1"},
            check=True,
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        (output,) = Path(scratch).iterdir()
        with Image.open(output) as image:
            shown = np.vstack([frame.convert("RGBA") for frame in ImageSequence.Iterator(image)])
        return [ssimulacra2(load(source, "RGBA"), shown), output.stat().st_size, seconds]


def compare(title: str, paths: list[Path], clients: dict[str, str] = CLIENTS) -> None:
    def row(client: str) -> list[str]:
        theirs, ours = (
            np.mean([measure(clients[client], path, folder) for path in paths], axis=0)
            for folder in ("", os.environ["FEWHUE_IMAGEQUANT"])
        )
        size, speed = ours[1] / theirs[1], theirs[2] / ours[2]
        return [client, f"{theirs[0]:.1f}", f"{ours[0]:.1f}", f"{size:.3f}", f"{speed:.1f}"]

    print_table([title, "its score", "ours", "size", "times as fast"], map(row, clients))


def clips() -> None:
    """The first 30 frames of each, one below another, as vips takes an animation."""
    videos = [path for path in sorted((corpus() / "clips").iterdir()) if path.suffix != ".md"]
    with tempfile.TemporaryDirectory() as scratch:
        strips = [Path(scratch, f"{video.stem}.png") for video in videos]
        for video, strip in zip(videos, strips, strict=True):
            layout = ["-vf", "scale=480:270,tile=1x30", "-frames", "1", "-pix_fmt", "rgb24"]
            subprocess.run(["ffmpeg", "-v", "error", "-i", video, *layout, strip], check=True)
        compare("clips", strips, {"vips gifsave": "vips gifsave {} {}.gif --page-height 270"})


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
    run_sections(
        {
            "calls": calls,
            "photos": lambda: compare("photos", image_paths("kodak")),
            "icons": lambda: compare("icons", image_paths("rgba")),
            "screens": lambda: compare("screens", image_paths("screens")),
            "clips": clips,
        }
    )
