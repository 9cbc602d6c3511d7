import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from cli_support import entries, files, opened, photo, run, save, save_flashes, shown, succeed
from PIL import Image, PngImagePlugin

RGBA = np.dstack([photo(), photo(1)[..., 0]])
GREY = photo()[..., 0]


def png_with(kind, data):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"prIv", data)
    save("a.png", pnginfo=chunks)
    framed = b"prIv" + data + struct.pack(">I", PngImagePlugin._crc32(b"prIv" + data))
    other = kind + data + struct.pack(">I", PngImagePlugin._crc32(kind + data))
    Path("a.png").write_bytes(files()["a.png"].replace(framed, other))


def edited(name, change, **options):
    save(name, **options)
    Path(name).write_bytes(change(files()[name]))


def thumbnail_first():
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(photo()[::2, ::2], subifds=1, subfiletype=1, metadata=None)
        tiff.write(photo(), metadata=None)


def tiff(pixels=None, **options):
    tifffile.imwrite("a.tif", photo() if pixels is None else pixels, **options)


def webp_with_chunk(data):
    return data[:4] + struct.pack("<I", len(data) + 2) + data[8:] + b"PSAI\2\0\0\0hi"


def gif_with(block):
    edited("a.gif", lambda data: data[:-1] + block + b";")


UNLISTED = {
    "SubIFDs": thumbnail_first,
    "slices or calibration": lambda: tiff(np.stack([GREY] * 5), imagej=True, truncate=True),
    "that its description": lambda: tiff(
        GREY, description='{"shape": [5, 48, 64], "truncated": true}', metadata=None
    ),
    "tag 33550": lambda: tiff(extratags=[(33550, "d", 3, (1, 1, 0))]),
    "tag 65000": lambda: tiff(extratags=[(65000, "s", 0, "private")]),
    "ExtraSamples": lambda: tiff(RGBA, photometric="rgb", extrasamples=[0]),
    "BitsPerSample": lambda: tiff(GREY * np.uint16(257)),
    "PhotometricInterpretation": lambda: tiff(RGBA, photometric="separated"),
    "repeated": lambda: tiff(description="one of two"),
    "not part of its image": lambda: edited("a.tif", lambda data: data * 2),
    "default image": lambda: save_flashes("a.png", default_image=True),
    "16-bit": lambda: Image.fromarray(GREY * np.uint16(257)).save("a.png"),
    "npTc chunk": lambda: png_with(b"npTc", bytes(32)),
    "oFFs chunk": lambda: png_with(b"oFFs", bytes(9)),
    "shape of its pixels": lambda: png_with(b"pHYs", struct.pack(">IIB", 1, 2, 0)),
    "--strip": lambda: png_with(b"tEXt", b"Raw profile type 8bim\0\n8bim\n1\n00"),
    "data that is not": lambda: edited("a.png", lambda data: data + b"PK an archive"),
    "is not part": lambda: edited("a.bmp", lambda data: data + b"PK an archive"),
    "not part": lambda: edited("a.gif", lambda data: data + b"PK an archive"),
    "ICCRGBG1012": lambda: gif_with(b"!\xff\x0bICCRGBG1012\1x\0"),
    "extension '0x1'": lambda: gif_with(b"!\1\x0c" + bytes(12) + b"\2hi\0"),
    "PSAI chunk": lambda: edited("a.webp", webp_with_chunk, lossless=True),
    "its animation": lambda: save_flashes("a.webp"),
    "JPEG file under another name": lambda: save("a.png", format="JPEG", quality=100),
}


@pytest.mark.parametrize("cause", UNLISTED)
def test_what_a_result_cannot_hold_is_not_replaced(cause):
    UNLISTED[cause]()
    before = files()
    (name,) = before
    for arguments in (". --in-place", f"{name} -o {name} --force"):
        result = run(f"quantize {arguments} -c 4")
        assert (result.status, files()) == (0, before)
        assert cause in result.err


LISTED = {
    "png": lambda: save("a.png", RGBA, dpi=(300, 300)),
    "png with a hint": lambda: png_with(b"bKGD", bytes(6)),
    "png from ffmpeg": lambda: png_with(b"pHYs", struct.pack(">IIB", 0, 1, 0)),
    "gif": lambda: save("a.gif", loop=0),
    "bmp": lambda: save("a.bmp", photo(0, 63)),
    "webp": lambda: save("a.webp", RGBA, lossless=True),
    "tiff": lambda: save("a.tif", RGBA),
    "grey tiff": lambda: save("a.tif", GREY, compression="tiff_adobe_deflate"),
    "tiled big-endian tiff": lambda: tiff(tile=(16, 16), byteorder=">"),
    "bigtiff": lambda: tiff(bigtiff=True),
}


