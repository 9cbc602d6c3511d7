"""`fewhue compress` in a build pipeline."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, opened, photo, run, save, save_flashes, shown, start, succeed
from PIL import Image, PngImagePlugin

import fewhue


def tags():
    exif, info = Image.Exif(), PngImagePlugin.PngInfo()
    exif[271] = "SecretCam"
    info.add_text("Copyright", "Ada")
    info.add_text("Title", "Dawn")
    return {"exif": exif, "pnginfo": info}


def test_a_bare_name_is_compressed_beside_itself():
    save("a.png")
    before = files()
    assert "a-fewhue.png" in succeed("a.png")
    assert files() == before | {"a-fewhue.png": fewhue.compress("a.png")}
    assert "--force" in run("a.png").err
    assert "invalid choice" in run("quantise a.png").err


def test_a_pipe_works():
    save("a.png")
    assert start("compress -").communicate(files()["a.png"])[0] == fewhue.compress("a.png")


def test_the_tree_comes_out_whole():
    for name in ("a.png", "a.jpg", "deep/B.PNG", "c.webp", "d.gif", "button.9.png", ".e/f.png"):
        save(f"in/{name}")
    save("in/really-jpeg.png", format="jpeg")
    save_flashes("in/flash.gif", duration=50)
    poster, *frames = (Image.fromarray(photo(seed)) for seed in range(3))
    poster.save("in/poster.png", save_all=True, append_images=frames, default_image=True)
    Path("in/.htaccess").write_text("x")
    Path("in/empty.css").touch()
    os.mkdir("in/nothing")
    before = {name[3:]: data for name, data in files().items()}
    assert "copied unchanged" in succeed("compress in -o out")
    after = {name[4:]: data for name, data in files().items() if name.startswith("out/")}
    assert after.keys() == before.keys()
    assert os.path.isdir("out/nothing")
    changed = {name for name in before if after[name] != before[name]}
    assert changed - {"d.gif", "flash.gif"} == {"a.png", "deep/B.PNG"}
    assert all(len(after[name]) < len(before[name]) for name in changed)
    assert opened("out/d.gif").format == "GIF"


def test_a_file_that_fails_is_still_in_the_tree():
    save("in/a.png", **tags())
    Path("in/cut.png").write_bytes(files()["in/a.png"][:900])
    result = run("compress in -o out --max-bytes 50")
    assert result.status == 1
    assert "cut.png" in result.err
    assert "smallest file" in result.err
    assert files()["out/cut.png"] == files()["in/cut.png"]
    assert np.array_equal(shown("out/a.png"), photo())
    assert b"Secret" not in files()["out/a.png"]


def test_a_jpeg_is_converted_only_when_named():
    save("in/a.jpg")
    succeed("compress in/a.jpg -o x.png")
    assert opened("x.png").mode == "P"
    assert run("compress in").status == run("compress in/a.jpg -o x.webp").status == 2


@pytest.mark.parametrize("options", ["", "--quality 60", "--quality 40-70", "--max-bytes 1.5k"])
def test_in_place_keeps_text_and_settles_at_once(options):
    save("in/a.png", **tags())
    save("in/b.9.png", **tags())
    save("in/c.jpg")
    before = files()
    status = run(f"compress in --in-place {options}").status
    assert status == int("bytes" in options)  # A nine-patch cannot be made to fit.
    once = files()
    assert len(once["in/a.png"]) < len(before["in/a.png"])
    assert once["in/c.jpg"] == before["in/c.jpg"]
    assert np.array_equal(shown("in/b.9.png"), photo())
    assert opened("in/a.png").text == {"Copyright": "Ada", "Title": "Dawn"}
    assert b"Secret" not in once["in/a.png"]
    assert run(f"compress in --in-place {options}").status == status
    assert files() == once


def test_a_file_that_cannot_reach_the_least_quality_is_left_alone():
    save("a.png")
    before = files()
    for where in ("", "--in-place"):
        result = run(f"compress a.png -c 4 --quality 90-95 {where} --json")
        assert (result.status, files()) == (3, before)
        assert json.loads(result.out)["files"][0]["status"] == "kept"
        assert "left alone" in result.err
    assert run("compress a.png -c 4 --quality 90-95 -o out").status == 3
    assert files()["out/a.png"] == before["a.png"]
    succeed("compress a.png --quality 35-35")


@pytest.mark.parametrize(
    "option", ["--quality 80-60", "--quality 101", "--quality x", "--max-bytes 0", "--max-bytes 2x"]
)
def test_a_bad_option_is_refused(option):
    save("a.png")
    assert run(f"compress a.png {option}").status == 2


def test_a_file_named_apng_is_replaced_too():
    Path("site").mkdir()
    save("a.png")
    smaller = fewhue.compress("a.png")
    os.rename("a.png", "site/a.apng")
    succeed("compress site --in-place")
    assert Path("site/a.apng").read_bytes() == smaller


def test_the_report_has_scores_and_a_gif_says_what_it_missed():
    save("a.png", photo(width=96, height=96))
    (lossy,) = json.loads(succeed("a.png --quality 92 --json"))["files"]
    assert 92 <= lossy["score"] <= 95
    assert not lossy["lossless"]
    (exact,) = json.loads(succeed("a.png --lossless -o b.png --json"))["files"]
    assert (exact["score"], exact["lossless"]) == (100, True)
    assert np.array_equal(shown("b.png"), shown("a.png"))
    result = run("a.png --quality 97 -o a.gif")
    assert result.status == 0
    assert "a.png: a GIF reaches a quality of" in result.err
