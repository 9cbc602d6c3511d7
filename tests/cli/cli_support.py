"""Running the command line, and making and reading its files with Pillow."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageSequence

import fewhue
from fewhue._cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


def run(command):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main(command.split())
        except SystemExit as exit:
            status = exit.code
    return Run(status, out.getvalue(), err.getvalue())


def succeed(command):
    result = run(command)
    assert (result.status, result.err) == (0, "")
    return result.out


def start(command, **streams):
    """Start the command as a process of its own."""
    environment = {**os.environ, "PYTHONPATH": str(Path(fewhue.__file__).parents[1])}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    return subprocess.Popen(
        [sys.executable, "-m", "fewhue", *command.split()], env=environment, **streams
    )


def photo(seed=0, width=64, height=48):
    y, x = np.indices((height, width))
    ramps = np.dstack([x * 230 / width, y * 230 / height, (x + y + 50 * seed) % 230])
    return np.uint8(ramps + np.random.default_rng(seed).integers(0, 20, ramps.shape))


def save(name, pixels=None, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(photo() if pixels is None else pixels)).save(name, **options)


def save_flashes(name, colors=("red", "lime", "blue"), **options):
    first, *rest = (Image.new("RGB", (8, 6), color) for color in colors)
    first.save(name, save_all=True, append_images=rest, lossless=True, **options)


def opened(name):
    return Image.open(io.BytesIO(Path(name).read_bytes()))


def shown(name, mode="RGB"):
    return np.asarray(opened(name).convert(mode))


def entries(name):
    return np.reshape(opened(name).getpalette(), (-1, 3)).tolist()


def timeline(name):
    """The top left pixel and the duration of each frame."""
    return [
        (frame.convert("RGB").getpixel((0, 0)), frame.info["duration"])
        for frame in ImageSequence.Iterator(opened(name))
    ]


def files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
