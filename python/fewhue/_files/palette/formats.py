"""Palette file formats, each a reader from bytes and a writer to bytes.

A reader raises ValueError and nothing else. A writer is given colours that are all RGB, or all
RGBA with some transparency.
"""

import json
import re
import struct
from collections.abc import Iterator

from ..base.source import about
from ..color.color_text import Color, as_color, named_color, parse_color, quote

_ACT_TABLE = 768
_ACT_NO_CLEAR_ENTRY = 0xFFFF
_COMMENT = re.compile(r"(?:^|\s)(?:;|#+(?:[\s=*-]|$))|//")
_FIELD = re.compile(r"(?:[(\[][\d\s,./]*[)\]]|[^,;])+")  # A comma in brackets does not end one.
_CODE = re.compile(  # Whatever looks like a code must be a colour, or a slip would pass for a name.
    r"(?<![\w#])(?:(?:rgb|hsl)a?\([^()]*\)|[(\[](?:[\s,]*\d+\b){3,4}\s*[)\]]"  # numbers in brackets
    r"|(?:#|0x)[\w#]*|[0-9a-f]{5,}\b|(?!\d+\b)[0-9a-f]{3}\b"  # hex
    r"|(?=(?:[a-z]{0,5}\d){3})[0-9a-f]\w{5}\b)"  # hex with a wrong letter
)
_NAME = re.compile(r"(?!.*\d\s+\d)(?=.*[^\W\d]|.*[:=]).*|")  # not mere numbers
_COMMENT_WITHOUT_SPACE = re.compile(r"#(?![a-f]{4}|\w{3}$|\w{6}$)[a-f]*[^\W\da-f]\D*(\s|$)")


def read_hex(data: bytes) -> list[Color]:
    """Read a list of colours, usually one to a line, with optional names and comments."""
    colors = []
    for number, line in _lines(data):
        with about(f"line {number}"):
            colors += _colors_on(_COMMENT.split(line.lower(), maxsplit=1)[0])
    if re.search(rb"(?i);[ \t]*paint\.net", data):
        return [(*color[1:], color[0]) if len(color) == 4 else color for color in colors]
    if not re.search(rb"(?i);[ \t]*rgba\b", data):
        advice = (
            "start the file with the line ';paint.net' for the first, or ';rgba' for the second"
        )
        check_alpha_is_last(data, len(colors), advice)
    return colors


def check_alpha_is_last(
    data: bytes, count: int, advice: str = "write #RRGGBB, or rgba(R, G, B, A) with A from 0 to 1"
) -> None:
    """Refuse the text of `count` colours if its codes may start with their alpha."""
    if _may_have_alpha_first(data, count):
        raise ValueError(f"these colours could be AARRGGBB or RRGGBBAA; {advice}")


def _may_have_alpha_first(data: bytes, count: int) -> bool:
    """Tell whether codes of eight digits are opaque if read as AARRGGBB, as some programs write."""
    codes = re.findall(rb"(?:\b|0x)([0-9a-f]{8})\b", data.lower())
    first = [code for code in codes if code.startswith(b"ff") and code != b"ffffffff"]
    last = [code for code in codes if code.endswith(b"ff") and code != b"ffffffff"]
    # CSS puts alpha last, so a # wins a tie, and stands for one colour at several alphas.
    if re.search(rb"#\w{8}", data) and (len({c[:6] for c in first}) < 2 or len(first) == len(last)):
        return False
    return len(first) >= max(1, len(last), (count - codes.count(b"ffffffff")) / 2)


