"""GIFs of the clips, 480 wide, against gifski, gifsicle and ffmpeg.

GIFSKI_RSCRIPT names an Rscript that has the gifski package. All but the timed commands read the
same decoded frames.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import fewhue
from common import Pixels, corpus, least_times, load, print_table, run_sections

WIDTH, SECONDS = 480, 12
FFMPEG = ["ffmpeg", "-y", "-nostdin", "-v", "error"]
SCALE = f"scale={WIDTH}:-2:flags=lanczos"
TWO_PASSES = "split[a][b];[a]palettegen[p];[b][p]paletteuse"
DELAY_MS = 40


def run(*command: object) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=environment)


def shown(gif: Path) -> Iterator[Pixels]:
    """Yield a frame for each DELAY_MS, as some makers join equal frames."""
    with Image.open(gif) as image:
        for frame in ImageSequence.Iterator(image):
            pixels = np.asarray(frame.convert("RGB"))  # The image would bring a colour key along.
            yield from [pixels] * round(frame.info["duration"] / DELAY_MS)


def decoded(clip: Path, folder: Path) -> Path:
    (frames := folder / "frames").mkdir()
    how = ["-t", SECONDS, "-vf", SCALE, "-vsync", 0, "-pix_fmt", "rgb24", "-compression_level", 1]
    run(*FFMPEG, "-i", clip, *how, frames / "%04d.png")
    return frames


def pairs(source: Path, gif: Path) -> Iterator[tuple[Pixels, Pixels]]:
    if not source.is_dir():
        return zip(shown(source), shown(gif), strict=False)
    originals = (np.asarray(Image.open(path)) for path in sorted(source.iterdir()))
    return zip(originals, shown(gif), strict=False)


def score(source: Path, gif: Path) -> float:
    return float(np.mean([fewhue.metrics.ssimulacra2(a, b) for a, b in pairs(source, gif)]))


def against(source: Path, ours: Path, theirs: Path) -> list[float]:
    size = ours.stat().st_size / theirs.stat().st_size
    return [size, score(source, ours) - score(source, theirs)]


def gifski(clip: Path, folder: Path) -> list[float]:
    frames, ours, theirs = decoded(clip, folder), folder / "a.gif", folder / "b.gif"
    with Image.open(next(frames.iterdir())) as first:
        settings = f"{first.width}, {first.height}, {DELAY_MS / 1000}, progress = FALSE"
    call = f"a <- commandArgs(TRUE); gifski::gifski(dir(a[1], full.names = TRUE), a[2], {settings})"
    run(os.environ["GIFSKI_RSCRIPT"], "-e", call, frames, theirs)
    fewhue.save_animation(frames, ours, quality=score(frames, theirs))
    return against(frames, ours, theirs)


def with_ffmpeg(clip: Path, gif: Path) -> None:
    run(*FFMPEG, "-t", SECONDS, "-i", clip, "-lavfi", f"{SCALE},{TWO_PASSES}", gif)


def gifsicle(clip: Path, folder: Path) -> list[float]:
    source, ours, theirs = folder / "in.gif", folder / "a.gif", folder / "b.gif"
    with_ffmpeg(clip, source)
    run("gifsicle", "--batch", f"--delay={DELAY_MS // 10}", source)
    run("gifsicle", "-O3", "--lossy=80", source, "-o", theirs)
    ours.write_bytes(fewhue.compress(source, quality=score(source, theirs)))
    return against(source, ours, theirs)


def from_arrays(clip: Path, folder: Path) -> float:
    """Neither decodes or scales: ffmpeg reads raw frames."""
    frames = np.array([load(path) for path in sorted(decoded(clip, folder).iterdir())])
    frames.tofile(raw := folder / "frames.rgb")
    how = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{frames.shape[1]}", "-i", raw]
    calls = [
        partial(fewhue.save_animation, frames, folder / "a.gif", duration=DELAY_MS),
        partial(run, *FFMPEG, *how, "-lavfi", TWO_PASSES, folder / "b.gif"),
    ]
    ours, theirs = least_times(calls, 2)
    return ours / theirs


def ffmpeg(clip: Path, folder: Path) -> list[float]:
    command = [sys.executable, "-m", "fewhue", "animate", clip, "-o", folder / "a.gif", "--force"]
    command += ["--width", str(WIDTH), "--to", str(SECONDS), "--quiet"]
    calls = [partial(subprocess.check_call, command), partial(with_ffmpeg, clip, folder / "b.gif")]
    ours, theirs = least_times(calls, 2)
    return [ours / theirs, from_arrays(clip, folder)]


def contest(measure: Callable[[Path, Path], list[float]], *columns: str) -> None:
    figures = {}
    for clip in sorted((corpus() / "clips").iterdir()):
        if clip.suffix != ".md":
            with tempfile.TemporaryDirectory() as folder:
                figures[clip.stem] = measure(clip, Path(folder))
    figures["mean"] = list(np.mean(list(figures.values()), axis=0))
    rows = ([name, *(f"{value:.2f}" for value in row)] for name, row in figures.items())
    print_table(["clip", *columns], rows)


if __name__ == "__main__":
    run_sections(
        {
            "gifski": partial(contest, gifski, "size", "SSIMULACRA2 lead"),
            "gifsicle": partial(contest, gifsicle, "size", "SSIMULACRA2 lead"),
            "ffmpeg": partial(contest, ffmpeg, "time of the command", "time from arrays"),
        }
    )
