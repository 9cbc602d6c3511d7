"""One colour, as text or as numbers."""

import operator
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from PIL import ImageColor

Color = tuple[int, ...]

_HEX = r"(#|0x)?([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})"
_NUMBERS = r"[0-9]{1,3}(?:(?:\s*[,;]\s*|\s+)[0-9]{1,3}){2,3}"
_CSS = r"rgba?\(([0-9, ]{5,20})[,/] ?([0-9]{0,3}\.?[0-9]{1,20}) ?\)"
_LONGEST_QUOTE = 40
_LONGEST_LIST = 20_000


def parse_color(text: str) -> Color:
    """Return (r, g, b) or (r, g, b, a) for "#e30613", "e3061380", "#f00", "227,6,19" or "red"."""
    word = " ".join(text.lower().split())
    if match := re.fullmatch(_HEX, word):
        prefix, digits = match.groups()
        if len(digits) > 3:
            return tuple(bytes.fromhex(digits))
        if not prefix and digits.isdigit() and digits != "000":
            raise ValueError(
                f"{quote(text)} could be a number or a colour; write #{digits} for hex"
            )
        return tuple(int(digit, 16) * 17 for digit in digits)
    if (match := re.fullmatch(_CSS, word)) and len(re.findall("[0-9]+", match[1])) == 3:
        if float(match[2]) > 1:
            raise ValueError(f"the alpha of {quote(text)} must lie in 0..1")
        return (*parse_color(match[1]), round(float(match[2]) * 255))
    numbers = word.removeprefix("rgb").strip("()[] ")
    if re.fullmatch(_NUMBERS, numbers):
        return as_color([int(number) for number in re.findall("[0-9]+", numbers)])
    if color := named_color(word):
        return color
    raise ValueError(
        f"{quote(text)} is not a colour; write #RRGGBB, #RRGGBBAA, #RGB, R,G,B or a CSS name"
    )


def parse_colors(text: str) -> list[Color]:
    """Return the colours of a list such as "#000,#fff,red" or "0,0,0; 255,255,255"."""
    if len(text) > _LONGEST_LIST:
        raise ValueError(f"a list of colours has at most {_LONGEST_LIST:,} characters")
    text = re.sub("[\"'‘’“”\ufeff]", "", text).strip().strip(",;")  # noqa: RUF001
    if re.fullmatch(r"(?s)\[\s*[^\d\s].*\]|\[[^\[]*\]", text):
        text = text[1:-1]
    with suppress(ValueError):
        return [parse_color(text)]
    for separator in (r"[;\r\n]", ",", r"\s"):
        parts = re.split(separator + r"(?![^(\[]{0,40}[)\]])", text)
        if len(parts := [part for part in parts if part.strip()]) > 1:
            return [color for part in parts for color in parse_colors(part)]
    return [parse_color(text)]


def named_color(text: str) -> Color | None:
    """Return the colour that has this CSS name, written in lower case."""
    name = re.sub(r"[\s_-]", "", text)
    if name == "transparent":
        return (0, 0, 0, 0)
    return tuple(ImageColor.getrgb(name)) if name in ImageColor.colormap else None


def as_color(entry: Any) -> Color:
    """Return the colour that text names, or that is three or four integers in 0..255."""
    if isinstance(entry, str):
        return parse_color(entry)
    try:
        color = tuple(map(operator.index, getattr(entry, "rgb", entry)))  # a dominant colour too
    except TypeError:
        raise TypeError(f"a colour is a string or 3 or 4 integers, not {entry!r}") from None
    if len(color) not in (3, 4) or not all(0 <= value <= 255 for value in color):
        raise ValueError(f"a colour is 3 or 4 integers in 0..255, not {color}")
    return color


def packed_rgba(colors: Iterable[Color]) -> bytes:
    """Return four bytes for each colour, which is how the core takes a palette."""
    return b"".join(bytes((*color, 255)[:4]) for color in colors)


def quote(text: str) -> str:
    """Return a user's text as it appears in a message."""
    text = text.strip()
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
