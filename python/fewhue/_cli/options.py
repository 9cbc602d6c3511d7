"""Declaring options, those that several commands share, and their keywords in the library."""

import argparse
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args

from PIL import Image

import fewhue

from .._files.base.source import MAX_PIXELS
from .._files.color.color_text import Color, parse_colors
from .._files.image.read import read_image
from .console import UsageError, checking_arguments, describe

Keywords = dict[str, Any]

SPACES, _DITHERS = get_args(fewhue.Space), get_args(fewhue.Dither)
_DESIGN = ("colors", "method", "keep", "bits", "target_psnr", "start", "importance")
_MAPPING = ("space", "dither", "dither_strength", "linear_light", "threads", "alpha", "background")


def expected(what: str, text: str) -> argparse.ArgumentTypeError:
    return argparse.ArgumentTypeError(f"expected {what}, not {text!r}")


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise expected("a whole number from 1 up", text)
    return int(text)


def positive_number(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise expected("a number above 0", text)


def byte_count(text: str) -> int:
    if match := re.fullmatch(r"(?i)(\d{1,15}(?:\.\d+)?) ?([km]?)b?", text):
        count = round(float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2].lower()])
        if 1 <= count < 2**63:
            return count
    raise expected("a size such as 5000, 200k or 1.5M", text)


def color_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise expected("1 to 256 colours", text)
    return int(text)


def _colors(text: str) -> list[Color]:
    try:
        return parse_colors(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _bits(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-8]((,? ?[1-8]){2,3})?", text):
        raise expected("1 to 8 bits for all channels or for each, such as 4 or 5,6,5", text)
    bits = tuple(int(digit) for digit in re.findall("[1-8]", text))
    return bits * 3 if len(bits) == 1 else bits


def _importance_map(name: str) -> Any:
    import numpy as np

    try:
        if name.lower().endswith(".npy"):
            return np.load(name)
        return np.asarray(read_image(name).image.convert("L")) / 255
    except (OSError, ValueError, EOFError) as error:
        raise argparse.ArgumentTypeError(describe(error)) from None


def _method_value(text: str) -> int | float | str:
    """Guess the type only. Methods that share an option may differ, and each checks its own."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


class Adder:
    """Declares options in a parser or a group, and has the ones that commands share."""

    def __init__(self, group: argparse._ActionsContainer) -> None:
        self.group = group

    def __call__(
        self, usage: str, help: str, type: Callable[[str], Any] | None = None, **more: Any
    ) -> None:
        """Declare "-c --colors N". An option with neither a placeholder nor choices is a flag."""
        words = usage.split()
        if not words[-1].startswith("-"):
            more["metavar"] = words.pop()
        more |= {"type": type} if more.keys() & {"metavar", "choices"} else {"action": "store_true"}
        self.group.add_argument(*words, help=help, **more)

    def force(self) -> None:
        self("-f --force", "overwrite existing output")

    def strip_and_quiet(self) -> None:
        self("--strip", "write no text or copyright notice")
        self("-q --quiet", "print only errors")

    def keep(self) -> None:
        text = "a colour that must come out exactly, such as e30613; may be repeated"
        self("--keep COLOUR", text, _colors, action="extend")

    def background(self) -> None:
        self("--background COLOUR", "flatten alpha onto this colour")

    def space(self) -> None:
        text = "where error is measured (default: perceptual for auto, rgb for other methods)"
        self("--space", text, choices=SPACES)

    def slack(self) -> None:
        text = "the squared error that a pixel may keep from the frame before; more is smaller"
        self("--slack E", text, float)


def group(parser: argparse.ArgumentParser, title: str, **more: Any) -> Adder:
    return Adder(parser.add_argument_group(title, **more))


def add_palette_options(parser: argparse.ArgumentParser) -> Adder:
    add = group(parser, "palette")
    add("-c --colors N", "at most N colours (default: 256)", color_count)
    add("--method NAME", "see `fewhue methods` (default: auto)", choices=fewhue.methods())
    add("--palette PALETTE", "use it as it is: a file, '#000,#fff', or a name such as bw or gray16")
    add.background()
    add.keep()
    add("--bits R,G,B", "put the palette on a grid, such as 5,6,5", _bits)
    add("--start FILE", "go on learning from this palette")
    add.space()
    return add


def add_dither_options(parser: argparse.ArgumentParser, default: str = "floyd-steinberg") -> None:
    add, kinds = group(parser, "dithering"), ", ".join(_DITHERS)
    add("--dither KIND", f"{kinds} (default: {default})", choices=_DITHERS, default=default)
    add("--dither-strength S", "0 to 1 (default: adapts to the image)", float)
    add("--linear-light", "mix colours as light does")


def add_run_options(parser: argparse.ArgumentParser, *, threads: bool = True) -> None:
    add, limit = group(parser, "running"), f"refuse larger images (default: {MAX_PIXELS})"
    add("--seed N", "for the methods' random choices (default: 0)", int)
    if threads:
        add("--threads N", "default: all cores", positive_integer)
    add("--max-pixels N", limit, positive_integer, default=MAX_PIXELS)


def add_method_options(parser: argparse.ArgumentParser, *, importance: bool = True) -> None:
    add = group(parser, "method options", description="`fewhue methods` lists them all.")
    for name in method_options():
        text = "for auto: fast, normal or best" if name == "effort" else argparse.SUPPRESS
        add(f"{flag_for(name)} X", text, _method_value)
    if importance:
        text = "for importance-som, your own map: a grey image, or a .npy array from 0 to 1"
        add("--importance FILE", text, _importance_map)


def method_options() -> dict[str, set[str]]:
    """Map each option's name to the methods that have it."""
    owners: dict[str, set[str]] = {}
    for method, description in fewhue.methods().items():
        for name in description["options"]:
            owners.setdefault(name, set()).add(method)
    return owners


def flag_for(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def given(arguments: argparse.Namespace, *names: str) -> Keywords:
    """Return those of the named options that were given, so that the rest keep their defaults."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def palette_named(name: str) -> list[Color]:
    from .._files.palette.files import read_palette  # Most runs never need it.

    with checking_arguments():
        return read_palette(name)


def mapping_keywords(arguments: argparse.Namespace) -> Keywords:
    """Return the keywords that `remap` shares with `quantize`."""
    return given(arguments, *_MAPPING)


def palette_keywords(arguments: argparse.Namespace) -> Keywords:
    """Return the keywords that design a palette, or the one that gives it, with files loaded."""
    keywords = given(arguments, *_DESIGN, *method_options())
    if arguments.palette is not None:
        for name in keywords:
            raise UsageError(f"--palette is used as it is, so {flag_for(name)} cannot apply")
        return {"palette": palette_named(arguments.palette)}
    if "start" in keywords:
        keywords["start"] = palette_named(keywords["start"])
    return keywords | given(arguments, "seed")


def check_keywords(keywords: Keywords) -> None:
    """Have the library judge the options once, on one pixel, rather than once for every file."""
    keywords = keywords | ({"importance": [[1]]} if "importance" in keywords else {})
    operation = fewhue.remap if "palette" in keywords else fewhue.quantize
    with checking_arguments():
        operation(Image.new("RGB" if "palettes" in keywords else "RGBA", (1, 1)), **keywords)
