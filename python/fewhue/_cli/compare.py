"""`fewhue compare`: error and time of each method on one image."""

import argparse
import csv
import json
import math
import sys
import time
from typing import NamedTuple

import numpy as np

import fewhue
from fewhue.metrics import mae, mse, psnr, ssimulacra2

from .._files.base.aliases import Uint8Array
from .._files.base.names import extension_of
from .._files.image.header import is_animated
from .._files.image.read import read_image
from . import options
from .console import Exit, UsageError, print_table, progress
from .inputs import source_for
from .outputs import add_force, check_output, open_output

SUMMARY = "measure the methods on one image, and draw them side by side"


class Score(NamedTuple):
    """One row of the table. `colors` were asked for, and `used` came out."""

    method: str
    colors: int
    used: int
    mae: float
    mse: float
    psnr: float
    milliseconds: float
    ssimulacra2: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", nargs="?", metavar="INPUT", help="a still image, or - for standard input")
    add("-c", "--colors", nargs="+", metavar="N", help="the numbers to try (default: 16 64 256)")
    add("--methods", "--method", nargs="+", metavar="NAME", help="default: all")
    options.add_space(parser)
    add("-o", "--output", metavar="SHEET.png", help="draw each result, a crop, error and palette")
    add("--crop", type=_point, metavar="X,Y", help="the crop's centre (default: the worst place)")
    add_force(parser)
    table = parser.add_mutually_exclusive_group().add_argument
    table("--csv", action="store_true", help="print the table as CSV")
    table("--json", action="store_true", help="print the table as JSON")
    options.add_dither_options(parser, "none")
    options.add_run_options(parser)


def _point(text: str) -> tuple[int, int]:
    x, _, y = (part.strip() for part in text.partition(","))
    if not (x.isdecimal() and y.isdecimal()):
        raise argparse.ArgumentTypeError(f"expected a pixel such as 120,80, not {text!r}")
    return int(x), int(y)


def _input_methods_and_counts(arguments: argparse.Namespace) -> tuple[str, list[str], list[int]]:
    known = fewhue.methods()
    name = arguments.input
    methods, counts = arguments.methods or list(known), arguments.colors or ["16", "64", "256"]
    for values in (counts, methods):
        # In `-c 16 64 photo.png`, the list has swallowed the input.
        if name is None and len(values) > 1 and not (values[-1] in known or values[-1].isdecimal()):
            name = values.pop()
    if name is None:
        raise UsageError("compare needs an image")
    for method in methods:
        options.check_keywords({"method": method}, {})
    try:
        numbers = [options.color_count(count) for count in counts]
    except argparse.ArgumentTypeError as error:
        raise UsageError(str(error)) from None
    return name, list(dict.fromkeys(methods)), list(dict.fromkeys(numbers))


def run(arguments: argparse.Namespace) -> Exit:
    name, methods, counts = _input_methods_and_counts(arguments)
    output = arguments.output
    keywords = options.mapping_keywords(arguments) | options.given(arguments, "seed")
    options.check_keywords({}, keywords)
    if output is not None:
        if extension_of(output) != ".png":
            raise UsageError(f"{output}: the sheet's name must end in .png")
        check_output(output, force=arguments.force)
    original = _read(name, arguments.max_pixels)
    sheet = None
    if output is not None:
        from .sheet import Sheet  # Fonts are slow to load.

        sheet = Sheet(original, arguments.crop)

    scores = []
    with progress(len(methods) * len(counts), "run") as advance:
        for method in methods:
            for colors in counts:
                started = time.perf_counter()
                result = fewhue.quantize(original, colors, method=method, **keywords)
                milliseconds = 1000 * (time.perf_counter() - started)
                pixels = result.to_array()
                errors = mae(original, pixels), mse(original, pixels), psnr(original, pixels)
                look = ssimulacra2(original, pixels)
                score = Score(method, colors, len(result.palette), *errors, milliseconds, look)
                scores.append(score)
                if sheet:
                    figures = f"MSE {score.mse:.1f}    {score.psnr:.2f} dB    {milliseconds:.1f} ms"
                    sheet.add(f"{method}, {colors} colours", figures, pixels, result.palette)
                advance()

    if sheet:
        with open_output(output) as file:
            sheet.draw(columns=len(counts)).save(file, "png")
    _print(scores, arguments)
    return Exit.OK


def _read(name: str, max_pixels: int) -> Uint8Array:
    """Return RGB or RGBA, so that a result has the same shape as its original."""
    source = source_for(name)
    if is_animated(source):
        raise ValueError(f"{name} is an animation; compare takes a still image")
    image = read_image(source, srgb=True, max_pixels=max_pixels).image
    return np.asarray(image.convert("RGBA" if "A" in image.mode else "RGB"))


def _print(scores: list[Score], arguments: argparse.Namespace) -> None:
    if arguments.json:
        # JSON has no infinity, which is the PSNR of an exact result.
        rows = [s._asdict() | ({"psnr": None} if math.isinf(s.psnr) else {}) for s in scores]
        print(json.dumps(rows, indent=2))
    elif arguments.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Score._fields)
        writer.writerows(
            [round(cell, 4) if isinstance(cell, float) else cell for cell in score]
            for score in scores
        )
    else:
        table = [["method", "colours", "used", "MAE", "MSE", "PSNR", "ms", "SSIMULACRA2"]]
        for score in sorted(scores, key=lambda score: (score.colors, score.mse)):
            table.append([f"{v:.2f}" if isinstance(v, float) else str(v) for v in score])
        print_table(table)
