"""`fewhue sample`: write a picture to try the other commands on."""

import argparse
import io
import os
from pathlib import Path

from PIL import Image

from .._files.base.names import extension_of
from .console import Exit, UsageError
from .inputs import STANDARD_STREAM
from .outputs import add_force, check_output, open_output
from .sample_picture import HEIGHT, WIDTH, sample_image

SUMMARY = "write a generated picture to try the other commands on"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", default="sample.png", metavar="FILE.png", help="default: %(default)s"
    )
    add_force(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = arguments.output
    if output != STANDARD_STREAM and extension_of(output) != ".png":
        raise UsageError(f"{output}: the sample's name must end in .png")
    png = io.BytesIO()
    Image.fromarray(sample_image()).save(png, "png")
    already_there = os.path.isfile(output) and Path(output).read_bytes() == png.getvalue()
    check_output(output, force=arguments.force or already_there)
    with open_output(output) as file:
        file.write(png.getvalue())
    if output != STANDARD_STREAM:
        print(f"{output}: {WIDTH}x{HEIGHT}, full colour")
    return Exit.OK
