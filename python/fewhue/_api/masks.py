"""Telling masks and sprites, whose grey levels or indices must stay, from pictures."""

from typing import Any

from PIL import Image, ImageChops

from .._files.image.read import Picture

# With no more values, a grey or indexed picture is a mask or a sprite, however they lie.
# An artist's palette may be longer, while a quantizer's is mostly longer still.
_MOST_SPRITE_VALUES, _MOST_ARTIST_ENTRIES = 16, 64
_STEPS = ((0, 0), (1, 0), (0, 1))  # to a pixel, and the two that it equals in a flat area
_BAND_ROWS = 256  # More takes more memory.


def own_values(source: Any, samples: Any, colors: int) -> tuple[Image.Image | None, bytes | None]:
    """Return the indices and palette, or the grey levels, of an 8-bit picture that fits."""
    if isinstance(source, Picture) and source.indexed and (rgba := source.own_palette(colors)):
        return Image.frombytes("L", source.indexed.size, source.indexed.tobytes()), rgba
    if samples.shape[2:] not in ((), (1,)) or memoryview(samples).format[-1] in "Hfd":
        return None, None
    if isinstance(source, Picture):
        grey = source.image
    else:
        from .arrays import image_of

        grey = image_of(samples)
    return grey if grey.getcolors(colors) else None, None


def values_count(values: Image.Image, rgba: bytes | None, quality: float | None) -> bool:
    """Tell a mask or a sprite, whose values are read as numbers, from a picture to look at."""
    counts = values.histogram()
    used = [value for value, count in enumerate(counts) if count]
    if len(used) <= (_MOST_ARTIST_ENTRIES if rgba and quality is None else _MOST_SPRITE_VALUES):
        return True
    if rgba and len({rgba[4 * value : 4 * value + 4] for value in used}) < len(used):
        return True  # Only their indices tell two entries apart.
    at_edges = [0] * 256
    for top in range(0, values.height, _BAND_ROWS):
        right, bottom = values.width, min(top + _BAND_ROWS, values.height)
        band, left, above = (values.crop((-x, top - y, right - x, bottom - y)) for x, y in _STEPS)
        edges = ImageChops.lighter(*(ImageChops.difference(band, b) for b in (left, above)))
        at_edges = [a + b for a, b in zip(at_edges, band.histogram(edges), strict=True)]
    return 2 * sum(2 * at_edges[value] < counts[value] for value in used) > len(used)
