"""Conversion to sRGB through an ICC profile."""

import functools
import io

import numpy as np
from PIL import Image, ImageCms


def convert(image: Image.Image, profile: bytes) -> Image.Image | None:
    """Return an L, RGB or CMYK image as sRGB, or None if the profile calls for no change."""
    transform = _transform(profile, image.mode)
    return None if transform is None else transform.apply(image)


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # Without this, the grey ramp is interpolated from a coarse table and shadows are off.
            ImageCms.Flags.NOOPTIMIZE if mode == "L" else ImageCms.Flags.NONE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None  # Viewers also show the pixels as they are when the profile is damaged.
    return None if mode == "RGB" and _is_srgb(transform) else transform


def _is_srgb(transform: ImageCms.ImageCmsTransform) -> bool:
    """Tell by its effect, as sRGB profiles come under many names and differ in rounding."""
    steps = np.arange(0, 256, 15, dtype=np.uint8)
    grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(grid)), dtype=np.int16)
    return bool(np.abs(converted - grid).max() <= 2)
