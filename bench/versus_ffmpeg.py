"""GIFs against ffmpeg's palettegen and paletteuse. Both sides read the same decoded frames."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import fewhue
from common import Pixels, corpus, least_times, print_table, run_sections
from scoring import ssimulacra2

SECONDS = 12
SCORED_FRAMES = 8
FFMPEG = ["ffmpeg", "-y", "-nostdin", "-v", "error"]


class Clip:
    def __init__(self, path: Path, scratch: str) -> None:
        probe = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_streams", "-of", "json"]
        stream = json.loads(subprocess.check_output([*probe, path]))["streams"][0]
        self.width, self.height = stream["width"], stream["height"]
        self.rate = int(stream["r_frame_rate"].split("/")[0])
        self.raw, self.ours, self.theirs = (Path(scratch, n) for n in ("raw", "a.gif", "b.gif"))
        decode = ["-t", str(SECONDS), "-r", str(self.rate), "-f", "rawvideo", "-pix_fmt", "rgb24"]
        subprocess.run([*FFMPEG, "-i", path, *decode, self.raw], check=True)

    def frames(self) -> Pixels:
        return np.memmap(self.raw, np.uint8, "r").reshape(-1, self.height, self.width, 3)

    def run_ours(self, plain: bool) -> None:
        options = {"space": "rgb", "dither": None} if plain else {}
        fewhue.save_animation(self.frames(), self.ours, duration=1000 / self.rate, **options)

    def run_theirs(self, plain: bool) -> None:
        size = ["-s", f"{self.width}x{self.height}", "-r", str(self.rate)]
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", *size, "-i", self.raw]
        graph = "split[a][b];[a]palettegen[p];[b][p]paletteuse=diff_mode=rectangle"
        graph += ":dither=none" if plain else ""
        subprocess.run([*FFMPEG, *source, "-lavfi", graph, self.theirs], check=True)

    def score(self, gif: Path, measure: Callable[[Pixels, Pixels], float], count: int) -> float:
        frames = self.frames()
        chosen = set(np.linspace(0, len(frames) - 1, min(count, len(frames))).round())
        with Image.open(gif) as image:
            pairs = enumerate(zip(frames, ImageSequence.Iterator(image), strict=True))
            scores = [
                measure(a, np.asarray(b.convert("RGB"))) for i, (a, b) in pairs if i in chosen
            ]
        return float(np.mean(scores))


def psnr(a: Pixels, b: Pixels) -> float:
    """An exact frame counts as 60 dB, so that a mean exists."""
    return min(fewhue.metrics.psnr(a, b), 60)


def contest(plain: bool) -> None:
    measure, count = (psnr, 10**6) if plain else (ssimulacra2, SCORED_FRAMES)
    figures = {}
    for path in sorted((corpus() / "clips").iterdir()):
        if path.suffix == ".md":
            continue
        with tempfile.TemporaryDirectory() as scratch:
            clip = Clip(path, scratch)
            calls = [partial(clip.run_ours, plain), partial(clip.run_theirs, plain)]
            ours, theirs = least_times(calls, 2 if plain else 1)
            lead = clip.score(clip.ours, measure, count) - clip.score(clip.theirs, measure, count)
            size = clip.ours.stat().st_size / clip.theirs.stat().st_size
        figures[path.stem] = [lead, size, theirs / ours]
    figures["mean"] = list(np.mean(list(figures.values()), axis=0))
    header = [
        "clip",
        *(["PSNR lead, dB", "size", "speed"] if plain else ["SSIMULACRA2 lead", "size"]),
    ]
    rows = ([name, f"{a:+.2f}", f"{b:.2f}", f"{c:.1f}"] for name, (a, b, c) in figures.items())
    print_table(header, (row[: len(header)] for row in rows))


if __name__ == "__main__":
    run_sections({"undithered": partial(contest, True), "defaults": partial(contest, False)})
