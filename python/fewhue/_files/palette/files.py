"""Loading and saving a palette, in the format that the file's name asks for."""

import os
import re
import struct
from collections.abc import Iterable
from typing import Any, cast

from PIL import Image

from ..base.aliases import PaletteLike, StrPath, Uint8Array
from ..base.atomic import atomic_output
from ..base.names import extension_of, format_for
from ..base.source import about, name_of
from ..color.color_text import Color, as_color, packed_rgba, parse_colors
from ..color.metadata import Metadata
from ..color.srgb import palette_to_srgb
from ..image.modes import samples_of
from ..image.read import palette_of, read_image
from ..image.write import encode_image
from . import formats
from .named import NAMES, named_palette

_MAX_COLORS = 256
_MAX_FILE_BYTES = 1_000_000  # 256 colours with long names take a fiftieth of this.
_SWATCH_COLUMNS = 16
_LARGEST_SQUARE = 256


def _write_swatch(colors: list[Color], side: int | None) -> bytes:
    columns = min(len(colors), _SWATCH_COLUMNS) if side else len(colors)
    rows = -(-len(colors) // columns)
    places = bytes(min(place, len(colors) - 1) for place in range(rows * columns))
    size = (columns * (side or 1), rows * (side or 1))
    grid = Image.frombytes("L", (columns, rows), places).resize(size, Image.Resampling.NEAREST)
    return encode_image("png", packed_rgba(colors), samples_of(grid), Metadata())


_FORMATS = {
    ".gpl": (formats.read_gpl, formats.write_gpl),
    ".hex": (formats.read_hex, formats.write_hex),
    ".act": (formats.read_act, formats.write_act),
    ".pal": (formats.read_pal, formats.write_pal),
    ".json": (formats.read_json, formats.write_json),
}
# Paint.NET names its palettes .txt.
_READERS = {name: read for name, (read, _) in _FORMATS.items()} | {".txt": formats.read_hex}


def load_palette(path: PaletteLike) -> Uint8Array:
    """Read a palette file, the colours of an indexed image or swatch, or any other palette.

    Returns uint8 of shape (K, 3), or (K, 4) if a colour is not opaque, in the file's order.
    """
    import numpy as np

    return np.array(read_palette(path), np.uint8)


def is_palette_text(name: object) -> bool:
    """Tell a palette's name, or a list of colours, from the name of a file."""
    return isinstance(name, str) and not re.search(r"(?i)\.[a-z]\w*$|^\.*/", name)


def is_palette_file(name: str) -> bool:
    """Tell whether a file has the name of a palette that is no image."""
    return extension_of(name) in _READERS


def read_palette(palette: Any) -> list[Color]:
    """Do what `load_palette` does, without NumPy."""
    if is_palette_text(palette):
        try:
            colors = _uniform(named_palette(palette) or parse_colors(palette))
        except ValueError as error:
            if not os.path.exists(palette):
                raise ValueError(f"{error}. The named palettes are {', '.join(NAMES)}") from None
        else:
            if colors[1:]:  # One colour alone is no evidence.
                formats.check_alpha_is_last(palette.encode(errors="replace"), len(colors))
            return colors
    if hasattr(palette, "palette_size"):  # a result
        return read_palette(palette._palette_image())
    if isinstance(palette, Image.Image):
        return _uniform(_colors_of_image(palette))
    if isinstance(palette, str | os.PathLike):
        return _read_file(palette)
    if isinstance(palette, bytes) or not isinstance(palette, Iterable):
        raise TypeError(f"palette must be an array or a list of colours, not {palette!r:.60}")
    return _uniform([as_color(entry) for entry in palette])


def _read_file(path: StrPath) -> list[Color]:
    if (extension := extension_of(path)) not in _READERS:
        if extension not in Image.registered_extensions() and os.path.exists(path):
            raise ValueError(
                f"{os.fspath(path)}: a palette is an image, or a file whose name ends in one of "
                + ", ".join(_READERS)
            )
        return _uniform(_colors_of_image(path))
    with open(path, "rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    with about(os.fspath(path)):
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError(f"over the limit of {_MAX_FILE_BYTES:,} bytes for a palette file")
        return _uniform(_READERS[extension](data))


def save_palette(palette: PaletteLike, path: StrPath, *, swatch: int | None = None) -> None:
    """Write any palette as a .gpl, .hex, .act, .pal, .json or .png file.

    A .png has one pixel for each colour or, with `swatch`, squares of that side in rows of 16.
    """
    extension, colors = palette_extension(path), read_palette(palette)
    if swatch is not None and (extension != ".png" or not 1 <= swatch <= _LARGEST_SQUARE):
        raise ValueError(f"swatch is for a .png, and is a side of 1 to {_LARGEST_SQUARE} pixels")
    data = _write_swatch(colors, swatch) if extension == ".png" else _FORMATS[extension][1](colors)
    with atomic_output(path) as file:
        file.write(data)


def palette_extension(path: StrPath) -> str:
    """Return the extension of a path, if `save_palette` can write it."""
    return format_for(path, None, {extension: extension for extension in (*_FORMATS, ".png")})


def _uniform(colors: list[Color]) -> list[Color]:
    """Give every colour an alpha if one needs it, and none otherwise."""
    if not 1 <= len(colors) <= _MAX_COLORS:
        raise ValueError(f"a palette has 1 to {_MAX_COLORS} colours, not {len(colors)}")
    channels = 3 if all(color[3:] in ((), (255,)) for color in colors) else 4
    return [(*color, 255)[:channels] for color in colors]


def _colors_of_image(path: StrPath | Image.Image) -> list[Color]:
    is_indexed = isinstance(path, Image.Image) and path.mode == "P"
    picture = read_image(cast(Image.Image, path).crop((0, 0, 1, 1)) if is_indexed else path)
    rgba = palette_of(picture.indexed) if picture.indexed else _distinct_colors(picture.image)
    if (count := len(rgba) // 4) <= _MAX_COLORS:
        return list(struct.iter_unpack("4B", palette_to_srgb(rgba, picture.metadata)))
    raise ValueError(
        f"{name_of(path)}: a swatch has at most {_MAX_COLORS} colours, not {count}; "
        "make a palette from it with design_palette or `fewhue palette`"
    )


def _distinct_colors(image: Image.Image) -> bytes:
    """Return the RGBA colours in reading order. All clear pixels count as one colour."""
    import numpy as np

    rgba = np.array(image.convert("RGBA")).reshape(-1, 4)
    rgba[rgba[:, 3] == 0] = 0
    _, first_places = np.unique(rgba.view(np.uint32), return_index=True)
    return rgba[np.sort(first_places)].tobytes()