def _colors_on(line: str) -> list[Color]:
    """Read a line whole: it is colours, each with a name at most, between commas or semicolons."""
    line = line.translate(str.maketrans("\"'{}", "    ")).strip(" \t,;")
    line = re.sub(r"^(?!000)\d{1,3}[.),;\s]+(?=#|[0-9a-f]{6})", "", line)  # a numbered list
    if re.fullmatch(r"[\d\s,;()\[\]]*", line) and not _CODE.search(line):
        return [parse_color(line)] if line.strip("[] ") else []
    if _COMMENT_WITHOUT_SPACE.match(line) and not _CODE.search(line, 2):
        return []
    fields = [(_CODE.findall(f), _CODE.sub(" ", f).strip(" \t[]")) for f in _FIELD.findall(line)]
    codes = [code for found, _ in fields for code in found]
    # Hex repeats its letters, as "ffccaa" does. "facade" may be a name, and "#add more" a comment.
    words = [code for code in codes if code.isalpha() and code != line.strip("[] ")]
    words += re.findall(r"^#([a-f]{3})\s", line) if len(codes) == 1 else []
    unclear = [word for word in words if 2 * len(set(word)) > len(word)]
    colors: list[Color] = []
    for found, name in fields:
        if found and (not _NAME.fullmatch(name) or (name and len(found) > 1)):
            raise ValueError(f"cannot tell the colours from the names in {quote(line)}")
        if found or not name:
            colors += map(parse_color, found)
        elif len(codes) != 1 or not _NAME.fullmatch(name):
            colors.append(parse_color(name))
        elif named_color(name) not in (None, parse_color(codes[0])):
            unclear.append(name)
    if unclear:
        raise ValueError(
            f"{quote(unclear[0])} could be a colour or a comment or name; write each colour as "
            "#RRGGBB, and put ' ; ' before a comment or name"
        )
    return colors


def write_hex(colors: list[Color]) -> bytes:
    """Write one RRGGBB or RRGGBBAA to a line. Not all programs take a comment, so few get one."""
    data = _text([bytes(color).hex() for color in colors])
    return b";rgba\n" + data if _may_have_alpha_first(data, len(colors)) else data


def read_gpl(data: bytes) -> list[Color]:
    """Read a GIMP palette, with Aseprite's extension for alpha."""
    colors = []
    channels = 3
    for number, line in _lines(data):
        key, colon, value = (part.strip().lower() for part in line.partition(":"))
        with about(f"line {number}"):
            if colon and key == "channels":
                channels = 4 if value == "rgba" else 3
            elif re.fullmatch(r"#[0-9a-fA-F]{6}", line):
                raise ValueError(f"a GIMP palette holds R G B numbers, not {quote(line)}; use .hex")
            elif not _is_comment(line) and key + colon not in ("gimp palette", "name:", "columns:"):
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
    colors = []
    for number, line in lines[3:]:
        with about(f"line {number}"):
            colors.append(_leading_numbers(line, 3, 4))
            if len(re.findall(r"[\d.]+", re.split(r"[^\W\d]", line)[0])) > len(colors[-1]):
                raise ValueError(f"expected 3 or 4 integers in 0..255, not {quote(line)}")
    at, count = lines[2]
    if count.lstrip("0") != str(len(colors)):
        raise ValueError(
            f"line {at}: the count is {quote(count)}, but {len(colors)} colours follow"
        )
    return colors


def write_pal(colors: list[Color]) -> bytes:
    """Write a JASC palette, with alpha as a fourth number."""
    rows = [" ".join(map(str, color)) for color in colors]
    return _text(["JASC-PAL", "0100", str(len(colors)), *rows], newline="\r\n")


def read_json(data: bytes) -> list[Color]:
    """Read a list of colours, alone or as an object's "colors" or "palette"."""
    try:
        found = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not plain JSON, without comments or trailing commas: {error}") from None
    if isinstance(found, dict):
        found = found.get("colors", found.get("palette"))
    if not isinstance(found, list):
        raise ValueError('expected a list of colours, or an object with one as "colors"')
    colors = []
    for number, entry in enumerate(found, start=1):
        try:
            own = entry.get("hex", entry.get("rgb", entry)) if isinstance(entry, dict) else entry
            colors.append(as_color(own))
        except (TypeError, ValueError) as error:
            raise ValueError(f"colour {number}: {error}") from None
    check_alpha_is_last(data, len(colors))
    return colors


def write_json(colors: list[Color]) -> bytes:
    """Write a list of "#rrggbb" or "#rrggbbaa", or numbers where that would be ambiguous."""
    data = _text([json.dumps([f"#{bytes(color).hex()}" for color in colors], indent=2)])
    return _text([json.dumps(colors)]) if _may_have_alpha_first(data, len(colors)) else data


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
    return as_color(channels)


def _text(lines: list[str], newline: str = "\n") -> bytes:
    return "".join(line + newline for line in lines).encode("ascii")
