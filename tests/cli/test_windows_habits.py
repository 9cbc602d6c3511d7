"""What Windows does differently: open files, wildcards and NUL."""

import os
import subprocess

import numpy as np
import pytest
from cli_support import files, photo, run, save, save_flashes, shown, start, succeed, timeline
from PIL import Image

import fewhue

windows_only = pytest.mark.skipif(os.name != "nt", reason="elsewhere the shell expands wildcards")


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "L"])  # Pillow maps some grey files into memory.
@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.bmp", "a.tiff", "a.webp"])
def test_a_result_replaces_the_file_of_an_open_image(name, mode, loaded):
    Image.fromarray(photo()).convert(mode).save(name)
    with Image.open(name) as image:
        if loaded:
            image.load()
        result = fewhue.quantize(image, 4)
        result.save(name)
    assert np.array_equal(shown(name), result.to_pil().convert("RGB"))
    assert list(files()) == [name]


def test_the_open_image_keeps_its_own_pixels():
    save("a.png")
    with Image.open("a.png") as image:
        fewhue.quantize(image, 2).save("a.png")
        assert np.array_equal(image, photo())


def test_an_animation_replaces_the_file_of_an_open_image():
    save_flashes("a.gif", duration=50)
    before = timeline("a.gif")
    with Image.open("a.gif") as image:
        fewhue.save_animation(image, "a.gif")
    assert timeline("a.gif") == before


@windows_only
def test_wildcards_are_expanded_and_brackets_are_not():
    for name in ("in[1]/a.png", "in[1]/b.png", "in[1]/c.bmp", "in1/d.png"):
        save(name)
    succeed("quantize in[1]/*.png in[1]/?.bmp -o out -q")
    assert sorted(os.listdir("out")) == ["a.png", "b.png", "c.png"]


@windows_only
def test_a_wildcard_that_matches_nothing_is_named():
    result = run("palette *.jpg")
    assert result.status != 0
    assert "*.jpg" in result.err


def test_the_null_device_is_no_terminal():
    save("a.png")
    with start("quantize a.png -o -", stdout=subprocess.DEVNULL) as process:
        assert b"terminal" not in process.communicate()[1]
    assert process.returncode == 0
    with start("quantize - -o b.png", stdin=subprocess.DEVNULL) as process:
        assert b"empty" in process.communicate()[1]
