"""Cropping and scaling the frames of an animation."""

from collections.abc import Iterable

from PIL import Image

from ..base.source import about, check_size

_COLORS_OF_ART = 256


class Framing:
    """Takes (x, y, width, height) of each frame of one pass, and scales that."""

    def __init__(
        self, crop: tuple[int, ...] | None, width: int | None, height: int | None, max_pixels: int
    ) -> None:
        self.crop, self.width, self.height, self.max_pixels = crop, width, height, max_pixels
        self.has_shrunk = False
        self._is_art = True  # until a frame shows otherwise, so that the look cannot flicker

    def size_for(self, across: float, down: float) -> tuple[int, int]:
        """Return the size of a scaled frame. A side that was not given follows the other."""
        scale = self.width / across if self.width else self.height / down if self.height else 1
        return self.width or whole(across * scale), self.height or whole(down * scale)

    def __call__(self, image: Image.Image) -> Image.Image:
        if self.crop:
            x, y, width, height = self.crop
            if x + width > image.width or y + height > image.height:
                raise ValueError(
                    f"the crop {width}x{height}+{x}+{y} reaches outside the frames, "
                    f"which are {image.width}x{image.height}"
                )
            image = image.crop((x, y, x + width, y + height))
        if (size := self.size_for(*image.size)) == image.size:
            return image
        with about("the scaled frame"):
            check_size(size, self.max_pixels)
        self.has_shrunk = size[0] <= image.width and size[1] <= image.height
        self._is_art &= is_multiple(size, image.size) and bool(image.getcolors(_COLORS_OF_ART))
        return image.resize(size, Image.Resampling["NEAREST" if self._is_art else "BICUBIC"])


def whole(side: float) -> int:
    return max(int(side + 0.5), 1)


def is_multiple(size: Iterable[float], of: Iterable[float]) -> bool:
    return all(new % old == 0 for new, old in zip(size, of, strict=True))
