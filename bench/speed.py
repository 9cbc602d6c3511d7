"""The speed and memory of the default method, as ratios to a peer in the same run."""

import ctypes
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import fewhue
from common import (
    Call,
    Pixels,
    corpus,
    fast_octree,
    in_new_process,
    least_times,
    load,
    load_folder,
    print_table,
    run_sections,
)
from fewhue import _core
from fewhue._api.arguments import core_options
from fewhue._api.images import Reader

HEADER = ["work", "figure", "target"]
DIFFUSION = "floyd-steinberg"


def ours(pixels: Pixels, threads: int = 1, **options: Any) -> Call:
    return partial(fewhue.quantize, pixels, threads=threads, **options)


def times_of(
    images: Iterable[Pixels], makers: Sequence[Callable[[Pixels], Call]], repeats: int
) -> np.ndarray:
    """Return a row for each maker and a column for each image."""
    return np.transpose([least_times([make(a) for make in makers], repeats) for a in images])


def pixel_count(pixels: Pixels) -> int:
    return pixels.shape[0] * pixels.shape[1]


def large_photo() -> Pixels:
    return load(corpus() / "large" / "louvre.jpg")


def icons(mode: str) -> list[Pixels]:
    shrunk = (Image.fromarray(a).resize((64, 64)) for a in load_folder("rgba", "RGBA").values())
    white = Image.new("RGBA", (64, 64), "white")
    return [
        np.asarray(i if mode == "RGBA" else Image.alpha_composite(white, i).convert(mode))
        for i in shrunk
    ]


def octree() -> None:
    def row(name: str, images: Iterable[Pixels], repeats: int, target: float) -> list[str]:
        mine, theirs = times_of(images, [ours, fast_octree], repeats)
        figure = f"{mine.sum() / theirs.sum():.2f} (worst image {max(mine / theirs):.2f})"
        return [f"{name}: time / fast octree", figure, f"at most {target}"]

    kodak = list(load_folder("kodak").values())
    thumbnails = [np.asarray(Image.fromarray(a).resize((64, 64))) for a in kodak]
    cases = [
        ("Large photos", load_folder("large").values(), 5, 0.4),
        ("Screenshots", load_folder("screens").values(), 10, 0.4),
        ("64x64 icons, RGBA", icons("RGBA"), 100, 1.0),
        ("64x64 icons on white", icons("RGB"), 100, 1.0),
        ("64x64 photos", thumbnails, 100, 1.0),
    ]
    print_table(HEADER, (row(*case) for case in cases))


def effort() -> None:
    def row(space: str) -> list[str]:
        def design(effort: str, pixels: Pixels) -> Call:
            return partial(fewhue.design_palette, pixels, space=space, effort=effort, threads=1)

        makers = [partial(design, "fast"), partial(design, "normal")]
        fast, normal = times_of(load_folder("kodak").values(), makers, 20).sum(1)
        return [f"Kodak, palette, {space}: fast / normal", f"{fast / normal:.2f}", "at most 0.33"]

    print_table(HEADER, map(row, ["perceptual", "rgb"]))


def threads() -> None:
    photo, small = large_photo(), load(corpus() / "kodak" / "kodim05.png")
    rows = []
    for name, kind, target in [("undithered", None, 1.7), ("diffused", DIFFUSION, 1.5)]:
        one, two = least_times([ours(photo, count, dither=kind) for count in (1, 2)], 15)
        rows.append([f"24 MP, {name}: two threads / one", f"{one / two:.2f}", f"at least {target}"])

    def throughput_gain(call: Call) -> str:
        def many() -> None:
            for _ in range(40):
                call()

        with ThreadPoolExecutor(2) as pool:
            one, two = least_times([many, lambda: list(pool.map(lambda _: many(), range(2)))], 15)
        return f"{2 * one / two:.2f}"

    rows.append(
        ["Two Python threads: throughput / one", throughput_gain(ours(small)), "at least 1.8"]
    )
    # Shows whether the machine's two cores are whole ones.
    hashing = partial(hashlib.sha512, small.tobytes())
    rows.append(["The same for SHA-512, for comparison", throughput_gain(hashing), ""])
    print_table(HEADER, rows)


