"""What can be learned of an image file without decoding it."""

from dataclasses import dataclass

from .aliases import Source
from .frame_count import has_animation
from .opening import opened


@dataclass(frozen=True)
class Header:
    """Enough to plan the work on a file."""

    format: str | None
    pixels: int
    mode: str
    animated: bool


def read_header(source: Source) -> Header:
    """Read the header of a path or a binary file."""
    with opened(source) as (image, _):
        return Header(
            format=image.format,
            pixels=image.width * image.height,
            mode=image.mode,
            animated=has_animation(image),
        )
