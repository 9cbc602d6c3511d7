"""Storing a grey or indexed picture that already fits with the samples that it has."""

from typing import IO

from ..color.metadata import Metadata
from .header import Header
from .modes import samples_of
from .png import IMAGE_CHUNKS, metadata_chunks, rewritten
from .read import Picture, palette_of, read_image
from .write import encode_image


def untouched(
    file: IO[bytes], header: Header, picture: Picture, format: str, colors: int
) -> bytes | None:
    """Return a PNG's own pixel data, or a grey file, if the picture has no more than `colors`."""
    image, rgba = picture.image, picture.own_palette(colors)
    if not (rgba or (header.mode in ("1", "L") and image.getcolors(colors))):
        return None
    if header.format == "PNG" == format.upper():
        text = metadata_chunks(Metadata(text=picture.metadata.text))
        stored = rewritten(file, IMAGE_CHUNKS, text)
        again = read_image(stored, max_pixels=header.pixels)
        # The pixels differ if EXIF turned them, and the palette if `colors` cut off its end.
        same_pixels = again.image.size == image.size and again.image.tobytes() == image.tobytes()
        if same_pixels and (again.indexed and palette_of(again.indexed)) == rgba:
            return stored
    if header.mode == image.mode == "L":
        return encode_image(format, None, samples_of(image), picture.metadata)
    return None
