"""`fewhue sample`: write a picture to try the other commands on."""

import argparse
import io
import os
from pathlib import Path

import fewhue

from .._files.base.names import extension_of
from .console import Exit, UsageError
from .inputs import STANDARD_STREAM
from .options import Adder
from .outputs import check_output, open_output

SUMMARY = "write a generated picture to try the other commands on"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = Adder(parser)
    add("-o --output FILE.png", "default: %(default)s", default="sample.png")
    add.force()


def run(arguments: argparse.Namespace) -> Exit:
    output = arguments.output
    if output != STANDARD_STREAM and extension_of(output) != ".png":
        raise UsageError(f"{output}: the sample's name must end in .png")
    image, png = fewhue.sample_image(), io.BytesIO()
    image.save(png, "png")
    already_there = os.path.isfile(output) and Path(output).read_bytes() == png.getvalue()
    check_output(output, force=arguments.force or already_there)
    with open_output(output) as file:
        file.write(png.getvalue())
    if output != STANDARD_STREAM:
        print(f"{output}: {image.width}x{image.height}, full colour")
    return Exit.OK
