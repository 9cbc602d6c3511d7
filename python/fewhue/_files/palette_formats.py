"""Palette file formats, each a reader from bytes and a writer to bytes.

A reader raises ValueError and nothing else. A writer is given colours that are all RGB, or all
RGBA with some transparency.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from .color_text import Color, checked, parse_color, quote

_ACT_TABLE = 768
_ACT_NO_CLEAR_ENTRY = 0xFFFF
_COMMENT = re.compile(r"(?:^|\s)(?:;|#+(?:\s|$))|//")
_HEX_LIKE = re.compile(r"(#|0x)\w+|[0-9a-f]{5,}|(?=(?:\w*[0-9]){3})[0-9a-f]\w{5}", re.IGNORECASE)


def read_hex(data: bytes) -> list[Color]:
    """Read a list of colours, usually one to a line, with optional names and comments."""
    colors = []
    for number, line in _lines(data):
        with _at_line(number):
            colors += _colors_on(line)
    return colors


def _colors_on(line: str) -> list[Color]:
    line = _COMMENT.split(line, maxsplit=1)[0]
    words = re.findall(r"[^\s,;:=\"'\[\]()]+", line)
    if not words:
        return []
    first = words[0].lower()
    if re.fullmatch(r"#\D+", first):
        if re.fullmatch("#[a-f]{3}", first):
            if len(set(first)) > 2 and len(words) > 1 and not _HEX_LIKE.fullmatch(words[1]):
                raise ValueError(
                    f"{quote(line)} could be a colour or a comment; "
                    "write six digits, or put a space after the #"
                )
        elif re.search("[^#a-f]", first) and (len(words) > 1 or len(first) not in (4, 7, 9)):
            return []  # a comment with no space after its #
    # Whatever looks like hex must be a colour, so that a slip is not taken for a name.
    if spelled_in_hex := [word for word in words if _HEX_LIKE.fullmatch(word)]:
        return [parse_color(word) for word in spelled_in_hex]
    line = line.strip(" \t,;\"'")
    if re.fullmatch(r"[a-zA-Z ]+(,[a-zA-Z ]+)+", line):
        return [parse_color(name) for name in line.split(",")]
    return [parse_color(line)]


def write_hex(colors: list[Color]) -> bytes:
    """Write one RRGGBB or RRGGBBAA to a line."""
    return _text([bytes(color).hex() for color in colors])


def read_gpl(data: bytes) -> list[Color]:
    """Read a GIMP palette, with Aseprite's extension for alpha."""
    colors = []
    channels = 3
    for number, line in _lines(data):
        key, colon, value = (part.strip().lower() for part in line.partition(":"))
        if colon and key == "channels":
            channels = 4 if value == "rgba" else 3
        elif re.fullmatch(r"#[0-9a-fA-F]{6}", line):
            with _at_line(number):
                raise ValueError(f"a GIMP palette holds R G B numbers, not {quote(line)}; use .hex")
        elif not (
            _is_comment(line) or key == "gimp palette" or (colon and key in ("name", "columns"))
        ):
            with _at_line(number):
                colors.append(_leading_numbers(line, channels, channels))
    return colors


def write_gpl(colors: list[Color]) -> bytes:
    """Write a GIMP palette in which each colour is named by its hex code."""
    channels = ["Channels: RGBA"] if len(colors[0]) == 4 else []
    rows = [" ".join(f"{v:3}" for v in color) + f"\t#{bytes(color).hex()}" for color in colors]
    return _text(["GIMP Palette", *channels, "#", *rows])


def read_pal(data: bytes) -> list[Color]:
    """Read a JASC (Paint Shop Pro) palette."""
    lines = [
        (number, _COMMENT.split(line, maxsplit=1)[0].strip())
        for number, line in _lines(data if data[:4] != b"RIFF" else b"")
        if not _is_comment(line)
    ]
    if len(lines) < 3 or lines[0][1].upper() != "JASC-PAL":
        raise ValueError("not a JASC palette, which starts with JASC-PAL, 0100 and a count")
    count_line, count = lines[2]
    colors = []
    for number, line in lines[3:]:
        with _at_line(number):
            colors.append(_leading_numbers(line, 3, 4))
    if count.lstrip("0") != str(len(colors)):
        with _at_line(count_line):
            raise ValueError(f"the count is {quote(count)}, but {len(colors)} colours follow")
    return colors


def write_pal(colors: list[Color]) -> bytes:
    """Write a JASC palette, with alpha as a fourth number."""
    rows = [" ".join(map(str, color)) for color in colors]
    return _text(["JASC-PAL", "0100", str(len(colors)), *rows], newline="\r\n")


def read_act(data: bytes) -> list[Color]:
    """Read an Adobe colour table."""
    if len(data) not in (_ACT_TABLE, _ACT_TABLE + 4):
        raise ValueError(f"an Adobe colour table has 768 or 772 bytes, not {len(data)}")
    count, clear = struct.unpack(">HH", data[_ACT_TABLE:] or b"\x01\x00\xff\xff")
    if count > 256:
        raise ValueError(f"an Adobe colour table has at most 256 colours, not {count}")
    colors = [tuple(data[3 * entry : 3 * entry + 3]) for entry in range(count or 256)]
    if clear < len(colors):
        colors[clear] += (0,)
    return colors


def write_act(colors: list[Color]) -> bytes:
    """Write an Adobe colour table."""
    translucent = [entry for entry, color in enumerate(colors) if color[3:] not in ((), (255,))]
    if len(translucent) > 1 or any(colors[entry][3] for entry in translucent):
        raise ValueError(".act holds one clear colour and no other alpha; use .hex, .gpl or .png")
    table = b"".join(bytes(color[:3]) for color in colors).ljust(_ACT_TABLE, b"\0")
    clear = translucent[0] if translucent else _ACT_NO_CLEAR_ENTRY
    return table + struct.pack(">HH", len(colors), clear)


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    # Only names and comments can be other than ASCII, and they are not kept.
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError("not UTF-8 text; save the palette as UTF-8")
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if line.strip():
            yield number, line.strip()


def _is_comment(line: str) -> bool:
    return line.startswith(("#", ";", "//"))


def _leading_numbers(line: str, fewest: int, most: int) -> Color:
    """Read the channels that start a line. What follows them is the colour's name."""
    channels = []
    for word in re.split(r"[\s,;]+", line)[:most]:
        if not re.fullmatch(r"-?[0-9]{1,9}", word):
            break
        channels.append(int(word))
    if len(channels) < fewest:
        raise ValueError(f"expected {fewest} integers in 0..255, not {quote(line)}")
    return checked(channels)


@contextmanager
def _at_line(number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"line {number}: {error}") from None


def _text(lines: list[str], newline: str = "\n") -> bytes:
    return "".join(line + newline for line in lines).encode("ascii")
