"""`fewhue compare`: error and time of each method on some images."""

import argparse
import time
from importlib.util import find_spec
from itertools import product
from statistics import mean
from typing import Any

import numpy as np

import fewhue
from fewhue.metrics import delta_e, mae, mse, psnr, ssimulacra2

from .._files.base.aliases import Uint8Array
from .._files.base.names import extension_of
from .._files.image.opening import read_header
from .._files.image.read import read_image
from . import options
from .console import Exit, UsageError, progress
from .inputs import source_for
from .outputs import check_output, open_output
from .scores import Score, mean_point, plot, print_scores

SUMMARY = "measure the methods on some images, and draw them side by side"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = options.Adder(parser)
    add("inputs INPUT", "a still image, or - for standard input", nargs="*")
    add("-c --colors N", "the numbers to try (default: 16 64 256)", nargs="+")
    add("--methods --method NAME", "default: all", nargs="+")
    add("--seeds N", "average N seeds", options.positive_integer, default=1)
    add.space()
    add("--plot PLOT.png", "draw MSE against the palette's time; needs matplotlib")
    add("--history", "add the MSE after each iteration to --json")
    add("--save-importance MAP.npy", "write the image's colour importance")
    add("-o --output SHEET.png", "draw each result, a crop, error and palette")
    add("--crop X,Y", "the crop's centre (default: the worst place)", _point)
    add.force()
    table = options.Adder(parser.add_mutually_exclusive_group())
    table("--tables", "print MAE, MSE and time, a column for each method")
    table("--csv", "print the table as CSV")
    table("--json", "print the table as JSON")
    options.add_dither_options(parser, "none")
    options.add_run_options(parser)
    options.add_method_options(parser)


def _point(text: str) -> tuple[int, int]:
    x, _, y = (part.strip() for part in text.partition(","))
    if not (x.isdecimal() and y.isdecimal()):
        raise options.expected("a pixel such as 120,80", text)
    return int(x), int(y)


def _inputs_methods_and_counts(arguments: argparse.Namespace) -> tuple[list[Any], ...]:
    known, names = fewhue.methods(), list(arguments.inputs)
    methods, counts = arguments.methods or list(known), arguments.colors or ["16", "64", "256"]
    for values in () if names else (counts, methods):
        # In `-c 16 64 photo.png`, the list has swallowed the input.
        while len(values) > 1 and not (values[-1] in known or values[-1].isdecimal()):
            names.insert(0, values.pop())
    if not names:
        raise UsageError("compare needs an image")
    try:
        numbers = [options.color_count(count) for count in counts]
    except argparse.ArgumentTypeError as error:
        raise UsageError(str(error)) from None
    return tuple(list(dict.fromkeys(each)) for each in (names, methods, numbers))


def _designs(arguments: argparse.Namespace, methods: list[str]) -> dict[str, options.Keywords]:
    """Give each method the options that it has."""
    shared = options.given(arguments, "space", "threads", "seed")
    designs = {method: {"method": method, **shared} for method in methods}
    owners = options.method_options() | {"importance": {"importance-som"}}
    for name, value in options.given(arguments, *owners).items():
        for method in designs.keys() & owners[name] or methods:  # If none has it, all refuse it.
            designs[method][name] = value
    for design in designs.values():
        options.check_keywords(design | options.mapping_keywords(arguments))
    return designs


def _outputs(arguments: argparse.Namespace, images: int) -> dict[str, str]:
    outputs = options.given(arguments, "output", "plot", "save_importance")
    for option, path in outputs.items():
        if extension_of(path) != (ending := ".npy" if option == "save_importance" else ".png"):
            raise UsageError(f"{path}: the name must end in {ending}")
        if images > 1 and option != "plot":
            raise UsageError(f"{options.flag_for(option)} is for one image")
        check_output(path, force=arguments.force)
    if len(set(outputs.values())) < len(outputs):
        raise UsageError("the sheet and the plot cannot have one name")
    if arguments.history and not arguments.json:
        raise UsageError("--history needs --json")
    if arguments.plot and not find_spec("matplotlib"):
        raise UsageError("--plot needs matplotlib: pip install matplotlib")
    return outputs


def _score(
    name: str, original: Uint8Array, design: options.Keywords, arguments: argparse.Namespace
) -> tuple[Score, fewhue.Result]:
    """Return the means over the seeds, and the first seed's result."""
    rows = []
    fewhue.design_palette(original[:1, :1])  # Its first call imports modules.
    for later in reversed(range(arguments.seeds)):
        keywords = design | {"seed": design.get("seed", 0) + later}
        started = time.perf_counter()
        result = fewhue.quantize(original, **keywords | options.mapping_keywords(arguments))
        whole, started = time.perf_counter() - started, time.process_time()
        fewhue.design_palette(original, **keywords)
        alone, shown = time.process_time() - started, result.to_array()
        *errors, look, shift = (f(original, shown) for f in (mae, mse, psnr, ssimulacra2, delta_e))
        rows.append([result.palette_size, *errors, 1000 * whole, look, shift, 1000 * alone])
    history = fewhue.quantize(original, history=True, **design).history if arguments.history else ()
    means = map(mean, zip(*rows, strict=True))
    return Score._make([design["method"], design["colors"], *means, name, history]), result


def run(arguments: argparse.Namespace) -> Exit:
    names, methods, counts = _inputs_methods_and_counts(arguments)
    designs, outputs = _designs(arguments, methods), _outputs(arguments, len(names))
    scores, sheet = [], None
    with progress(len(names) * len(methods) * len(counts), "run") as advance:
        for name in names:
            original = _read(name, arguments.max_pixels)
            if arguments.output:
                from .sheet import Sheet  # Fonts are slow to load.

                sheet = Sheet(original, arguments.crop)
            for method, colors in product(methods, counts):
                s, result = _score(name, original, designs[method] | {"colors": colors}, arguments)
                scores.append(s)
                if sheet:
                    text = f"MSE {s.mse:.1f}    {s.psnr:.2f} dB    {s.milliseconds:.1f} ms"
                    title = f"{method}, {colors} colours"
                    sheet.add(title, text, result.to_array(), result.palette)
                advance()

    for option, path in outputs.items():
        with open_output(path) as file:
            if option == "plot":
                lines = {m: [mean_point(scores, m, colors) for colors in counts] for m in methods}
                plot(lines, "Palette alone, ms of CPU time", "MSE").savefig(file, format="png")
            elif option == "save_importance":
                own = options.given(arguments, "histogram_bits", "importance_power", "space")
                np.save(file, fewhue.importance(original, seed=arguments.seed or 0, **own))
            elif sheet:
                sheet.draw(columns=len(counts)).save(file, "png")
    print_scores(scores, arguments)
    return Exit.OK


def _read(name: str, max_pixels: int) -> Uint8Array:
    """Return RGB or RGBA, so that a result has the same shape as its original."""
    source = source_for(name)
    if read_header(source).animated:
        raise ValueError(f"{name} is an animation; compare takes a still image")
    image = read_image(source, srgb=True, max_pixels=max_pixels).image
    return np.asarray(image.convert("RGBA" if "A" in image.mode else "RGB"))
