"""What can be learned of an image file without decoding it."""

from dataclasses import dataclass

from .aliases import Source
from .frame_count import has_animation, page_count
from .source import opened


@dataclass(frozen=True)
class Header:
    """Enough to plan the work on a file."""

    format: str | None
    pixels: int
    indexed: bool
    animated: bool
    pages: int


def read_header(source: Source) -> Header:
    """Read the header of a path or a binary file."""
    with opened(source) as (image, file):
        return Header(
            format=image.format,
            pixels=image.width * image.height,
            indexed=image.mode == "P",
            animated=has_animation(image, file),
            pages=page_count(image),
        )
