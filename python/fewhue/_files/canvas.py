"""Playing the partial frames of a GIF or APNG onto a canvas.

Pillow's own playback blends partial alpha wrongly, loses transparency that starts after the
first frame of a GIF, and carries a GIF frame's disposal over to the next.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from .aliases import Uint8Array

Disposal = Literal["keep", "clear", "restore"]


@dataclass(frozen=True, eq=False)
class Patch:
    """The RGBA pixels that a frame draws, and what becomes of their area afterwards."""

    pixels: Uint8Array
    left: int
    top: int
    blend: bool
    disposal: Disposal
    duration: float


def play(size: tuple[int, int], patches: Iterable[Patch]) -> Iterator[tuple[Uint8Array, float]]:
    """Yield what is on screen after each patch, and for how many milliseconds."""
    canvas = np.zeros((size[1], size[0], 4), np.uint8)
    for patch in patches:
        height, width = patch.pixels.shape[:2]
        area = canvas[patch.top : patch.top + height, patch.left : patch.left + width]
        pixels = patch.pixels[: area.shape[0], : area.shape[1]]
        before = area.copy() if patch.disposal == "restore" else None
        if patch.blend and area.size:
            pixels = np.asarray(
                Image.alpha_composite(Image.fromarray(area), Image.fromarray(pixels))
            )
        area[:] = pixels
        yield canvas.copy(), patch.duration
        if before is not None:
            area[:] = before
        elif patch.disposal == "clear":
            area[:] = 0