@pytest.mark.parametrize("kind", LISTED)
def test_ordinary_files_are_replaced_and_their_results_are_understood(kind):
    LISTED[kind]()
    for colors in (8, 2):
        ((name, before),) = files().items()
        succeed(f"quantize . --in-place -c {colors} --dither none")
        assert len(files()[name]) < len(before)
        assert opened(name).convert("RGBA").getcolors(colors)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_is_followed_only_when_it_is_named():
    save("in/a.png")
    save("outside.png")
    Path("in/link.png").symlink_to("../outside.png")
    succeed("quantize in --in-place")
    assert (opened("in/a.png").mode, opened("outside.png").mode) == ("P", "RGB")
    succeed("quantize in/link.png --in-place")
    assert (Path("in/link.png").is_symlink(), opened("outside.png").mode) == (True, "P")


@pytest.mark.parametrize("where", ["--in-place", "-o out", ""])
def test_a_folder_that_cannot_be_listed_is_a_failure(where, monkeypatch):
    save("in/a.png")
    save("in/a/b.png")
    scandir = os.scandir

    def guarded(path):
        if os.path.basename(path) == "a":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        result = run(f"quantize in {where}")
    assert (result.status, result.out.split(":")[0]) == (1, "1 file written, 1 failed")
    assert result.err.startswith(f"fewhue: {os.path.join('in', 'a')}: ")


@pytest.mark.parametrize(
    ("alpha", "entry", "status"),
    [(90, "00000000", 1), (90, "000000f0", 1), (200, "00000000", 1), (90, "00000050", 0)],
)
def test_a_palette_does_not_take_the_shadow_of_the_only_copy(alpha, entry, status):
    save("a.png", np.dstack([photo(), np.where(GREY < 60, alpha, 255)]))
    Path("p.hex").write_text(f"ff0000\n00ff00\n{entry}")
    result = run("quantize a.png --in-place --palette p.hex")
    assert (result.status, "shadows" in result.err) == (status, bool(status))
    assert (shown("a.png", "RGBA")[GREY < 60, 3] % 255).any()


@pytest.mark.parametrize("colors", ["-c 16", ""])
@pytest.mark.parametrize(
    "flags", ["--keep e30613", "--bits 4", "--shared-palette", "--shared-palette --keep red"]
)
def test_a_second_run_succeeds_and_changes_nothing(flags, colors):
    for seed, name in enumerate(("a.png", "b.bmp", "c.tif")):
        save(name, photo(seed))
    save("d.png", RGBA)
    save("e.webp", photo(5), lossless=True)
    save("f.tif", RGBA)
    succeed(f"quantize . --in-place {flags} {colors}")
    first = files()
    succeed(f"quantize . --in-place {flags} {colors}")
    assert [name for name in first if files()[name] != first[name]] == []
    if "shared" in flags:
        assert entries("a.png") == entries("d.png")


@pytest.mark.parametrize("flags", ["--keep e30613", "--bits 4", "--shared-palette"])
@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_second_run_does_not_wear_an_animation_down(name, flags):
    first, *rest = (Image.fromarray(photo(seed) // 8 + photo() // 2) for seed in range(5))
    first.save(name, save_all=True, append_images=rest, duration=40)
    succeed(f"quantize . --in-place -c 32 {flags}")
    before = files()
    succeed(f"quantize . --in-place -c 32 {flags}")
    assert files() == before


@pytest.mark.parametrize("command", ["compress", "quantize"])
def test_a_file_that_is_rightly_left_alone_is_no_failure(command):
    save("jpegs/a.jpg")
    before = files()
    result = run(f"{command} jpegs/a.jpg --in-place --json")
    (report,) = json.loads(result.out)["files"]
    assert (result.status, report["status"], report["error"]) == (0, "kept", None)
    assert "cannot hold a palette" in report["left_alone"]
    assert "a.jpg: left alone" in result.err
    assert succeed(f"{command} jpegs --in-place") == "0 files written\n"
    assert files() == before


def test_compress_leaves_alone_the_formats_that_it_does_not_write():
    save("a.bmp")
    before = files()
    assert (run("compress a.bmp --in-place").status, files()) == (0, before)


def test_a_damaged_file_or_one_over_the_limit_is_still_a_failure():
    edited("a.png", lambda data: data[:900])
    save("b.jpg")
    assert run("compress a.png --in-place").status == 1
    assert run("compress b.jpg --in-place --max-bytes 100").status == 1
    assert run("compress b.jpg --in-place --max-bytes 1M").status == 0


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_zeros_after_the_end_are_not_data(name):
    edited(name, lambda data: data + bytes(5000))
    size = len(files()[name])
    succeed(f"compress {name} --in-place")
    assert len(files()[name]) <= size - 5000
