"""The speed targets of the published methods."""

import subprocess
from collections.abc import Iterator
from statistics import fmean

import numpy as np

import fewhue
from common import (
    Pixels,
    corpus,
    fast_octree,
    in_new_process,
    libimagequant,
    load_folder,
    print_table,
)

from .measure import PUBLISHED, cpu_times, designer, run

COLORS = 256
CLIP, CLIP_SHAPE, CLIP_FRAMES = "animation_bigbuckbunny.mp4", (720, 1280, 3), 60
HIERARCHICAL = ["popularity", "median-cut", "octree", "wu"]


def photos() -> list[Pixels]:
    """The first paper's four images of 768x512."""
    return [image for image in load_folder("paper").values() if image.size == 768 * 512 * 3]


def importance_som_seconds() -> float:
    return fmean(cpu_times([designer(each, COLORS, "importance-som") for each in photos()], 15))


def seconds_on(level: str) -> float:
    return in_new_process(importance_som_seconds, simd=level)


def print_targets() -> None:
    slow = ["adu", "kmeans", "sort-means", "fuzzy-cmeans", "art2", "libimagequant"]
    times: dict[str, list[float]] = {}
    for image in photos():
        calls = {method: designer(image, COLORS, method) for method in PUBLISHED}
        calls |= {"fast octree": fast_octree(image), "libimagequant": libimagequant(image)}
        for names, repeats in (slow, 2), ([name for name in calls if name not in slow], 9):
            least = cpu_times([calls[name] for name in names], repeats)
            for name, seconds in zip(names, least, strict=True):
                times.setdefault(name, []).append(seconds)

    def row(method: str, peer: str, bound: float) -> list[str]:
        ratios = np.divide(times[method], times[peer])
        ours, theirs = (f"{1000 * fmean(times[name]):.1f}" for name in (method, peer))
        return [f"`{method}`", ours, peer, theirs, f"{ratios.max():.2f}", f"{bound:g}"]

    targets = {"importance-som": ("dekker-som", 0.67)}
    targets |= dict.fromkeys(HIERARCHICAL, ("fast octree", 2))
    print_table(
        ["method", "ms", "against", "its ms", "worst ratio", "at most"],
        (row(method, *targets.get(method, ("libimagequant", 10))) for method in PUBLISHED),
    )

    level = fewhue.simd_level()
    scalar, vector = np.min([[seconds_on("scalar"), seconds_on(level)] for _ in range(3)], 0)
    figures = (f"{each:.1f}" for each in (1000 * scalar, 1000 * vector, scalar / vector))
    header = ["method", "scalar, ms", f"{level}, ms", "speed-up", "at least"]
    print_table(header, [["`importance-som`", *figures, 4]])


def clip_frames() -> Pixels:
    command = ["ffmpeg", "-v", "error", "-i", str(corpus() / "clips" / CLIP)]
    command += ["-frames:v", str(CLIP_FRAMES), "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, *CLIP_SHAPE)


def warm_row(label: str, frames: list[Pixels], colors: int) -> list[object]:
    """Each frame starts from the palette of the one before."""
    palette = run(frames[0], colors, "importance-som")[0]
    times, errors, fewest = [], [], colors
    for frame in frames[1:]:
        calls = [designer(frame, colors, "importance-som", start=s) for s in (palette, None)]
        times.append(cpu_times(calls, 3))
        palette, warm = run(frame, colors, "importance-som", start=palette)
        errors.append(warm.mse / run(frame, colors, "importance-som")[1].mse)
        fewest = min(fewest, len(palette))
    warm_ms, cold_ms = 1000 * np.mean(times, 0)
    ratios = (f"{ratio:.3f}" for ratio in (warm_ms / cold_ms, fmean(errors), max(errors)))
    return [label, colors, f"{cold_ms:.1f}", *ratios, fewest]


def print_warm_start() -> None:
    inputs = {"consecutive frames": list(clip_frames())}
    inputs["scene cuts"] = list(load_folder("paper").values())
    print_table(
        ["input", "colours", "cold, ms", "time", "MSE", "worst MSE", "fewest entries"],
        (warm_row(label, frames, k) for label, frames in inputs.items() for k in (32, COLORS)),
    )


def print_growth() -> None:
    photo = max(load_folder("large").values(), key=np.size)
    images = [np.ascontiguousarray(photo[::step, ::step]) for step in (4, 2, 1)]
    megapixels = [image.size / 3e6 for image in images]

    def rows() -> Iterator[list[str]]:
        for method in PUBLISHED:
            times = cpu_times([designer(image, COLORS, method) for image in images], 1)
            growth = (times[-1] / megapixels[-1]) / (times[0] / megapixels[0])
            yield [f"`{method}`", *(f"{1000 * each:.0f}" for each in times), f"{growth:.2f}"]

    sizes = (f"{each:.1f} MP, ms" for each in megapixels)
    print_table(["method", *sizes, "time a pixel, largest / smallest"], rows())
