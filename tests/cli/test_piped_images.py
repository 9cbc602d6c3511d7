import io
import sys

import pytest
from PIL import Image, ImageSequence

from fewhue._cli import main

LEVELS = [0, 128, 255]


def pipe_frames(monkeypatch, format):
    data = b""
    for level in LEVELS:
        file = io.BytesIO()
        image = Image.new("RGB", (8, 8), (level,) * 3)
        if format == "tiff":  # Written so, it ends with its directory, as ffmpeg's does.
            image.convert("L").save(file, format, compression="tiff_lzw")
        else:
            image.save(file, format, lossless=True)
        data += file.getvalue()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    "format", ["png", "jpeg", "ppm", "bmp", "gif", "webp", "qoi", "tga", "tiff"]
)
def test_each_piped_image_is_a_frame(monkeypatch, tmp_path, format):
    pipe_frames(monkeypatch, format)
    assert main(["animate", "-", "-o", str(tmp_path / "a.gif")]) == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert [f.convert("L").getpixel((0, 0)) for f in ImageSequence.Iterator(gif)] == LEVELS


def test_a_command_for_one_image_does_not_drop_the_others(monkeypatch, tmp_path, capsys):
    pipe_frames(monkeypatch, "png")
    assert main(["quantize", "-", "-o", str(tmp_path / "a.png")]) == 1
    assert "holds 3 images" in capsys.readouterr().err
