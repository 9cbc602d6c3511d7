"""Backgrounds, named palettes, measured inks, and the files that a display's driver takes."""

import io
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import noise, over

SOFT = noise(13, 17, 4)


def picture(entries, width=13):
    palette = np.random.default_rng(entries).integers(0, 256, (entries, 3), np.uint8)
    return fewhue.remap(palette[np.arange(21 * width).reshape(21, width) % entries], palette)


def flattened(rgba, color):
    return np.rint(over(rgba, np.array(color))).astype(np.uint8)


def test_a_background_is_the_same_as_flattening_first_in_every_call():
    flat, given = flattened(SOFT, (250, 128, 3)), {"background": "#fa8003"}
    assert np.array_equal(fewhue.quantize(SOFT, **given).to_array(), flat)
    bgr = fewhue.quantize(SOFT[..., [2, 1, 0, 3]], channels="bgra", background=(3, 128, 250))
    assert np.array_equal(bgr.to_array()[..., ::-1], flat)

    def animation(image, format, **keywords):
        fewhue.save_animation([image, image[::-1]], file := io.BytesIO(), format=format, **keywords)
        return file.getvalue()

    for call in (
        lambda image, **k: fewhue.remap(image, "web", dither=True, **k).to_bytes(),
        lambda image, **k: fewhue.design_palette([image], 8, **k).tolist(),
        lambda image, **k: animation(image, "gif", **k),
        lambda image, **k: animation(image, "png", **k),
        fewhue.dominant_colors,
        fewhue.compress,
    ):
        assert call(SOFT, **given) == call(flat)
    with pytest.raises(ValueError, match="background must be an opaque"):
        fewhue.quantize(SOFT, background="#ffffff80")


def test_a_file_with_alpha_never_stands_in_for_its_flattened_self():
    small = fewhue.compress(SOFT // 128 * 255)
    shown = Image.open(io.BytesIO(fewhue.compress(small, background="red"))).convert("RGBA")
    assert np.array_equal(np.asarray(shown)[..., :3], flattened(SOFT // 128 * 255, (255, 0, 0)))
    assert shown.getextrema()[3] == (255, 255)
    assert fewhue.quantize(small, background="red").palette.shape[1] == 3


@pytest.mark.parametrize(
    "text",
    [
        "bwr",
        " BWR",
        "#000,#fff,#f00",
        "black, white, red,",
        "000000 FFFFFF ff0000\r\n",
        "0,0,0; 255,255,255; 255,0,0",
        "rgb(0, 0, 0), rgb(255, 255, 255) #f00",
        '["#000", "#fff", "#f00"]',
        "[[0, 0, 0], [255, 255, 255], [255, 0, 0]]",
        "[0,0,0],[255,255,255],[255,0,0]",
    ],
)
def test_a_palette_as_text(text):
    assert fewhue.load_palette(text).tolist() == [[0, 0, 0], [255, 255, 255], [255, 0, 0]]


def test_named_palettes_and_slips():
    assert fewhue.load_palette("grey16")[:, 0].tolist() == list(range(0, 256, 17))
    assert fewhue.load_palette("gray4")[:, 0].tolist() == [0, 85, 170, 255]
    assert fewhue.load_palette("web")[36 * 1 + 6 * 2 + 3].tolist() == [51, 102, 153]
    for slip in ("#000,whte", "gray17", "", "#000,#ff"):
        with pytest.raises(ValueError, match=r"is not a colour.*gray16"):
            fewhue.remap(SOFT, slip)


@pytest.mark.parametrize(("entries", "bits"), [(1, 1), (2, 1), (3, 2), (7, 4), (16, 4), (17, 8)])
@pytest.mark.parametrize("width", [1, 8, 13])
def test_packed_rows_and_bmp(entries, bits, width):
    result = picture(entries, width)
    for depth in (b for b in (1, 2, 4, 8) if b >= bits):
        digits = np.unpackbits(result.indices[..., None], axis=2)[..., 8 - depth :]
        assert np.array_equal(result.packed(depth), np.packbits(digits.reshape(21, -1), axis=1))
    assert result.to_bytes("bin") == result.packed(bits).tobytes()
    bmp = result.to_bytes("bmp")
    assert struct.unpack_from("<H", bmp, 28)[0] == (4 if bits == 2 else bits)
    assert np.array_equal(Image.open(io.BytesIO(bmp)).convert("RGB"), result.to_array())


def test_what_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="needs 4 bits"):
        picture(5).packed(2)
    with pytest.raises(ValueError, match="1, 2, 4 or 8"):
        picture(5).packed(3)
    with pytest.raises(ValueError, match="two colours"):
        picture(3).to_bytes("pbm")
    with pytest.raises(ValueError, match="background"):
        fewhue.remap(SOFT, "bw").to_bytes("pbm")


@pytest.mark.parametrize("palette", ["#000,#fff", "#fff,#000", "#000", "#fff", "#f00,#fff,#000"])
@pytest.mark.parametrize("format", ["pbm", "bmp"])
def test_black_stays_black(palette, format):
    result = fewhue.remap(SOFT[..., 0] // 128 * 255, palette)
    shown = Image.open(io.BytesIO(result.to_bytes(format))).convert("RGB")
    assert np.array_equal(shown, result.to_array())


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_headers_of_any_name_compile_together_and_hold_the_picture(tmp_path):
    result = picture(7)
    names = ["logo", "2 cats-é", "int", "*/ #error\n??/", "", "猫", "犬", "__LINE__", "SIZE"]
    source = b"".join(result.to_bytes("h", name=name) for name in names)
    assert source.isascii()
    assert source.count(b"_pixels[") == len(set(source.split(b"#ifndef"))) - 1
    result.save(tmp_path / "my-panel.h")
    (tmp_path / "main.c").write_bytes(
        source + b'#include <stdio.h>\n#include "my-panel.h"\nint main(void) {'
        b"fwrite(my_panel_palette, 3, MY_PANEL_PALETTE_SIZE, stdout);"
        b"fwrite(my_panel_pixels, MY_PANEL_ROW_BYTES, MY_PANEL_IMAGE_HEIGHT, stdout); return 0; }"
    )
    subprocess.run(["cc", "-std=c99", "-pedantic-errors", "main.c"], cwd=tmp_path, check=True)
    output = subprocess.check_output([tmp_path / "a.out"])
    assert output == result.palette.tobytes() + result.packed().tobytes()


def test_measured_inks_are_matched_and_nominal_ones_written():
    matched = fewhue.remap(SOFT, "#222,#ccc,#a33")
    written = matched.with_palette("bwr")
    assert np.array_equal(written.indices, matched.indices)
    assert written.palette[:, 0].tolist() == [0, 255, 255, 0]  # with the added clear entry
    assert matched.palette[0, 0] == 0x22
    with pytest.raises(ValueError, match="has 4 colours, not 2"):
        matched.with_palette("bw")
