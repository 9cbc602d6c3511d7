import json
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    entries,
    files,
    opened,
    photo,
    run,
    save,
    save_flashes,
    shown,
    succeed,
    timeline,
)
from PIL import Image, ImageCms, PngImagePlugin

import fewhue

SEVEN = ["ffffff", "000000", "ff00ff", "208040", "c08020", "4060c0", "00ffff"]


def psnr(a, b):
    return 10 * np.log10(255**2 / ((a.astype(float) - b) ** 2).mean())


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        ("-c 9 --dither none", {"colors": 9, "dither": None}),
        ("-c 4 --palettes 3 --tile 16x8", {"colors": 4, "palettes": 3, "tile": (16, 8)}),
        (
            "-c 9 --space rgb --effort fast --seed 3 --threads 1",
            {"colors": 9, "space": "rgb", "effort": "fast", "seed": 3},
        ),
        (
            "-c 4 --dither bayer --dither-strength .5",
            {"colors": 4, "dither": "bayer", "dither_strength": 0.5},
        ),
        ("-c 4 --linear-light", {"colors": 4, "linear_light": True}),
        ("-c 9 --method importance-som", {"colors": 9, "method": "importance-som"}),
        (
            "-c 7 --start seven.hex",
            {"colors": 7, "start": np.uint8([list(bytes.fromhex(c)) for c in SEVEN])},
        ),
    ],
)
def test_options_mean_what_they_mean_in_the_library(flags, keywords):
    save("a.png")
    Path("seven.hex").write_text("\n".join(SEVEN))
    succeed(f"quantize a.png -o b.png {flags}")
    expected = fewhue.quantize(photo(), **{"dither": "floyd-steinberg", **keywords})
    assert np.array_equal(shown("b.png"), expected.to_array())


@pytest.mark.parametrize("extension", ["png", "gif", "bmp", "tiff", "webp"])
def test_few_colours_are_lossless_in_every_format(extension):
    flat = photo()[:3, :4].repeat(9, axis=0).repeat(9, axis=1)
    save("a.png", flat)
    succeed(f"quantize a.png -o b.{extension}")
    assert opened(f"b.{extension}").format == extension.upper()
    assert np.array_equal(shown(f"b.{extension}"), flat)
    if extension == "png":
        bit_depth = Path("b.png").read_bytes()[24]
        assert (len(entries("b.png")), bit_depth) == (12, 4)


@pytest.mark.parametrize("dither", ["none", "floyd-steinberg", "blue-noise"])
def test_a_given_palette_keeps_its_order_and_unused_entries(dither):
    save("a.png", photo() // 3)
    Path("seven.hex").write_text("\n".join(SEVEN))
    succeed(f"quantize a.png -o b.png --palette seven.hex --dither {dither}")
    assert [bytes(entry).hex() for entry in entries("b.png")] == SEVEN
    assert len(np.unique(opened("b.png"))) < 7


def test_a_shared_palette_is_identical_in_every_file():
    for seed in range(4):
        sprite = photo(seed, 16 + 5 * seed, 30 - 3 * seed)
        save(f"in/{seed}.png", np.dstack([sprite, (sprite[..., 0] > 60) * 255]))
    save("in/opaque.png")
    Path("in/bad.png").write_text("not an image")
    assert run("quantize in -o out -c 16 --shared-palette").status == 1
    tables = {(str(entries(p)), opened(p).info["transparency"]) for p in Path("out").iterdir()}
    assert (len(tables), len(entries("out/0.png")), len(list(Path("out").iterdir()))) == (1, 16, 5)
    assert np.array_equal(shown("out/3.png", "RGBA")[..., 3], shown("in/3.png", "RGBA")[..., 3])


def test_kept_colours_come_first_however_they_are_spelled():
    save("a.png")
    succeed("quantize --keep #E30613,white a.png --keep 1,2,3 -c 8 -o b.png")
    assert entries("b.png")[:3] == [[227, 6, 19], [255, 255, 255], [1, 2, 3]]


def test_bits_put_the_palette_on_a_grid():
    save("a.png")
    succeed("quantize a.png -c 16 --bits 2,4,2 -o b.png")
    assert not (np.array(entries("b.png")) % (85, 17, 85)).any()


def test_a_target_is_met_with_few_colours_or_reported():
    save("a.png")
    succeed("quantize a.png --target-psnr 20 --dither none -o b.png")
    assert psnr(photo(), shown("b.png")) >= 20
    assert len(entries("b.png")) < 128
    result = run("quantize a.png --target-psnr 60 -c 4 -o c.png --json")
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert "a.png: 60 dB was not reached" in result.err
    assert json.loads(result.out)["files"][0]["target_reached"] is False
    assert len(entries("c.png")) == 4


def test_the_profile_and_orientation_survive_but_camera_data_does_not():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "A camera maker"})
    save("a.jpg", exif=exif, icc_profile=profile)
    succeed("quantize a.jpg -o b.png")
    assert psnr(np.rot90(shown("a.jpg"), -1), shown("b.png")) > 28
    assert opened("b.png").info["icc_profile"] == profile
    assert not opened("b.png").getexif()


