"""What can be learned of an image file without decoding it."""

from typing import NamedTuple

from PIL import ExifTags, Image

from ..base.aliases import Source
from .opening import opened

# The further frames of other formats are pages, layers, icon sizes or a camera's previews.
_ANIMATION_FORMATS = ("GIF", "PNG", "WEBP", "AVIF", "FLI")
_THUMBNAIL_OR_MASK = 0b101


class Header(NamedTuple):
    """Enough to plan the work on a file."""

    format: str | None
    pixels: int
    mode: str
    animated: bool


def read_header(source: Source) -> Header:
    """Read the header of a path, a binary file or a Pillow image."""
    with opened(source) as (image, _):
        return Header(image.format, image.width * image.height, image.mode, has_animation(image))


def is_animated(source: Source) -> bool:
    """Tell whether a path, binary file or Pillow image holds an animation."""
    return read_header(source).animated


def has_animation(image: Image.Image) -> bool:
    """Tell whether an opened image has several frames that are shown one after another."""
    return image.format in _ANIMATION_FORMATS and bool(getattr(image, "is_animated", False))


def page_count(image: Image.Image) -> int:
    """Count the pages of a TIFF that we have just opened. Any other image has one."""
    if image.format != "TIFF":
        return 1
    pages = 1
    for frame in range(1, getattr(image, "n_frames", 1)):
        image.seek(frame)
        pages += not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK
    image.seek(0)
    return pages
