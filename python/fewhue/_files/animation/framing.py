"""Cropping and scaling the frames of an animation."""

from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image

from ..base.source import check_size, decoding

_COLORS_OF_PIXEL_ART = 256


class Framing(NamedTuple):
    """The rectangle to take, as (x, y, width, height), and the size to give it."""

    crop: tuple[int, ...] | None = None
    width: int | None = None
    height: int | None = None

    def size_for(self, size: tuple[float, float]) -> tuple[int, int]:
        """Return the size of a scaled frame. A side that was not given follows the other."""
        across, down = size
        scale = self.width / across if self.width else self.height / down if self.height else 1
        across, down = (max(int(side * scale + 0.5), 1) for side in size)
        return self.width or across, self.height or down


def is_multiple(size: Iterable[float], of: Iterable[float]) -> bool:
    return all(new % old == 0 for new, old in zip(size, of, strict=True))


class Framer:
    """Applies a framing to the frames of one pass."""

    def __init__(self, framing: Framing, max_pixels: int) -> None:
        self._framing, self._max_pixels = framing, max_pixels
        self._is_art = True  # until a frame shows otherwise, so that the look cannot flicker
        self.has_shrunk = False

    def __call__(self, image: Image.Image) -> Image.Image:
        if self._framing.crop:
            x, y, width, height = self._framing.crop
            if x + width > image.width or y + height > image.height:
                raise ValueError(
                    f"the crop {width}x{height}+{x}+{y} reaches outside the frames, "
                    f"which are {image.width}x{image.height}"
                )
            image = image.crop((x, y, x + width, y + height))
        if (size := self._framing.size_for(image.size)) == image.size:
            return image
        with decoding("the scaled frame"):
            check_size(size, self._max_pixels)
        self.has_shrunk = size[0] <= image.width and size[1] <= image.height
        self._is_art = self._is_art and is_multiple(size, image.size) and _has_few_colors(image)
        return image.resize(size, Image.Resampling["NEAREST" if self._is_art else "BICUBIC"])


def _has_few_colors(image: Image.Image) -> bool:
    return image.getcolors(_COLORS_OF_PIXEL_ART) is not None
