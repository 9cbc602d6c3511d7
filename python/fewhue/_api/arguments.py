"""Puts Python's arguments into the core's types. The core checks their values."""

import numbers
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._files.color.color_text import parse_color
from .._files.palette.files import load_palette
from .images import is_bgr

PaletteLike: TypeAlias = NDArray[Any] | Iterable[str | Sequence[int]] | str | os.PathLike[str]
Bits: TypeAlias = int | Sequence[int]
Space: TypeAlias = Literal["rgb", "perceptual"]
Dither: TypeAlias = Literal["none", "floyd-steinberg", "atkinson", "bayer", "blue-noise"]
T = TypeVar("T")

_SPACES = {name: _core.Space.__members__[name] for name in get_args(Space)}
_DITHERS = {name: _core.Dither.__members__[name.replace("-", "_")] for name in get_args(Dither)}
_METHOD_OPTIONS = {name for method in _core.methods().values() for name in method["options"]}
_LARGEST_INT = 2**31 - 1
_SWAP_RED_BLUE = [2, 1, 0, 3]


def integer(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer from {least} to {most}, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def core_options(arguments: Mapping[str, Any]) -> _core.Options:
    """Return the options among a call's arguments. What is absent or None keeps its default."""
    bgr = is_bgr(arguments.get("channels"))
    given = {name: value for name, value in arguments.items() if value is not None}
    options = _core.Options()
    options.colors = integer("colors", arguments.get("colors", 256), 1, 256)
    options.seed = integer("seed", arguments.get("seed", 0), 0, 2**64 - 1)
    if not isinstance(method := arguments.get("method", "auto"), str):
        raise TypeError(f"method must be a name from fewhue.methods(), not {method!r}")
    options.method = method
    if not isinstance(linear := arguments.get("linear_light", False), bool | np.bool_):
        raise TypeError(f"linear_light must be True or False, not {linear!r}")
    options.linear_light = bool(linear)
    if "space" in given:
        options.space = _choice("space", given["space"], _SPACES)
    if "dither" in given:
        options.dither = _choice("dither", given["dither"], _DITHERS)
    for name in ("dither_strength", "target_psnr"):
        if name in given:
            setattr(options, name, number(name, given[name]))
    if "threads" in given:
        options.threads = integer("threads", given["threads"], 1, _LARGEST_INT)
    if "start" in given:
        options.start = rgba_entries("start", given["start"], bgr)[0]
        if len(options.start) == 0:
            raise ValueError("start is empty; pass None to start afresh")
    if not isinstance(keep := given.get("keep", ()), tuple) or keep:
        # A lone string is a colour, as a list of its characters could be nothing.
        options.keep = rgba_entries("keep", [keep] if isinstance(keep, str) else keep, bgr)[0]
    if "bits" in given:
        options.bits = _bits(given["bits"], bgr)
    if keywords := given.get("method_options"):
        options.method_options = {name: _method_option(name, keywords[name]) for name in keywords}
    return options


def rgba_entries(name: str, palette: Any, bgr: bool) -> tuple[NDArray[np.uint8], bool]:
    """Return (K, 4) RGBA entries, and whether any came with alpha.

    Numbers are in the image's channel order; text and files are always RGB.
    """
    if isinstance(palette, str | os.PathLike):
        palette, bgr = load_palette(palette), False
    if not isinstance(palette, Iterable) or getattr(palette, "ndim", 1) == 0:
        raise TypeError(f"{name} must be an array or a list of colours, not {palette!r}")
    if isinstance(palette, np.ndarray):
        if palette.dtype == np.uint8 and palette.ndim == 2 and palette.shape[1] in (3, 4):
            rgba = np.full((len(palette), 4), 255, np.uint8)
            rgba[:, : palette.shape[1]] = palette
            return (rgba[:, _SWAP_RED_BLUE] if bgr else rgba), palette.shape[1] == 4
        palette = palette.tolist()
    colors = [_color(name, entry, bgr) for entry in palette]
    rgba = np.array([(*color, 255)[:4] for color in colors], np.uint8).reshape(-1, 4)
    return rgba, any(len(color) == 4 for color in colors)


def caller_palette(rgba: NDArray[np.uint8], has_alpha: bool, bgr: bool) -> NDArray[np.uint8]:
    """Return the core's palette in the caller's channels."""
    width = 4 if has_alpha or rgba[:, 3].tobytes().strip(b"\xff") else 3
    return np.ascontiguousarray(rgba[:, _SWAP_RED_BLUE[:width]] if bgr else rgba[:, :width])


def _color(name: str, entry: Any, bgr: bool) -> Sequence[int]:
    if isinstance(entry, str):
        try:
            return parse_color(entry)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    rule = f"each colour of {name} must be a string, or 3 or 4 integers in 0..255, not {entry!r}"
    try:
        color = [operator.index(value) for value in entry]
    except TypeError:
        raise TypeError(rule) from None
    if len(color) not in (3, 4) or not all(0 <= value <= 255 for value in color):
        raise ValueError(rule)
    return color[2::-1] + color[3:] if bgr else color


def _choice(name: str, value: Any, choices: Mapping[str, T]) -> T:
    if isinstance(value, str) and value in choices:
        return choices[value]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be None or one of {', '.join(choices)}, not {value!r}")


def _bits(bits: Any, bgr: bool) -> list[int]:
    each = list(bits) if isinstance(bits, Iterable) else [bits] * 3
    if len(each) not in (3, 4):
        raise ValueError(f"bits must be one number, or one for each of 3 or 4 channels: {bits!r}")
    rgba = [*(integer("bits", value, 1, 8) for value in each), 8][:4]
    return [rgba[c] for c in _SWAP_RED_BLUE] if bgr else rgba


def _method_option(name: str, value: Any) -> float | str:
    if name not in _METHOD_OPTIONS:
        raise ValueError(f"unknown keyword {name!r}; the methods have no option {name!r} either")
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    # The core knows whether this method has the option, and what it allows.
    return value if isinstance(value, str) else repr(value)
