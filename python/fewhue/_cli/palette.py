"""`fewhue palette`: the dominant colours of one or more images."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import fewhue

from .._files.animation.read import frames_of
from .._files.base.names import extension_of
from .._files.image.read import Picture
from .._files.palette import files
from . import options
from .console import Exit, UsageError, checking_arguments
from .inputs import expanded, source_for
from .outputs import check_output, make_parent

SUMMARY = "show or save the dominant colours of images, or convert a palette"

_CLEAR = (0, 0, 0, 0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = options.Adder(parser)
    add("inputs INPUT", "an image, a folder, - for standard input, or a palette", nargs="+")
    add("-c --colors N", "default: 5", options.color_count)
    add("-o --output FILE", "also save them as .gpl, .hex, .act, .pal, .json or .png")
    add("--swatch SIDE", "draw the .png in squares of this side", options.positive_integer)
    add("--as-is", "take an indexed image's or a swatch's own colours")
    add.background()
    add.force()
    add("--json", "print them as JSON")
    add("--space", "where colours are grouped (default: rgb)", choices=options.SPACES)
    options.add_run_options(parser, threads=False)


def run(arguments: argparse.Namespace) -> Exit:
    output = arguments.output
    if output is not None:
        with checking_arguments():
            files.palette_extension(output)
        check_output(output, force=arguments.force)
    if arguments.swatch and extension_of(output or "") != ".png":
        raise UsageError("--swatch needs -o with a .png file")
    if arguments.as_is or any(map(_is_palette, arguments.inputs)):
        return _convert(arguments)
    count = arguments.colors or 5
    sources = [source_for(name) for name in expanded(arguments.inputs, without=output)]

    def images() -> Iterator[Picture]:
        return (frame for source in sources for frame in frames_of(source, arguments.max_pixels))

    # A saved palette must serve these images as it is, so clear pixels get one of its entries.
    may_be_clear = output and count > 1 and not arguments.background
    has_clear = may_be_clear and any(any(frame.alpha_counts()[:128]) for frame in images())
    clear = [_CLEAR] if has_clear else []
    colors = fewhue.dominant_colors(
        images(), count - len(clear), **options.given(arguments, "seed", "space", "background")
    )
    if not colors:
        raise ValueError("there are no colours: every pixel is clear")
    _save([*(color.rgb for color in colors), *clear], arguments)

    if arguments.json:
        rows = [{"hex": c.hex, "rgb": c.rgb, "share": c.share} for c in colors]
        print(json.dumps(rows, indent=2))
        return Exit.OK
    swatches = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for color in colors:
        swatch = "\x1b[48;2;{};{};{}m      \x1b[0m  ".format(*color.rgb) if swatches else ""
        print(f"{swatch}{color.hex}  {color.share:6.1%}")
    return Exit.OK


def _save(colors: list[tuple[int, ...]], arguments: argparse.Namespace) -> None:
    if arguments.output is not None:
        make_parent(arguments.output)
        fewhue.save_palette(colors, arguments.output, swatch=arguments.swatch)


def _is_palette(name: str) -> bool:
    if files.is_palette_text(name) and not os.path.exists(name):
        with suppress(ValueError):
            return bool(files.read_palette(name))
    return files.is_palette_file(name) and not os.path.isdir(name)


def _convert(arguments: argparse.Namespace) -> Exit:
    if len(arguments.inputs) > 1 or options.given(arguments, "colors", "background"):
        raise UsageError("a palette is converted whole: give it alone, without -c or --background")
    _save(colors := files.read_palette(arguments.inputs[0]), arguments)
    codes = [f"#{bytes(color).hex()}" for color in colors]
    print(json.dumps(codes, indent=2) if arguments.json else "\n".join(codes))
    return Exit.OK
