"""Conversion to sRGB through an ICC profile."""

import functools
import io
import itertools

from PIL import Image, ImageChops, ImageCms


@functools.lru_cache(maxsize=8)
def srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return what converts an L, RGB or CMYK image, or None if it needs no change."""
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
    colors = bytes(itertools.chain(*itertools.product(range(0, 256, 15), repeat=3)))
    grid = Image.frombytes("RGB", (len(colors) // 3, 1), colors)
    return max(ImageChops.difference(grid, transform.apply(grid)).tobytes()) <= 2
