"""Puts Python's arguments into the core's types. The core checks their values."""

import math
import numbers
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar

from PIL import Image

from .. import _core
from .._files.base.source import about
from .._files.color.color_text import as_color, packed_rgba
from .._files.color.metadata import Metadata

Alpha: TypeAlias = Literal["blend", "binary", "independent"]
Bits: TypeAlias = int | Sequence[int]
Tile: TypeAlias = int | tuple[int, int]
Space: TypeAlias = Literal["rgb", "perceptual"]
Dither: TypeAlias = Literal["floyd-steinberg", "atkinson", "bayer", "blue-noise", "none"]
_Choice = TypeVar("_Choice", bound=Enum)

_METHOD_OPTIONS = {name for method in _core.methods().values() for name in method["options"]}


class TargetNotReachedWarning(UserWarning):
    """`target_psnr` or `quality` was out of reach with the colours allowed."""


def is_bgr(channels: str | None) -> bool:
    if channels not in (None, "rgb", "rgba", "bgr", "bgra"):
        raise ValueError(f"channels must be None, rgb, rgba, bgr or bgra, not {channels!r}")
    return channels in ("bgr", "bgra")


def is_tensor(image: object) -> bool:
    return any(hasattr(image, name) for name in ("__array__", "__array_interface__", "__dlpack__"))


def integer(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name} must be an integer from {least} to {most}, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool) and getattr(value, "dtype", None) != "bool":
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def core_goals(
    *, quality: Any, max_bytes: Any, colors: Any = None, lossless: Any = False
) -> _core.Goals:
    goals = _core.Goals()
    if isinstance(quality, tuple | list) and len(quality) == 2:
        goals.least_quality, quality = number("quality", quality[0]), quality[1]
    if quality is not None and not 0 <= (quality := number("quality", quality)) <= 100:
        raise ValueError(f"quality must be from 0 to 100, not {quality:g}")
    goals.quality, goals.lossless = quality, flag("lossless", lossless)
    goals.max_bytes = None if max_bytes is None else integer("max_bytes", max_bytes, 1, 2**63 - 1)
    goals.colors = None if colors is None else integer("colors", colors, 1, 256)
    return goals


def warn_if_short(goals: _core.Goals, score: float, name: str) -> None:
    """Say so if a palette misses a quality that the size was not to limit."""
    least = goals.quality if goals.least_quality is None else goals.least_quality
    if not goals.max_bytes and score < (least or -math.inf) - 1:
        kind, advice = ("a palette", "leave out colors") if goals.colors else ("a GIF", "use PNG")
        message = f"{name}: {kind} reaches a quality of {score:.1f}, not {least:g}; {advice}"
        warnings.warn(message, TargetNotReachedWarning, stacklevel=3)


def check_metadata(metadata: object) -> None:
    if metadata is not None and not isinstance(metadata, Metadata):
        raise TypeError(f"metadata must be the metadata of a result, not {metadata!r}")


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
    for name in ("linear_light", "history"):
        setattr(options, name, flag(name, arguments.get(name, False)))
    if isinstance(dither := given.get("dither"), bool) or getattr(dither, "dtype", 0) == "bool":
        given["dither"] = "floyd-steinberg" if dither else "none"
    for name, kind in (("space", _core.Space), ("dither", _core.Dither), ("alpha", _core.Alpha)):
        if name in given:
            setattr(options, name, choice(name, given[name], kind))
    for name in ("dither_strength", "target_psnr"):
        if name in given:
            setattr(options, name, number(name, given[name]))
    if "threads" in given:
        options.threads = integer("threads", given["threads"], 1, 2**31 - 1)
    if "start" in given:
        options.start = rgba_entries("start", given["start"], bgr)[0]
        if len(options.start) == 0:
            raise ValueError("start is empty; pass None to start afresh")
    if not isinstance(keep := given.get("keep", ()), tuple) or keep:
        options.keep = rgba_entries("keep", keep, bgr)[0]
    if "bits" in given:
        options.bits = _bits(given["bits"], bgr)
    if "tile" in given or "palettes" in given:
        options.palettes, options.tile_width, options.tile_height = _tiling(given)
    if keywords := given.get("method_options"):
        options.method_options = {name: _method_option(name, keywords[name]) for name in keywords}
    return options


