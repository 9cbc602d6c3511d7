"""Loading and saving a palette, in the format that the file's name asks for."""

import os
import struct
from collections.abc import Iterable, Sequence

from PIL import Image

from ..base.aliases import StrPath, Uint8Array
from ..base.atomic import atomic_output
from ..base.names import extension_of, format_for
from ..color.color_text import Color, as_color, packed_rgba
from ..color.metadata import Metadata
from ..color.srgb import palette_to_srgb
from ..image.read import palette_of, read_image
from ..image.write import encode_image
from . import formats

_MAX_COLORS = 256
_MAX_FILE_BYTES = 1_000_000  # 256 colours with long names take a fiftieth of this.


def _write_swatch(colors: list[Color]) -> bytes:
    indices = memoryview(bytes(range(len(colors)))).cast("B", (1, len(colors)))
    return encode_image("png", packed_rgba(colors), indices, Metadata())


_READERS = {
    ".gpl": formats.read_gpl,
    ".hex": formats.read_hex,
    ".txt": formats.read_hex,  # as Paint.NET names its palettes
    ".act": formats.read_act,
    ".pal": formats.read_pal,
}
_WRITERS = {
    ".gpl": formats.write_gpl,
    ".hex": formats.write_hex,
    ".act": formats.write_act,
    ".pal": formats.write_pal,
    ".png": _write_swatch,
}


def load_palette(path: StrPath) -> Uint8Array:
    """Read a .gpl, .hex, .txt, .act or .pal file, or the colours of an indexed image or swatch.

    Returns uint8 of shape (K, 3), or (K, 4) if a colour is not opaque, in the file's order.
    """
    import numpy as np

    return np.array(read_palette(path), np.uint8)


def read_palette(path: StrPath) -> list[Color]:
    """Do what `load_palette` does, without NumPy."""
    if (extension := extension_of(path)) not in _READERS:
        if extension not in Image.registered_extensions() and os.path.exists(path):
            raise ValueError(
                f"{os.fspath(path)}: a palette is an image, or a file whose name ends in one of "
                + ", ".join(_READERS)
            )
        return _uniform(_colors_of_image(path))
    with open(path, "rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    try:
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError(f"over the limit of {_MAX_FILE_BYTES:,} bytes for a palette file")
        return _uniform(_READERS[extension](data))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def save_palette(palette: Uint8Array | Iterable[str | Sequence[int]], path: StrPath) -> None:
    """Write a .gpl, .hex, .act or .pal file, or a .png with one pixel for each colour.

    `palette` is an array of shape (K, 3) or (K, 4), or a list of tuples or of strings such as
    "#e30613".
    """
    extension = palette_extension(path)
    if isinstance(palette, str | bytes | os.PathLike) or not isinstance(palette, Iterable):
        raise TypeError(f"palette must be an array or a list of colours, not {palette!r}")
    data = _WRITERS[extension](_uniform([as_color(entry) for entry in palette]))
    with atomic_output(path) as file:
        file.write(data)


def palette_extension(path: StrPath) -> str:
    """Return the extension of a path, if `save_palette` can write it."""
    return format_for(path, None, {extension: extension for extension in _WRITERS})


def _uniform(colors: list[Color]) -> list[Color]:
    """Give every colour an alpha if one needs it, and none otherwise."""
    if not 1 <= len(colors) <= _MAX_COLORS:
        raise ValueError(f"a palette has 1 to {_MAX_COLORS} colours, not {len(colors)}")
    channels = 3 if all(color[3:] in ((), (255,)) for color in colors) else 4
    return [(*color, 255)[:channels] for color in colors]


def _colors_of_image(path: StrPath) -> list[Color]:
    picture = read_image(path)
    rgba = palette_of(picture.indexed) if picture.indexed else _distinct_colors(picture.image)
    if (count := len(rgba) // 4) <= _MAX_COLORS:
        return list(struct.iter_unpack("4B", palette_to_srgb(rgba, picture.metadata)))
    raise ValueError(
        f"{os.fspath(path)}: a swatch has at most {_MAX_COLORS} colours, not {count}; "
        "make a palette from it with design_palette or `fewhue palette`"
    )


def _distinct_colors(image: Image.Image) -> bytes:
    """Return the RGBA colours in reading order. All clear pixels count as one colour."""
    import numpy as np

    rgba = np.array(image.convert("RGBA")).reshape(-1, 4)
    rgba[rgba[:, 3] == 0] = 0
    _, first_places = np.unique(rgba.view(np.uint32), return_index=True)
    return rgba[np.sort(first_places)].tobytes()
