"""Playing the partial frames of a GIF or APNG onto a canvas.

Pillow's own playback blends partial alpha wrongly, loses transparency that starts after the
first frame of a GIF, and carries a GIF frame's disposal over to the next.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from PIL import Image

from ..base.aliases import Uint8Array

Disposal = Literal["keep", "clear", "restore"]


class Patch(NamedTuple):
    """The RGBA image that a frame draws, and what becomes of its area afterwards."""

    image: Image.Image
    corner: tuple[int, int]
    blend: bool
    disposal: Disposal
    duration: float


def play(size: tuple[int, int], patches: Iterable[Patch]) -> Iterator[tuple[Uint8Array, float]]:
    """Yield the one canvas after each patch is drawn on it, and for how many milliseconds."""
    import numpy as np

    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    canvas = Image.fromarray(pixels)
    canvas.readonly = 0  # Pillow then draws in the array that it shares, not in a copy.
    for image, (left, top), blend, disposal, duration in patches:
        box = (left, top, left + image.width, top + image.height)
        afterwards = canvas.crop(box) if disposal == "restore" else 0
        (canvas.alpha_composite if blend else canvas.paste)(image, (left, top))
        yield pixels, duration
        if disposal != "keep":
            canvas.paste(afterwards, box)
