"""The operations on still images."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .. import _core
from .._files.base.source import MAX_PIXELS
from .arguments import Bits, Dither, PaletteLike, Space, caller_palette, core_options, rgba_entries
from .images import ImageLike, is_bgr, load, load_each
from .result import Result


class TargetNotReachedWarning(UserWarning):
    """`target_psnr` was out of reach with the colours allowed."""


def quantize(
    image: ImageLike,
    colors: int = 256,
    *,
    method: str = "auto",
    space: Space | None = None,
    dither: Dither | None = None,
    dither_strength: float | None = None,
    linear_light: bool = False,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    weights: ArrayLike | None = None,
    target_psnr: float | None = None,
    bits: Bits | None = None,
    channels: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: float | str,
) -> Result:
    """Reduce an image to at most `colors` colours. One that has no more comes back unchanged.

    An indexed image whose indices are all below `colors` also keeps them, and its palette.

    Args:
        image: an array (uint8 is read in place; uint16 and float 0..1 are scaled), a Pillow
            image or a path.
        colors: 1 to 256, an upper bound.
        method: a name from `methods()`.
        space: "rgb" for the least squared error, or "perceptual". The default is perceptual for
            "auto" and rgb for the published methods.
        dither: "floyd-steinberg", "atkinson", "bayer" or "blue-noise".
        dither_strength: 0 to 1; the default adapts to the image.
        linear_light: make the dither preserve light, not sRGB values.
        start: a palette to go on learning from.
        keep: colours that come out exactly, first in the palette, in this order.
        weights: (H, W) importance of each pixel.
        target_psnr: use the fewest colours that reach this many dB. If none do, the result says
            so and a `TargetNotReachedWarning` is issued.
        bits: bits for each channel, such as (5, 6, 5); the palette lies on that grid.
        channels: "bgr" or "bgra" for OpenCV arrays; the result comes in the same order.
        seed: the same seed gives the same bytes on every machine.
        threads: the most to use.
        max_pixels: a file with more is refused before it is decoded.
        **method_options: see `methods()`. "auto" takes effort="fast", "normal" or "best".
    """
    options, bgr = core_options(locals()), is_bgr(channels)
    # Kept colours and a display's grid are sRGB, so the pixels that they meet must be too.
    srgb = len(options.keep) > 0 or bits is not None
    source = load(image, channels=channels, weights=weights, srgb=srgb, max_pixels=max_pixels)
    rgba, indices, counts, iterations, converged, reached = _core.quantize(source.pixels, options)
    if source.indexed and start is None and target_psnr is None and not srgb:
        own_palette, own_indices = source.indexed
        used = np.array(Image.fromarray(own_indices).histogram(), np.int64)
        size = min(colors, len(own_palette))
        if not used[size:].any():  # Indices may be labels or tile numbers, so they stay.
            rgba, indices, counts = own_palette[:size], own_indices, used[:size]
    palette = caller_palette(rgba, source.has_alpha, bgr)
    if reached is False:
        message = f"target_psnr={target_psnr} dB cannot be reached with {colors} colours"
        warnings.warn(message, TargetNotReachedWarning, stacklevel=2)
    outcome = iterations, converged, reached
    return Result(palette, indices, counts, *outcome, source.metadata, bgr, source.from_file)


def design_palette(
    image: ImageLike | Iterable[ImageLike],
    colors: int = 256,
    *,
    method: str = "auto",
    space: Space | None = None,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    weights: ArrayLike | None = None,
    bits: Bits | None = None,
    channels: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: float | str,
) -> NDArray[np.uint8]:
    """Return a palette for one image, or for many of any sizes in one pass and bounded memory.

    The arguments are those of `quantize`. Files are converted to sRGB.
    """
    designer = _core.PaletteDesigner(core_options(locals()))
    has_alpha = False
    for source in load_each(image, channels=channels, weights=weights, max_pixels=max_pixels):
        designer.add(source.pixels)
        has_alpha |= source.has_alpha
    return caller_palette(designer.palette(), has_alpha, is_bgr(channels))


def remap(
    image: ImageLike,
    palette: PaletteLike,
    *,
    space: Space | None = None,
    dither: Dither | None = None,
    dither_strength: float | None = None,
    linear_light: bool = False,
    channels: str | None = None,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Result:
    """Map an image to a palette, which keeps its order and its unused entries.

    `palette` is an array, a list of colours or a palette file. If it has no translucent entry,
    alpha is cut at 128; if it then lacks a clear entry that the image needs, one is appended.
    The space is perceptual unless given; the other arguments are those of `quantize`.
    """
    options, bgr = core_options(locals()), is_bgr(channels)
    entries, has_alpha = rgba_entries("palette", palette, bgr)
    source = load(image, channels=channels, srgb=True, max_pixels=max_pixels)
    rgba, indices, counts, *_ = _core.remap(source.pixels, entries, options)
    own = caller_palette(rgba, has_alpha or source.has_alpha, bgr)
    return Result(
        own, indices, counts, metadata=source.metadata, bgr=bgr, from_file=source.from_file
    )


def methods() -> dict[str, dict[str, Any]]:
    """Return each method's "summary", "reference", "warm_start" and "options", by name.

    An option has a "summary", "default", "minimum", "maximum", "integer" and "choices".
    """
    return _core.methods()
