"""Bringing Pillow's modes of up to 8 bits to grey or RGB, with or without straight alpha."""

import math

from PIL import Image

from ..base.pillow_internals import live_in

PART_OF_PICTURE = "fewhue: a part"
"""A key of `info` that marks a patch of a frame, whose few levels say nothing of the whole."""


def to_8_bit(image: Image.Image) -> Image.Image:
    """Return the image in mode L, LA, RGB or RGBA; the image itself if it is so already."""
    if isinstance(image.info.get("transparency"), str):  # a PNG's text
        image = image.copy()
        del image.info["transparency"]
    if image.mode in ("1", "L", "LA", "La"):
        mode = "LA" if image.has_transparency_data else "L"
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


class Lendable(Image.Image):
    """An 8-bit image in one buffer that the core can read. Pillow's own memory is in pieces."""

    def __init__(self, mode: str, size: tuple[int, int]) -> None:
        super().__init__()
        shape = size[::-1] if mode in "LP" else (*size[::-1], 4)
        data = bytearray(math.prod(shape))
        self.samples = memoryview(data).cast("B", shape)
        live_in(self, data, mode, size)


def samples_of(image: Image.Image) -> memoryview:
    """Return an 8-bit image as Pillow stores it: (H, W) for one band, and else (H, W, 4)."""
    if isinstance(image, Lendable):
        return image.samples
    copy = Lendable(image.mode, image.size)
    # `tobytes` would repack the pixels, and hold two copies of them at once.
    copy.paste(image)
    return copy.samples


def level_count(image: Image.Image) -> int:
    """Count the values in the band of an 8-bit image that has the most, leaving out alpha."""
    counts, bands = image.histogram(), len(image.getbands()) - ("A" in image.mode)
    return max(256 - counts[256 * band : 256 * band + 256].count(0) for band in range(bands))
