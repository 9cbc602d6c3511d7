"""The speed targets of the published methods, and the gain of a warm start."""

import subprocess
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

import fewhue
from common import Pixels, corpus, fast_octree, libimagequant, load_folder, print_table

from .measure import cpu_times, quantizer

COLORS = 256
CLIP, CLIP_SHAPE, CLIP_FRAMES = "animation_bigbuckbunny.mp4", (720, 1280, 3), 60
# A peer, the methods that are held to it, the most time over its own, and the repeats.
TARGETS = [
    (fast_octree, ["importance-som"], 2, 9),
    (libimagequant, ["kmeans", "sort-means", "fuzzy-cmeans", "art2", "adu", "tasom"], 1, 1),
]


def print_targets() -> None:
    """Palette and mapping, on every third Kodak photo and on the first paper's images."""
    rows = []
    for folder, step in ("kodak", 3), ("paper", 1):
        images = dict(list(load_folder(folder).items())[::step])
        for peer, methods, bound, repeats in TARGETS:
            calls = (
                [peer(i), *(quantizer(i, COLORS, m) for m in methods)] for i in images.values()
            )
            times = np.array([cpu_times(each, repeats) for each in calls])
            for method, ratios in zip(methods, times[:, 1:].T / times[:, 0], strict=True):
                worst = f"{ratios.max():.2f}, {list(images)[ratios.argmax()]}"
                rows.append([folder, method, peer.__name__, f"{ratios.mean():.2f}", worst, bound])
    print_table(["images", "method", "against", "mean ratio", "worst", "at most"], rows)


def clip_frames() -> Pixels:
    command = ["ffmpeg", "-v", "error", "-i", str(corpus() / "clips" / CLIP)]
    command += ["-frames:v", str(CLIP_FRAMES), "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, *CLIP_SHAPE)


def warm_row(label: str, frames: list[Pixels], colors: int) -> list[object]:
    """Each frame starts from the palette of the one before."""
    keywords: dict[str, Any] = {"colors": colors, "method": "importance-som", "threads": 1}
    palette = fewhue.design_palette(frames[0], **keywords)
    times, errors = [], []
    for frame in frames[1:]:
        calls = [
            partial(fewhue.design_palette, frame, start=s, **keywords) for s in (palette, None)
        ]
        times.append(cpu_times(calls, 3))
        warm, cold = (fewhue.quantize(frame, start=s, **keywords) for s in (palette, None))
        errors.append(fewhue.metrics.mse(frame, warm) / fewhue.metrics.mse(frame, cold))
        palette = warm.palette
    warm_ms, cold_ms = 1000 * np.mean(times, 0)
    ratios = (f"{ratio:.2f}" for ratio in (warm_ms / cold_ms, fmean(errors), max(errors)))
    return [label, colors, f"{cold_ms:.1f}", *ratios]


def print_warm_start() -> None:
    inputs = {"consecutive frames": list(clip_frames())}
    inputs["scene cuts"] = list(load_folder("paper").values())
    print_table(
        ["input", "colours", "cold, ms", "time", "MSE", "worst MSE"],
        (warm_row(label, frames, k) for label, frames in inputs.items() for k in (32, COLORS)),
    )
