"""`fewhue palette`: the dominant colours of one or more images."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import fewhue

from .._files.animation.read import frames_of
from .._files.base.aliases import Uint8Array
from .._files.base.names import extension_of
from .._files.palette.files import (
    is_palette_file,
    is_palette_text,
    palette_extension,
    read_palette,
    save_palette,
)
from . import options
from .console import Exit, UsageError, checking_arguments
from .inputs import expanded, source_for
from .outputs import add_force, check_output, make_parent

SUMMARY = "show or save the dominant colours of images, or convert a palette"

_CLEAR = (0, 0, 0, 0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="an image, a folder, - for standard input, or a palette",
    )
    add("-c", "--colors", type=options.color_count, metavar="N", help="default: 5")
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="also save them as .gpl, .hex, .act, .pal, .json or .png",
    )
    add(
        "--swatch",
        type=options.positive_integer,
        metavar="SIDE",
        help="draw the .png in squares of this side, such as 32",
    )
    add("--as-is", action="store_true", help="take an indexed image's or a swatch's own colours")
    options.add_background(parser)
    add_force(parser)
    add("--json", action="store_true", help="print them as JSON")
    add("--space", choices=options.SPACES, help="where colours are grouped (default: rgb)")
    options.add_run_options(parser, threads=False)


def run(arguments: argparse.Namespace) -> Exit:
    output = arguments.output
    if output is not None:
        with checking_arguments():
            palette_extension(output)
        check_output(output, force=arguments.force)
    if arguments.swatch and extension_of(output or "") != ".png":
        raise UsageError("--swatch needs -o with a .png file")
    if arguments.as_is or any(map(_is_palette, arguments.inputs)):
        return _convert(arguments)
    count = arguments.colors or 5
    sources = [source_for(name) for name in expanded(arguments.inputs, without=output)]

    def images() -> Iterator[Uint8Array]:
        return (pixels for source in sources for pixels in frames_of(source, arguments.max_pixels))

    # A saved palette must serve these images as it is, so clear pixels get one of its entries.
    may_be_clear = output and count > 1 and not arguments.background
    clear = [_CLEAR] if may_be_clear and any(map(_has_clear, images())) else []
    colors = fewhue.dominant_colors(
        images(), count - len(clear), **options.given(arguments, "seed", "space", "background")
    )
    if not colors:
        raise ValueError("there are no colours: every pixel is clear")
    if output is not None:
        make_parent(output)
        save_palette([*(color.rgb for color in colors), *clear], output, swatch=arguments.swatch)

    if arguments.json:
        rows = [{"hex": c.hex, "rgb": c.rgb, "share": c.share} for c in colors]
        print(json.dumps(rows, indent=2))
        return Exit.OK
    swatches = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for color in colors:
        swatch = "\x1b[48;2;{};{};{}m      \x1b[0m  ".format(*color.rgb) if swatches else ""
        print(f"{swatch}{color.hex}  {color.share:6.1%}")
    return Exit.OK


def _is_palette(name: str) -> bool:
    if is_palette_text(name) and not os.path.exists(name):
        with suppress(ValueError):
            return bool(read_palette(name))
    return is_palette_file(name) and not os.path.isdir(name)


def _convert(arguments: argparse.Namespace) -> Exit:
    if len(arguments.inputs) > 1 or options.given(arguments, "colors", "background"):
        raise UsageError("a palette is converted whole: give it alone, without -c or --background")
    colors = read_palette(arguments.inputs[0])
    if arguments.output is not None:
        make_parent(arguments.output)
        save_palette(colors, arguments.output, swatch=arguments.swatch)
    codes = [f"#{bytes(color).hex()}" for color in colors]
    print(json.dumps(codes, indent=2) if arguments.json else "\n".join(codes))
    return Exit.OK


def _has_clear(pixels: Uint8Array) -> bool:
    """Tell whether mapping to opaque colours would make any pixel clear."""
    return pixels.shape[2:] in ((2,), (4,)) and pixels[..., -1].min() < 128
