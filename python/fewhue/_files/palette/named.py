"""The palettes that have names. Programs rely on their values and their order."""

from itertools import product

from ..color.color_text import Color, parse_colors

_LISTED = {
    "bw": "#000 #fff",
    "bwr": "#000 #fff #f00",
    "bwy": "#000 #fff #ff0",
    "epaper7": "#000 #fff #0f0 #00f #f00 #ff0 #ff8000",
    "gameboy": "#9bbc0f #8bac0f #306230 #0f380f",
    "cga": "#000 #00a #0a0 #0aa #a00 #a0a #a50 #aaa #555 #55f #5f5 #5ff #f55 #f5f #ff5 #fff",
}
_GREYS = {"gray4": 4, "gray16": 16, "gray256": 256}
NAMES = (*_LISTED, *_GREYS, "web")


def named_palette(text: str) -> list[Color] | None:
    """Return the palette that has this name."""
    name = text.strip().lower().replace("grey", "gray")
    if name in _GREYS:
        return [(level,) * 3 for level in range(0, 256, 255 // (_GREYS[name] - 1))]
    if name == "web":
        return list(product(range(0, 256, 51), repeat=3))
    return parse_colors(_LISTED[name]) if name in _LISTED else None
