"""`fewhue palette`: the dominant colours of one or more images."""

import argparse
import json
import os
import sys
from collections.abc import Iterator

import fewhue

from .._files.animation.read import frames_of
from .._files.base.aliases import Uint8Array
from .._files.palette.files import palette_extension, save_palette
from . import options
from .console import Exit, checking_arguments
from .inputs import expanded, source_for
from .outputs import add_force, check_output, make_parent

SUMMARY = "show or save the dominant colours of images"

_CLEAR = (0, 0, 0, 0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="an image, a folder, or - for standard input")
    add("-c", "--colors", type=options.color_count, default=5, metavar="N", help="default: 5")
    add("-o", "--output", metavar="FILE", help="also save them as .gpl, .hex, .act, .pal or .png")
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
    sources = [source_for(name) for name in expanded(arguments.inputs, without=output)]

    def images() -> Iterator[Uint8Array]:
        return (pixels for source in sources for pixels in frames_of(source, arguments.max_pixels))

    # A saved palette must serve these images as it is, so clear pixels get one of its entries.
    clear = [_CLEAR] if output and arguments.colors > 1 and any(map(_has_clear, images())) else []
    colors = fewhue.dominant_colors(
        images(), arguments.colors - len(clear), **options.given(arguments, "seed", "space")
    )
    if not colors:
        raise ValueError("there are no colours: every pixel is clear")
    if output is not None:
        make_parent(output)
        save_palette([*(color.rgb for color in colors), *clear], output)

    if arguments.json:
        rows = [{"hex": c.hex, "rgb": c.rgb, "share": c.share} for c in colors]
        print(json.dumps(rows, indent=2))
        return Exit.OK
    swatches = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for color in colors:
        swatch = "\x1b[48;2;{};{};{}m      \x1b[0m  ".format(*color.rgb) if swatches else ""
        print(f"{swatch}{color.hex}  {color.share:6.1%}")
    return Exit.OK


def _has_clear(pixels: Uint8Array) -> bool:
    """Tell whether mapping to opaque colours would make any pixel clear."""
    return pixels.shape[2:] in ((2,), (4,)) and pixels[..., -1].min() < 128
