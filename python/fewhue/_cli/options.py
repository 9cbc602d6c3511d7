"""Options that several commands share, and their translation into the library's keywords."""

import argparse
import math
import re
from contextlib import suppress
from typing import Any, get_args

from PIL import Image

import fewhue

from .._files.base.source import MAX_PIXELS
from .._files.color.color_text import parse_colors
from .console import UsageError, checking_arguments

Keywords = dict[str, Any]

SPACES = get_args(fewhue.Space)
_DITHERS = get_args(fewhue.Dither)
_DESIGN = ("colors", "method", "keep", "bits", "target_psnr", "start")
_MAPPING = ("space", "dither", "dither_strength", "linear_light", "threads", "alpha", "background")


def positive_integer(text: str) -> int:
    """Parse an argument that counts something."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    """Parse a finite argument above zero."""
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")


def byte_count(text: str) -> int:
    """Parse a size, where k is 1,000 bytes and M is 1,000,000."""
    if match := re.fullmatch(r"(?i)(\d{1,15}(?:\.\d+)?) ?([km]?)b?", text):
        count = round(float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2].lower()])
        if 1 <= count < 2**63:
            return count
    raise argparse.ArgumentTypeError(f"expected a size such as 5000, 200k or 1.5M, not {text!r}")


def color_count(text: str) -> int:
    """Parse a number of colours."""
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError(f"expected 1 to 256 colours, not {text!r}")
    return int(text)


def _colors(text: str) -> list[tuple[int, ...]]:
    """Parse one colour, or several with commas between them."""
    try:
        return parse_colors(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _bits(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-8]((,? ?[1-8]){2,3})?", text):
        raise argparse.ArgumentTypeError(
            f"expected 1 to 8 bits for all channels or for each, such as 4 or 5,6,5, not {text!r}"
        )
    bits = tuple(int(digit) for digit in re.findall("[1-8]", text))
    return bits * 3 if len(bits) == 1 else bits


def add_palette_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add the options that decide the palette, and return their group."""
    group = parser.add_argument_group("palette")
    add = group.add_argument
    add("-c", "--colors", type=color_count, metavar="N", help="at most N colours (default: 256)")
    add(
        "--method",
        choices=fewhue.methods(),
        metavar="NAME",
        help="see `fewhue methods` (default: auto)",
    )
    add("--palette", help="use it as it is: a file, '#000,#fff', or a name such as bw or gray16")
    add_background(group)
    add_keep(group)
    add("--bits", type=_bits, metavar="R,G,B", help="put the palette on a grid, such as 5,6,5")
    add("--start", metavar="FILE", help="go on learning from this palette")
    add_space(group)
    return group


def add_keep(group: argparse._ActionsContainer) -> None:
    """Add the colours that must come out exactly."""
    text = "a colour that must come out exactly, such as e30613; may be repeated"
    group.add_argument("--keep", type=_colors, action="extend", metavar="COLOUR", help=text)


def add_background(group: argparse._ActionsContainer) -> None:
    """Add the colour that takes the place of transparency."""
    group.add_argument("--background", metavar="COLOUR", help="flatten alpha onto this colour")


def add_space(group: argparse._ActionsContainer) -> None:
    """Add the choice of colour space."""
    group.add_argument(
        "--space",
        choices=SPACES,
        help="where error is measured (default: perceptual for auto, rgb for other methods)",
    )


def add_dither_options(parser: argparse.ArgumentParser, default: str = "floyd-steinberg") -> None:
    """Add the options of dithering."""
    add = parser.add_argument_group("dithering").add_argument
    add(
        "--dither",
        choices=_DITHERS,
        default=default,
        metavar="KIND",
        help=f"{', '.join(_DITHERS)} (default: {default})",
    )
    add("--dither-strength", type=float, metavar="S", help="0 to 1 (default: adapts to the image)")
    add("--linear-light", action="store_true", default=None, help="mix colours as light does")


def add_slack(group: argparse._ActionsContainer) -> None:
    """Add the option that trades an animation's error against its size."""
    group.add_argument(
        "--slack",
        type=float,
        metavar="E",
        help="the squared error that a pixel may keep from the frame before; more is smaller",
    )


def method_options() -> dict[str, dict[str, Any]]:
    """Map each option's name to the methods that have it, and those to its description."""
    options: dict[str, dict[str, Any]] = {}
    for method, description in fewhue.methods().items():
        for name, option in description["options"].items():
            options.setdefault(name, {})[method] = option
    return options


def add_method_options(parser: argparse.ArgumentParser) -> None:
    """Add one option for each that a method declares."""
    group = parser.add_argument_group("method options", "`fewhue methods` lists them all.")
    for name in method_options():
        text = "for auto: fast, normal or best" if name == "effort" else argparse.SUPPRESS
        group.add_argument(flag_for(name), type=_method_value, metavar="X", help=text)


def add_importance(parser: argparse.ArgumentParser) -> None:
    """Add the user's own importance map."""
    text = "for importance-som, your own map: a grey image, or a .npy array from 0 to 1"
    parser.add_argument("--importance", type=_importance_map, metavar="FILE", help=text)


def _importance_map(name: str) -> Any:
    import numpy as np

    from .._files.image.read import read_image

    try:
        if name.lower().endswith(".npy"):
            return np.load(name)
        return np.asarray(read_image(name).image.convert("L")) / 255
    except (OSError, ValueError, EOFError) as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _method_value(text: str) -> int | float | str:
    """Guess the type only. Methods that share an option may differ, and each checks its own."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


def add_run_options(parser: argparse.ArgumentParser, *, threads: bool = True) -> None:
    """Add the seed and the options that bound a run."""
    add = parser.add_argument_group("running").add_argument
    add("--seed", type=int, metavar="N", help="for the methods' random choices (default: 0)")
    if threads:
        add("--threads", type=positive_integer, metavar="N", help="default: all cores")
    add(
        "--max-pixels",
        type=positive_integer,
        default=MAX_PIXELS,
        metavar="N",
        help=f"refuse larger images (default: {MAX_PIXELS})",
    )


def flag_for(keyword: str) -> str:
    """Return the command line's spelling of a keyword."""
    return "--" + keyword.replace("_", "-")


def given(arguments: argparse.Namespace, *names: str) -> Keywords:
    """Return those of the named options that were given, so that the rest keep their defaults."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def mapping_keywords(arguments: argparse.Namespace) -> Keywords:
    """Return the keywords that `remap` shares with `quantize`."""
    return given(arguments, *_MAPPING)


def palette_keywords(arguments: argparse.Namespace) -> Keywords:
    """Return the keywords that design a palette, or the one that gives it, with files loaded."""
    keywords = given(arguments, *_DESIGN, *method_options(), "importance")
    if arguments.palette is not None or "start" in keywords:
        from .._files.palette.files import read_palette
    with checking_arguments():
        if arguments.palette is not None:
            if keywords:
                raise UsageError(
                    f"--palette is used as it is, so {flag_for(next(iter(keywords)))} cannot apply"
                )
            return {"palette": read_palette(arguments.palette)}
        if "start" in keywords:
            keywords["start"] = read_palette(keywords["start"])
    return keywords | given(arguments, "seed")


def check_keywords(palette: Keywords, mapping: Keywords) -> None:
    """Have the library judge the options once, on one pixel, rather than once for every file."""
    pixel = Image.new("RGBA", (1, 1))
    palette = palette | ({"importance": [[1]]} if "importance" in palette else {})
    with checking_arguments():
        (fewhue.remap if "palette" in palette else fewhue.quantize)(pixel, **palette, **mapping)
