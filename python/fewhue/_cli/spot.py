"""Finding where a result differs most from its original, and in which frame."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple, cast

from PIL import Image, ImageChops

from .._files.animation.read import read_animation
from .._files.base.aliases import Source
from .._files.color.color_text import parse_color

Pair = tuple[int, int]
_SQUARE = 4  # The eye forgives noise, so the mean colours of such squares are compared.


class Spot(NamedTuple):
    """Two RGBA frames in sRGB, and their worst place."""

    before: Image.Image
    after: Image.Image
    x: int
    y: int
    error: int  # in levels
    milliseconds: float


def peak(cells: Image.Image, cell: Pair) -> tuple[int, Pair]:
    """Return the highest level of a reduced grey image, and the middle of its cell."""
    level = cast(int, cells.getextrema()[1])
    row, column = divmod(cells.tobytes().index(level), cells.width)
    return level, (column * cell[0] + cell[0] // 2, row * cell[1] + cell[1] // 2)


def box_around(centre: Pair, most: Pair, size: Pair) -> tuple[int, int, int, int]:
    """Return a box inside an image, as near to the centre as it fits."""
    width, height = map(min, most, size)
    left = min(max(centre[0] - width // 2, 0), size[0] - width)
    top = min(max(centre[1] - height // 2, 0), size[1] - height)
    return left, top, left + width, top + height


def worst_spot(original: Source, result: Source, max_pixels: int, background: str | None) -> Spot:
    def frames(source: Source) -> Iterator[tuple[Image.Image, float, float]]:
        now = 0.0
        for frame, milliseconds in read_animation(source, max_pixels).frames:
            image = frame.image.convert("RGBA")
            if background:
                page = Image.new("RGBA", image.size, parse_color(background))
                image = Image.alpha_composite(page, image)
            yield image, now, (now := now + milliseconds)

    def spots() -> Iterator[Spot]:
        shown = frames(result)
        after, _, end = next(shown)
        for before, since, until in frames(original):  # The result may have merged some.
            while end <= (since + until) / 2 and (following := next(shown, None)):
                after, _, end = following
            means = [image.convert("RGBa").reduce(_SQUARE) for image in (before, after)]
            error = reduce(ImageChops.lighter, ImageChops.difference(*means).split())
            level, (x, y) = peak(error, (_SQUARE, _SQUARE))
            x, y = (x, y) if level else (before.width // 2, before.height // 2)
            yield Spot(before, after, x, y, level, since)

    return max(spots(), key=lambda spot: spot.error)
