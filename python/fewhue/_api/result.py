"""The outcome of quantizing an image."""

import os
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .._files.color.metadata import Metadata
from .._files.image.write import encode_image, to_pil, write_image


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A palette image.

    Attributes:
        palette: (K, 3) uint8, or (K, 4) with alpha, in the channel order of the input.
        indices: (H, W) uint8.
        counts: (K,) pixels for each entry.
        iterations: how many ran; 0 if no iterative method did.
        converged: False if the method stopped at `max_iterations`.
        target_reached: whether `target_psnr` was reached; None without one.
        metadata: the colour profile, resolution and copyright notice that a saved file keeps.
        bgr: whether the palette has blue first.
        from_file: whether the image was a file or a Pillow image, so that `metadata` has its tags.
    """

    palette: NDArray[np.uint8]
    indices: NDArray[np.uint8]
    counts: NDArray[np.int64]
    iterations: int = 0
    converged: bool = True
    target_reached: bool | None = None
    metadata: Metadata = field(default_factory=Metadata)
    bgr: bool = False
    from_file: bool = False

    def to_array(self) -> NDArray[np.uint8]:
        """Return `palette[indices]`: (H, W, 3) or (H, W, 4)."""
        return self.palette.take(self.indices, axis=0)

    def to_pil(self) -> Image.Image:
        """Return a Pillow image of mode P."""
        return to_pil(self._rgb_palette(), self.indices, self.metadata)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG, GIF, BMP, TIFF or lossless WebP, by extension. A failure changes nothing."""
        write_image(path, self._rgb_palette(), self.indices, self.metadata)

    def __repr__(self) -> str:
        height, width = self.indices.shape
        return f"<fewhue.Result {width}x{height}, {len(self.palette)} colours>"

    def _repr_png_(self) -> bytes:
        return encode_image("png", self._rgb_palette(), self.indices, self.metadata)

    def _rgb_palette(self) -> NDArray[np.uint8]:
        return self.palette[:, [2, 1, 0, 3][: self.palette.shape[1]]] if self.bgr else self.palette