def rgba_entries(name: str, palette: Any, bgr: bool) -> tuple[bytes, bool]:
    """Return RGBA entries, and whether any came with alpha.

    Numbers are in the image's channel order; all other forms say what their colours are.
    """
    if isinstance(palette, str | os.PathLike | Image.Image) or hasattr(palette, "palette_size"):
        from .._files.palette.files import read_palette

        with about(name):
            palette, bgr = read_palette(palette), False
    is_data = isinstance(palette, bytes | bytearray) or hasattr(palette, "read")
    if is_data or not isinstance(palette, Iterable) or getattr(palette, "ndim", 1) == 0:
        raise TypeError(f"{name} must be an array or a list of colours, not {palette!r:.60}")
    given: Any = palette
    if getattr(given, "dtype", None) == "uint8" and given.shape[1:] in ((3,), (4,)):
        return core_palette(given, bgr), given.shape[1] == 4
    colors = []
    for entry in given.tolist() if hasattr(given, "tolist") else given:
        with about(name):
            color = as_color(entry)
        swapped = bgr and not isinstance(entry, str) and not hasattr(entry, "rgb")
        colors.append(color[2::-1] + color[3:] if swapped else color)
    return packed_rgba(colors), any(len(color) == 4 for color in colors)


def core_palette(entries: Any, bgr: bool) -> bytes:
    """Return a buffer of (K, 3) or (K, 4) bytes in the caller's channels as RGBA."""
    (count, width), data = entries.shape, entries.tobytes()
    rgba = bytearray(b"\xff" * 4 * count)
    for place, channel in enumerate([2, 1, 0, 3][:width] if bgr else range(width)):
        rgba[place::4] = data[channel::width]
    return bytes(rgba)


def caller_palette(rgba: bytes, has_alpha: bool, bgr: bool) -> memoryview:
    """Return the core's palette as (K, 3) or (K, 4) in the caller's channels."""
    entries, width = bytearray(rgba), 4 if has_alpha or min(rgba[3::4]) < 255 else 3
    if bgr:
        entries[0::4], entries[2::4] = rgba[2::4], rgba[0::4]
    if width == 3:
        del entries[3::4]
    return memoryview(entries).cast("B", (len(rgba) // 4, width))


def choice(name: str, value: Any, kind: type[_Choice]) -> _Choice:
    if isinstance(value, str) and isinstance(member := getattr(kind, value, None), kind):
        return member
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(kind.__members__)}, not {value!r}")


def _bits(bits: Any, bgr: bool) -> list[int]:
    each = list(bits) if isinstance(bits, Iterable) else [bits] * 3
    if len(each) not in (3, 4):
        raise ValueError(f"bits must be one number, or one for each of 3 or 4 channels: {bits!r}")
    rgba = [*(integer("bits", value, 1, 8) for value in each), 8][:4]
    return [*rgba[2::-1], rgba[3]] if bgr else rgba


def _tiling(given: Mapping[str, Any]) -> tuple[int, int, int]:
    if "palettes" not in given:
        raise ValueError("tile needs palettes, the number of palettes that the tiles choose from")
    tile = given.get("tile", 8)
    sides = list(tile) if isinstance(tile, Iterable) else [tile] * 2
    if len(sides) != 2:
        raise ValueError(f"tile must be one number, or a width and a height, not {tile!r}")
    width, height = (integer("tile", side, 1, 2**31 - 1) for side in sides)
    return integer("palettes", given["palettes"], 1, 256), width, height


def _method_option(name: str, value: Any) -> float | str:
    if name not in _METHOD_OPTIONS:
        raise ValueError(f"unknown keyword {name!r}; the methods have no option {name!r} either")
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    # The core knows whether this method has the option, and what it allows.
    return value if isinstance(value, str) else repr(value)