def huge_photo(megapixels: int) -> Pixels:
    return np.tile(large_photo(), (megapixels // 24, 1, 1))


def megabytes_beyond_the_indices(megapixels: int, kind: str | None) -> float:
    def status(field: str) -> int:
        return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024

    photo = huge_photo(megapixels)
    ctypes.CDLL(None).malloc_trim(0)  # Else the call could hide in memory that decoding freed.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status("VmRSS")
    result = fewhue.quantize(photo, dither=kind)
    return (status("VmHWM") - before - result.indices.size) / 1e6


def scale() -> None:
    photo, huge = large_photo(), huge_photo(240)
    noise = np.random.default_rng(0).integers(0, 256, photo.shape, np.uint8)
    every = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()
    shuffled = np.random.default_rng(0).permutation(every.reshape(-1, 3)).reshape(every.shape)
    cases = {
        "240 MP": (huge, 1.0),
        "Uniform noise": (noise, 4),
        "All 2^24 colours, in order": (every, 4),
        "All 2^24 colours, shuffled": (shuffled, 4),
    }
    rows = []
    for name, (pixels, target) in cases.items():
        other, usual = least_times([ours(pixels), ours(photo)], 7)
        ratio = other / pixel_count(pixels) / (usual / pixel_count(photo))
        rows.append([f"{name}: time a pixel / 24 MP photo", f"{ratio:.2f}", f"at most {target}"])
    for megapixels, kind in [(24, None), (24, DIFFUSION), (240, None)]:
        extra = in_new_process(megabytes_beyond_the_indices, megapixels, kind)
        name = f"{megapixels} MP{', diffused' if kind else ''}: memory beyond 1 byte a pixel"
        rows.append([name, f"{extra:.1f} MB", "at most 32 MB"])
    print_table(HEADER, rows)


def kodak_time() -> float:
    return float(times_of(load_folder("kodak").values(), [ours], 5).mean())


def simd() -> None:
    times = {}
    for level in ("scalar", "sse2", "avx2", "avx512", "neon"):
        try:
            times[level] = in_new_process(kodak_time, simd=level)
        except ValueError as error:
            print(error)
    best = times[fewhue.simd_level()]
    rows = ([level, f"{time * 1e3:.1f}", f"{time / best:.2f}"] for level, time in times.items())
    print_table(["instruction set", "Kodak, ms", f"time / {fewhue.simd_level()}"], rows)


def stages() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("plain_pass.cpp"), f"{folder}/plain.so"
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", library], check=True)
        plain_pass = ctypes.CDLL(library).plain_pass
    plain_pass.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p]

    def calls(pixels: Pixels) -> list[Call]:
        options, borrowed = core_options({"threads": 1}), Reader().borrow(pixels).pixels
        surveyed = _core.PaletteDesigner(options)
        surveyed.add(borrowed)
        remap = partial(fewhue.remap, pixels, fewhue.design_palette(pixels), threads=1)

        def plain() -> None:
            out = np.empty(pixels.shape[:2], np.uint8)
            plain_pass(pixels.ctypes.data, out.size, out.ctypes.data)

        return [
            lambda: _core.PaletteDesigner(options).add(borrowed),
            surveyed.palette,
            remap,
            partial(remap, dither=DIFFUSION),
            partial(remap, dither="blue-noise"),
            plain,
        ]

    def row(name: str) -> list[str]:
        times = np.mean([least_times(calls(a), 7) for a in load_folder(name).values()], axis=0)
        return [name, *(f"{time * 1e3:.2f}" for time in times), f"{times[2] / times[-1]:.1f}"]

    header = ["survey", "learning", "mapping", "diffusion", "blue noise", "plain pass"]
    print_table(
        ["images (ms each)", *header, "mapping / plain"], map(row, ["kodak", "screens", "large"])
    )


if __name__ == "__main__":
    run_sections({f.__name__: f for f in (octree, effort, threads, scale, simd, stages)})
