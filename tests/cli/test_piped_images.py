import copy
import io
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence, PngImagePlugin

from fewhue._cli import main
from fewhue._cli.inputs import images_of

LEVELS = [0, 128, 255]
NOISE = [Image.fromarray(a) for a in np.random.default_rng(0).integers(0, 256, (3, 9, 13, 3), "u1")]


def encoded(image, format, **options):
    image.save(file := io.BytesIO(), format, **copy.deepcopy(options))  # Pillow marks the images.
    return file.getvalue()


def pipe_frames(monkeypatch, format):
    frames = (Image.new("RGB", (8, 8), (level,) * 3) for level in LEVELS)
    data = b"".join(encoded(frame, format, lossless=True) for frame in frames)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def split(*files):
    return [image.read() for image in images_of(io.BytesIO(b"".join(files)))]


@pytest.mark.parametrize(
    "format", ["png", "jpeg", "ppm", "bmp", "gif", "webp", "qoi", "tga", "tiff", "sgi", "pcx"]
)
def test_each_piped_image_is_a_frame(monkeypatch, tmp_path, format):
    pipe_frames(monkeypatch, format)
    assert main(["animate", "-", "-o", str(tmp_path / "a.gif")]) == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert [f.convert("L").getpixel((0, 0)) for f in ImageSequence.Iterator(gif)] == LEVELS


@pytest.mark.parametrize("between", [b"", b"\n", b"\0\0\0"])
@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("ppm", "1", {}),
        ("ppm", "I;16", {}),
        ("ppm", "F", {}),
        ("jpeg", "RGB", {"progressive": True, "restart_marker_blocks": 1}),
        ("mpo", "RGB", {"save_all": True, "append_images": NOISE}),
        ("tiff", "I;16B", {}),
        ("tiff", "RGB", {"compression": "tiff_lzw", "dpi": (72, 72)}),
        ("tiff", "RGB", {"save_all": True, "append_images": NOISE}),
        ("tga", "P", {"compression": "tga_rle"}),
        ("gif", "P", {"save_all": True, "append_images": NOISE}),
        ("jpeg2000", "RGB", {}),
        ("sgi", "RGB", {}),
    ],
)
def test_files_come_apart_where_they_were_joined(format, mode, options, between):
    files = [encoded(image.convert("L").convert(mode), format, **options) for image in NOISE]
    files = [file + between for file in files]
    assert split(*files) == files


@pytest.mark.parametrize(
    "file",
    [
        b"P6 2 1 255\nabcdef",
        b"P6\r\n# made 2 2\r\n2\t1\r\n255\n\n  \0\0\n",
        b"P5\n11 1\n255\nP5\n1 1\n255\n",
        b"P3 1 1 255 # P3 is text\n1 2 3\n",
        b"P1 2 2 0110",
    ],
)
def test_a_pnm_header_may_be_laid_out_in_any_way(file):
    assert split(file, file, file) == [file] * 3


@pytest.mark.parametrize("format", ["png", "jpeg", "gif"])
def test_an_image_inside_another_is_no_frame(format):
    inner, text = encoded(Image.new("L", (1, 1)), format) * 2, PngImagePlugin.PngInfo()
    text.add(b"prVw", inner)
    file = encoded(NOISE[0], format, comment=inner, pnginfo=text)
    assert split(file, file) == [file] * 2


@pytest.mark.parametrize("data", [b"", bytes(999), b"no image\n" * 99, b"P6 1 x", b"II*\0\x08"])
def test_what_is_no_image_stays_whole(data):
    assert split(data) == [data]


def test_formats_may_be_mixed_and_have_trailers():
    png, jpeg = encoded(NOISE[0], "png"), encoded(NOISE[0], "jpeg")
    files = [png, jpeg + b"\r\n--frame\r\n\r\n", jpeg, png + b"end"]
    assert split(*files) == files


@pytest.mark.parametrize("format", ["png", "jpeg", "ppm", "gif", "tiff", "tga", "qoi", "bmp"])
def test_a_last_frame_that_is_cut_is_an_error(monkeypatch, tmp_path, capsys, format):
    file = encoded(NOISE[0], format)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file * 2 + file[:-60])))
    assert main(["animate", "-", "-o", str(tmp_path / "a.gif")]) == 1
    assert "standard input" in capsys.readouterr().err


def test_a_command_for_one_image_does_not_drop_the_others(monkeypatch, tmp_path, capsys):
    pipe_frames(monkeypatch, "png")
    assert main(["quantize", "-", "-o", str(tmp_path / "a.png")]) == 1
    assert "holds 3 images" in capsys.readouterr().err
