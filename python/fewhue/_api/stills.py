"""The operations on still images."""

import warnings
from array import array
from typing import TYPE_CHECKING, Any

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, ArrayLike, ColorLike, PaletteLike
from .._files.base.source import MAX_PIXELS
from .._files.color.metadata import Metadata
from .._files.image.modes import samples_of
from .._files.image.read import Picture
from .arguments import (
    Alpha,
    Bits,
    Dither,
    Space,
    TargetNotReachedWarning,
    Tile,
    caller_palette,
    core_options,
    rgba_entries,
)
from .images import ImageLike, Input, Reader
from .result import Result, counts_view

if TYPE_CHECKING:
    from typing_extensions import Unpack


def quantize(
    image: ImageLike,
    colors: int = 256,
    *,
    method: str = "auto",
    space: Space | None = None,
    dither: Dither | bool | None = None,
    dither_strength: float | None = None,
    linear_light: bool = False,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    weights: ArrayLike | None = None,
    importance: ArrayLike | None = None,
    history: bool = False,
    target_psnr: float | None = None,
    bits: Bits | None = None,
    alpha: Alpha = "blend",
    tile: Tile | None = None,
    palettes: int | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: "Unpack[_core.MethodOptions]",
) -> Result:
    """Reduce an image to at most `colors` colours. One that has no more comes back unchanged.

    An indexed image whose indices are all below `colors` also keeps them, and its palette.

    Args:
        image: an array (uint8 is read in place; uint16 and float 0..1 are scaled), a Pillow
            image, a path, a binary file or the bytes of a file.
        colors: 1 to 256, an upper bound.
        method: a name from `methods()`.
        space: "rgb" for the least squared error, or "perceptual". The default is perceptual for
            "auto" and rgb for the published methods.
        dither: "floyd-steinberg", "atkinson", "bayer" or "blue-noise". True is the first.
        dither_strength: 0 to 1; the default adapts to the image.
        linear_light: make the dither preserve light, not sRGB values.
        start: a palette to go on learning from.
        keep: colours that come out exactly, first in the palette, in this order.
        weights: (H, W) weight of each pixel in the design.
        importance: for "importance-som", an (H, W) map from 0 to 1 in place of `importance()`.
        history: record the error after each iteration in `Result.history`.
        target_psnr: use the fewest colours that reach this many dB. If none do, the result says
            so and a `TargetNotReachedWarning` is issued.
        bits: bits for each channel, such as (5, 6, 5); the palette lies on that grid.
        alpha: "binary" cuts it at 128 and makes index 0 clear; "independent" keeps the colour under
            alpha 0, for textures that are filtered.
        tile: the side of a tile, or its (width, height); 8 if `palettes` is given.
        palettes: design so many palettes of `colors` entries, of which each tile uses one.
        background: a colour to flatten alpha onto.
        channel_axis: 0 for a (C, H, W) array.
        channels: "bgr" or "bgra" for OpenCV arrays; the result comes in the same order.
        seed: the same seed gives the same bytes on every machine.
        threads: the most to use.
        max_pixels: a file with more is refused before it is decoded.
        **method_options: see `methods()`. "auto" takes effort="fast", "normal" or "best".
    """
    options, reader = core_options(locals()), Reader.of(locals())
    # Kept colours and a display's grid are sRGB, so the pixels that they meet must be too.
    image = reader.decode(image, srgb=bool(options.keep) or bits is not None)
    source = reader.borrow(image, weights, importance)
    own, is_free = None, start is None and target_psnr is None and palettes is None
    if isinstance(image, Picture) and is_free and alpha != "binary":
        own = _own_indices(image, colors)
    del image  # Its memory may be needed.
    mapped = _core.quantize(source.pixels, options)
    if mapped[-1] is False:
        message = f"target_psnr={target_psnr} dB cannot be reached with {colors} colours"
        warnings.warn(message, TargetNotReachedWarning, stacklevel=2)
    return _result((*own, *mapped[3:]) if own else mapped, source, options, reader.bgr)


def _own_indices(picture: Picture, colors: int) -> tuple[bytes, Any, bytes] | None:
    """Return the palette, indices and counts of an indexed picture that fits.

    Indices may be labels or tile numbers, so they stay.
    """
    if not picture.indexed or not (rgba := picture.own_palette(colors)):
        return None
    counts = array("q", picture.indexed.histogram()[: len(rgba) // 4])
    return rgba, samples_of(picture.indexed).cast("B"), counts.tobytes()


def _result(
    mapped: tuple[Any, ...], source: Input, options: _core.Options, bgr: bool, alpha: bool = False
) -> Result:
    rgba, indices, counts, tiles, iterations, converged, history, reached = mapped
    columns = -(-source.samples.shape[1] // options.tile_width)
    return Result(
        caller_palette(rgba, alpha or source.has_alpha, bgr),
        memoryview(indices).cast("B", source.samples.shape[:2]),
        counts_view(counts),
        iterations,
        converged,
        reached,
        source.metadata or Metadata(),
        bgr,
        source.metadata is not None,
        tuple(history),
        memoryview(bytearray(tiles)).cast("B", (len(tiles) // columns, columns)) if tiles else None,
    )


def importance(
    image: ImageLike,
    *,
    histogram_bits: int = 5,
    importance_power: float = 0.5,
    space: Space | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    max_pixels: int = MAX_PIXELS,
) -> Array:
    """Return each pixel's colour importance as "importance-som" has it: (H, W) float32, 0 to 1."""
    import numpy as np

    method_options = {"histogram_bits": histogram_bits, "importance_power": importance_power}
    reader = Reader.of(locals())
    source = reader.borrow(reader.decode(image))
    values = _core.importance(source.pixels, core_options(locals()))
    return np.frombuffer(values, np.float32).reshape(source.samples.shape[:2]).copy()


def remap(
    image: ImageLike,
    palette: PaletteLike,
    *,
    space: Space | None = None,
    dither: Dither | bool | None = None,
    dither_strength: float | None = None,
    linear_light: bool = False,
    alpha: Alpha = "blend",
    tile: Tile | None = None,
    palettes: int | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Result:
    """Map an image to a palette, which keeps its order and its unused entries.

    `palette` is an array, a list of colours, a name such as "gray16", text such as "#000,#fff", a
    palette file, a result or a mode P image. If it has no translucent entry, alpha is cut at 128;
    if it then lacks a clear entry that the image needs, one is appended.
    With `palettes`, it holds so many palettes of one size, and each tile picks one of them.
    The space is perceptual unless given; the other arguments are those of `quantize`.
    """
    options, reader = core_options(locals()), Reader.of(locals())
    entries, has_alpha = rgba_entries("palette", palette, reader.bgr)
    source = reader.borrow(reader.decode(image, srgb=True))
    mapped = _core.remap(source.pixels, entries, options)
    return _result(mapped, source, options, reader.bgr, has_alpha)


def methods() -> dict[str, dict[str, Any]]:
    """Return each method's "summary", "reference", "space", "warm_start" and "options", by name.

    An option has a "summary", "default", "minimum", "maximum", "integer" and "choices".
    """
    return _core.methods()


def sample_image() -> Image.Image:
    """Return the generated picture that `fewhue sample` writes."""
    return Image.frombytes("RGB", *_core.sample_image())