def test_the_users_colours_meet_a_tagged_image_in_srgb():
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", (100000).to_bytes(4, "big"))
    save("a.png", np.full((4, 4, 3), 55), pnginfo=linear)
    Path("greys.hex").write_text("373737\n808080")
    succeed("quantize a.png --palette greys.hex -o b.png")
    assert (shown("b.png") == 128).all()
    assert "gamma" not in opened("b.png").info


@pytest.mark.parametrize(("given", "written"), [("gif", "gif"), ("png", "png"), ("webp", "png")])
def test_an_animation_stays_animated(given, written):
    save_flashes(f"a.{given}", duration=[30, 50, 70], loop=3)
    succeed(f"quantize a.{given}")
    name = f"a-fewhue.{written}"
    assert timeline(name) == [((255, 0, 0), 30), ((0, 255, 0), 50), ((0, 0, 255), 70)]
    assert opened(name).info["loop"] == 3


@pytest.mark.parametrize("flags", ["-o b.bmp", "--target-psnr 30"])
def test_an_animation_is_refused_rather_than_flattened(flags):
    save_flashes("a.gif")
    result = run(f"quantize a.gif {flags}")
    assert (result.status, list(files())) == (1, ["a.gif"])
    assert "is an animation" in result.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-c 257", "1 to 256"),
        ("--keep reddish", "not a colour"),
        ("--keep red,blue -c 1", "keep"),
        ("--bits 9", "1 to 8 bits"),
        ("--dither-strength 7", "strength"),
        ("--effort heroic", "effort"),
        ("--method importance-som --effort fast", "effort"),
        ("--palette absent.hex", "absent.hex: No such file"),
        ("--palette a.png -c 4", "--colors cannot apply"),
        ("-o b.jpg", "must end in"),
        ("-o b.png --format gif", "does not agree"),
        ("-o - --json", "cannot share"),
    ],
)
def test_bad_options_are_refused_before_any_work(flags, cause):
    save("a.png")
    result = run(f"quantize a.png {flags}")
    assert (result.status, list(files())) == (2, ["a.png"])
    assert cause in result.err.splitlines()[-1]


def test_an_encoded_gif_is_not_held_in_memory():
    noise = np.random.default_rng(0).integers(0, 256, (150, 128, 128), np.uint8)
    first, *rest = map(Image.fromarray, noise)
    first.save("long.gif", save_all=True, append_images=rest)
    succeed("quantize long.gif -o out.gif")  # Imports would count as memory.
    tracemalloc.start()
    succeed("quantize long.gif -o out.gif --force")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < os.path.getsize("out.gif") / 2
