import contextlib
import random

import numpy as np
import pytest
from PIL import Image

import plain_png
from fewhue._files.base.names import natural_key
from fewhue._files.color.color_text import parse_color
from fewhue._files.palette import formats as palette_formats
from fewhue._files.palette.files import load_palette, save_palette

COLORS = [[255, 0, 0], [0, 128, 0], [255, 255, 255]]
FILES = {
    "a.hex": "ff0000\n008000\nffffff\n",
    "a.gpl": "GIMP Palette\nName: Flag\nColumns: 3\n#\n255 0 0\tRed\n  0 128 0\t5\n255 255 255\n",
    "a.pal": "JASC-PAL\n0100\n3\n255 0 0\n0 128 0\n255 255 255\n",
}
EXTENSIONS = ["gpl", "hex", "act", "pal", "png"]


@pytest.fixture
def load(tmp_path):
    def load(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_palette(tmp_path / name).tolist()

    return load


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "resave",
    [
        str,
        str.upper,
        str.rstrip,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "  \n\n "),
        lambda text: (text + "# café\n; note\n").encode("cp1252"),
    ],
)
def test_files_read_the_same_however_they_were_saved(load, name, resave):
    assert load(name.upper(), resave(FILES[name])) == COLORS


@pytest.mark.parametrize(
    "text",
    [
        "#FF0000\n0x008000\n#fff",
        "# The flag\n#My colours\n#FF0000 ; red\n008000 // green\nffffff # was eeeeee\n",
        "#f00 Signal red\nGreen: #008000\n#fff white",
        "red\nGreen\nwhite",
        "red, green, white",
        '["#ff0000", "#008000",\n"#ffffff"]',
        "ff0000;008000;ffffff",
        "255 0 0\n0,128,0\nrgb(255, 255, 255)",
        "#ff0000, rgb(0,128,0), white",
        "f00 008000 fff",
        "#-----\n0,#ff0000\n1. 008000\n2 #fff",
        "[(255, 0, 0), [0, 128, 0],\n[255, 255, 255]\n]",
        '{"red": "#f00", "leaf": "#008000", "100": "#fff"}',
        "red,#ff0000\n008000,Leaf 2\nrgb(255 255 255) Snow (pure)",
        ";paint.net Palette File\n;Colors: 3\nFFff0000\nFF008000\nFFffffff",
    ],
)
def test_hex_lists_read_the_same_however_they_were_typed(load, text):
    assert load("a.hex", text) == COLORS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.hex", "ff0000\n\nff00zz\n", "line 3: 'ff00zz' is not a colour"),
        ("a.hex", "ff0000\n#gggggg\n", "line 2"),
        ("a.hex", "ff0000\n#12345\n", "line 2"),
        ("a.hex", "ff0000, 00ff0\n", "line 1: '00ff0'"),
        ("a.hex", "ff0000\n8000\n", "line 2"),
        ("a.hex", "#add more later\n", "line 1.*colour or a comment"),
        ("a.hex", "ff0000\n".encode("utf-16"), "UTF-8"),
        ("a.hex", "rgb(" + " " * 5000 + "x", "line 1"),
        ("a.hex", "ff0000 facade", "line 1: 'facade' could be a colour or"),
        ("a.hex", "#ff0000, blue", "line 1: 'blue' could be a colour or"),
        ("a.hex", "#ff0000 0 0 255", "line 1: cannot tell"),
        ("a.hex", "#ff0000, 0,0,255", "line 1"),
        ("a.hex", "#ff0000 #00ff00 blue", "line 1: cannot tell"),
        ("a.hex", "#ff0000, #00ff00, bleu", "line 1: 'bleu'"),
        ("a.hex", "#ff0000 hsl(0, 0%, 0%)", "line 1"),
        ("a.hex", "#ff0000 rgb(0,0", "line 1"),
        ("a.hex", "#ffffgg yellow", "line 1"),
        ("a.hex", "#fgffff, #000000", "line 1"),
        ("a.hex", "FFFF0000\nFF008000\n", "AARRGGBB or RRGGBBAA"),
        ("a.hex", "ff0000\n" + " " * 1_000_000, "over the limit"),
        ("a.pal", "JASC-PAL\n0100\n1\n1 2 3 0.5\n", "line 4"),
        ("a.hex", "# nothing\n", "1 to 256 colours, not 0"),
        ("a.hex", "ff0000\n" * 257, "not 257"),
        ("a.gpl", "GIMP Palette\n1 2 3\n1 2 300\n", r"line 3.*0\.\.255"),
        ("a.gpl", "GIMP Palette\n1 2 Red\n", "line 2"),
        ("a.pal", "JASC-PAL\n0100\n2\n1 2 3\n", "line 3.*1 colours follow"),
        ("a.pal", b"RIFF\0\0\0\0PAL data", "not a JASC palette"),
        ("a.act", bytes(100), "768 or 772"),
        ("a.aco", "x", r"ends in one of \.gpl"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_cause(load, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        load(name, content)


def test_act_has_a_count_and_a_clear_entry(load):
    table = bytes(range(256)) * 3
    assert load("a.act", table) == np.reshape(list(table), (256, 3)).tolist()
    assert load("a.act", table + b"\0\2\0\1") == [[0, 1, 2, 255], [3, 4, 5, 0]]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(
    "palette",
    [
        [[7, 7, 7]],
        COLORS * 2,
        [[1, 2, 3, 255], [4, 5, 6, 0]],
        [[255, 2, 3, 0]],
        [[0xFA, 0xCA, 0xDE]],
        [[v, 255 - v, 9] for v in range(256)],
    ],
)
def test_what_is_saved_is_loaded(tmp_path, extension, palette):
    save_palette(np.uint8(palette), tmp_path / f"a.{extension}")
    loaded = load_palette(tmp_path / f"a.{extension}")
    assert (loaded.dtype, loaded.tolist()) == (np.uint8, palette)


def test_strings_and_tuples_are_saved_in_each_formats_own_layout(tmp_path):
    for name in FILES:
        save_palette(["#f00", (0, 128, 0), "white"], tmp_path / name)
    assert (tmp_path / "a.hex").read_text() == FILES["a.hex"]
    assert (tmp_path / "a.pal").read_text() == FILES["a.pal"]
    assert (tmp_path / "a.gpl").read_text().startswith("GIMP Palette\n#\n255   0   0\t#ff0000\n")


@pytest.mark.parametrize(
    ("name", "palette", "error"),
    [
        ("a.act", [(1, 2, 3, 4)], ValueError),
        ("a.hex", [(1, 2, 300)], ValueError),
        ("a.hex", [], ValueError),
        ("a.jpg", COLORS, ValueError),
        ("a.hex", np.full((2, 3), 0.5), TypeError),
        ("a.hex", b"#ff0000", TypeError),
    ],
)
def test_a_palette_that_cannot_be_saved_exactly_is_not_saved(tmp_path, name, palette, error):
    with pytest.raises(error):
        save_palette(palette, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_indexed_image_gives_all_of_its_entries(tmp_path):
    image = Image.new("P", (1, 1), 3)
    image.putpalette(range(24))
    image.save(tmp_path / "a.png")
    assert load_palette(tmp_path / "a.png").ravel().tolist() == list(range(24))


def test_a_swatch_gives_its_colours_in_reading_order(load):
    assert load("a.png", plain_png.encode(np.array([COLORS] * 4).repeat(4, axis=1))) == COLORS


def test_a_photo_is_not_a_swatch(load):
    with pytest.raises(ValueError, match=r"at most 256 colours.*design_palette"):
        load("a.png", plain_png.encode(np.random.default_rng(0).integers(0, 256, (20, 20, 3))))


@pytest.mark.parametrize("extension", ["hex", "gpl", "pal"])
def test_damaged_text_gives_colours_or_a_value_error(extension):
    read, rng = getattr(palette_formats, f"read_{extension}"), random.Random(0)
    for _ in range(2000):
        data = bytearray(FILES[f"a.{extension}"].encode())
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice(b"09af#;,-. \n(x\xb2")
        with contextlib.suppress(ValueError):
            assert all(len(bytes(color)) in (3, 4) for color in read(bytes(data)))


@pytest.mark.parametrize(
    ("text", "color"),
    [
        (" #E30613 ", (227, 6, 19)),
        ("e3061380", (227, 6, 19, 128)),
        ("#f80", (255, 136, 0)),
        ("227, 6, 19", (227, 6, 19)),
        ("rgba(1, 2, 3, 1)", (1, 2, 3, 255)),
        ("rgb(1 2 3 / .2)", (1, 2, 3, 51)),
        ("Light Blue", (173, 216, 230)),
        ("transparent", (0, 0, 0, 0)),
    ],
)
def test_colours_are_parsed(text, color):
    assert parse_color(text) == color


@pytest.mark.parametrize(
    "text", ["", "255", "#ff00", "1,2", "1,2,256", "rgba(1,2,3,128)", "reddish"]
)
def test_what_is_not_clearly_a_colour_is_refused(text):
    with pytest.raises(ValueError, match=r"colour|alpha"):
        parse_color(text)


def test_numbered_files_sort_as_people_count():
    names = ["1.png", "a.png", "f01.png", "f1.png", "F2.png", "f10.png"]
    assert sorted(random.Random(0).sample(names, 6), key=natural_key) == names


@pytest.mark.parametrize("prefix", ["", "#", "0x"])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_alpha_first_is_read_with_its_header_and_refused_without(load, prefix, case):
    text = "".join(f"{prefix}{case(code)}\r\n" for code in ("ffff0000", "ff008000", "ffffffff"))
    assert load("a.txt", "; paint.net Palette File\r\n" + text) == COLORS
    assert load("a.hex", ";rgba\n" + text)[1] == [255, 0, 128, 0]
    with pytest.raises(ValueError, match="AARRGGBB or RRGGBBAA"):
        load("a.hex", text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "ff112233\nffaa0000\nff00bb00\n"),
        ("a.json", '["#ff112233", "#ffaa0000", "#ff00bb00"]'),
        (None, "ff112233,ffaa0000,ff00bb00"),
    ],
)
def test_alpha_first_is_refused_in_every_list_of_codes(load, name, text):
    with pytest.raises(ValueError, match="AARRGGBB or RRGGBBAA"):
        load(name, text) if name else load_palette(text)


@pytest.mark.parametrize("name", ["a.hex", "a.json"])
def test_translucent_reds_that_we_write_are_read_back(tmp_path, name):
    colors = [[255, 17, 34, 51], [255, 170, 0, 128]]
    save_palette(colors, tmp_path / name)
    assert load_palette(tmp_path / name).tolist() == colors


@pytest.mark.parametrize("text", ["#FF000080\n#FF000040", "#ff0000ff"])
def test_css_codes_have_alpha_last(load, text):
    assert load("a.hex", text)[0][:3] == [255, 0, 0]
