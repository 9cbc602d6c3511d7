"""The main colours of an image."""

from collections.abc import Iterable
from dataclasses import dataclass

from .. import _core
from .._files.base.aliases import ArrayLike, ColorLike
from .._files.base.source import MAX_PIXELS
from .arguments import Space, core_options
from .images import ImageLike, add_each


@dataclass(frozen=True)
class DominantColor:
    """A colour, always in RGB order, and its share (0..1) of the visible pixels."""

    rgb: tuple[int, int, int]
    share: float

    @property
    def hex(self) -> str:
        """The colour as "#rrggbb"."""
        return f"#{bytes(self.rgb).hex()}"


def dominant_colors(
    image: ImageLike | Iterable[ImageLike],
    colors: int = 5,
    *,
    space: Space | None = None,
    weights: ArrayLike | None = None,
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    max_pixels: int = MAX_PIXELS,
) -> list[DominantColor]:
    """Return the main colours of one or many images, largest share first.

    There are exactly `colors` where the visible pixels have that many. A pixel counts by its alpha,
    so a wholly clear image gives none. The space is rgb unless given.
    """
    tally = _core.ColorTally(core_options(locals()))
    if not add_each(tally.add, image, locals()):
        raise ValueError("there are no images to find the colours of")
    return [DominantColor(rgb, share) for rgb, share in tally.dominant_colors()]
