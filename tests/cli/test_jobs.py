"""The options for displays and game art."""

import json
from pathlib import Path

import pytest
from cli_support import run, succeed
from PIL import Image

import fewhue
from pictures import noise


@pytest.fixture(autouse=True)
def sprite(in_empty_folder):
    pixels = noise(20, 21, 4)
    pixels[:5, :, 3] = 0
    Image.fromarray(pixels).save("a.png")


@pytest.mark.parametrize("format", ["bin", "h", "bmp"])
def test_a_panel_gets_what_the_library_gives(format):
    inks = "--palette #222,#ccc,#a33 --output-palette bwr --background white"
    succeed(f"quantize a.png {inks} --index-bits 4 -o panel.{format}")
    result = fewhue.remap("a.png", "#222,#ccc,#a33", background="white", dither=True)
    expected = result.with_palette("bwr").to_bytes(format, bits=4, name="panel")
    assert Path(f"panel.{format}").read_bytes() == expected


@pytest.mark.parametrize("alpha", ["binary", "independent"])
def test_a_shared_palette_for_sprites(alpha):
    succeed(
        f"quantize a.png -c 16 --shared-palette --equal-weights --alpha {alpha} --sort hue -o b.png"
    )
    palette = fewhue.design_palette("a.png", 16, alpha=alpha, weights="equal")
    expected = fewhue.remap("a.png", palette, alpha=alpha, dither=True).sorted("hue")
    assert Path("b.png").read_bytes() == expected.to_bytes()


def test_palettes_are_converted_whole():
    succeed("palette gray16 -o a.gpl")
    succeed("palette a.gpl -o swatch.png --swatch 32")
    succeed("palette swatch.png --as-is -o a.json")
    assert json.loads(Path("a.json").read_text()) == ["#" + f"{v:x}" * 6 for v in range(16)]
    Path("main.json").write_text(succeed("palette a.png --json"))
    assert len(fewhue.load_palette("main.json")) == 5


@pytest.mark.parametrize(
    "options",
    ["--output-palette bw", "--equal-weights", "--background blurple", "--alpha binary -c 1"],
)
def test_options_that_cannot_work_are_usage_errors(options):
    assert run(f"quantize a.png {options}").status == 2


def test_method_options_are_listed_under_methods():
    assert "--vigilance" not in run("quantize --help").out
    assert "--vigilance" in succeed("methods")


def test_compress_takes_a_background():
    succeed("compress a.png --background red -o b.png")
    with Image.open("b.png") as shown:
        assert shown.convert("RGBA").getextrema()[3] == (255, 255)
        assert shown.convert("RGB").getpixel((0, 0)) == (255, 0, 0)
