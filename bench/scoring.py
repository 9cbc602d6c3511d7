"""How good a picture looks."""

import io

import numpy as np
from PIL import Image
from ssimulacra2.ssimulacra2 import compute_ssimulacra2

from common import Pixels


def over(rgba: Pixels, background: int) -> np.ndarray:
    alpha = rgba[..., 3:] / 255
    return rgba[..., :3] * alpha + background * (1 - alpha)


def ssimulacra2(original: Pixels, shown: Pixels) -> float:
    """Score RGB pictures, or RGBA ones over white; the package itself would drop the alpha."""

    def as_file(pixels: Pixels) -> io.BytesIO:
        file = io.BytesIO()
        rgb = pixels if pixels.shape[2] == 3 else over(pixels, 255).round().astype(np.uint8)
        Image.fromarray(rgb).save(file, "PPM")
        return file

    return float(compute_ssimulacra2(as_file(original), as_file(shown)))
