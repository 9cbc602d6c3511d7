import io
import os
import pickle
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import plain_png
from fewhue._files.base.source import MAX_PIXELS
from fewhue._files.color.metadata import Metadata
from fewhue._files.image.read import read_image
from pictures import array_of

NOISE = np.random.default_rng(0).integers(0, 256, (6, 9, 4), dtype=np.uint8)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file


def test_every_valid_pngsuite_file_matches_a_plain_decoder(corpus):
    paths = sorted(Path(corpus, "pngsuite").glob("[!x]*.png"))
    assert len(paths) > 150
    for path in paths:
        data = path.read_bytes()
        tolerance = 1 if dict(plain_png.chunks(data))[b"IHDR"][8] == 16 else 0
        error = plain_png.as_rgba(array_of(read_image(path))) - plain_png.decode(data)
        assert np.abs(error).max() <= tolerance, path.name


def test_every_corrupt_pngsuite_file_is_refused_in_one_line(corpus):
    paths = sorted(Path(corpus, "pngsuite").glob("x*.png"))
    assert len(paths) == 14
    for path in paths:
        with pytest.raises(ValueError, match=rf"\A.*{path.name}: .+\Z"):
            read_image(path)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_path_a_file_and_a_pillow_image_give_the_same_pixels(tmp_path, channels):
    expected = NOISE[..., :channels].squeeze()
    path = tmp_path / "a.png"
    path.write_bytes(plain_png.encode(expected))
    with path.open("rb") as file, Image.open(path) as image:
        for source in (path, str(path), file, image, image, Image.fromarray(expected)):
            assert np.array_equal(array_of(read_image(source)), expected)


def test_a_pipe_can_be_read():
    reader, writer = os.pipe()
    os.write(writer, plain_png.encode(NOISE))
    os.close(writer)
    with open(reader, "rb") as pipe:
        assert np.array_equal(array_of(read_image(pipe)), NOISE)


def test_an_image_copied_in_several_bands_is_whole():
    pixels = np.random.default_rng(0).integers(0, 256, (1100, 2000, 3), dtype=np.uint8)
    assert np.array_equal(array_of(read_image(Image.fromarray(pixels))), pixels)


@pytest.mark.parametrize("format", ["png", "tiff", "ppm"])
def test_16_bit_grey_is_scaled_not_clipped(format):
    values = np.array([[0, 128, 129, 257, 32896, 65535]], np.uint16)
    image = Image.fromarray(values.astype(np.int32) if format == "ppm" else values)
    assert array_of(read_image(saved(image, format))).tolist() == [[0, 0, 1, 1, 128, 255]]


@pytest.mark.parametrize(
    ("depth", "samples"),
    [
        (1, [[1, 0, 0]]),
        (2, [[2, 1, 3]]),
        (4, [[7, 1, 15]]),
        (8, [[7, 8, 255]]),
        (16, [[0x1234, 0x1235, 0x3434]]),
        (8, [[[1, 2, 3], [1, 2, 4], [3, 2, 1]]]),
        (16, [[[0x1234] * 3, [0x1234, 0x1234, 0x1235], [0x3434] * 3]]),
    ],
)
def test_only_the_keyed_colour_is_clear(depth, samples):
    key = np.array(samples[0][0], ">u2").tobytes()
    data = plain_png.encode(np.array(samples), depth, tRNS=key)
    for source in (io.BytesIO(data), Image.open(io.BytesIO(data))):
        assert array_of(read_image(source))[0, :, -1].tolist() == [0, 255, 255]


def test_float_pixels_are_scaled():
    image = Image.fromarray(np.array([[0, 0.2, 1]], np.float32))
    assert array_of(read_image(saved(image, "tiff"))).tolist() == [[0, 51, 255]]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.float32([[0, 2]]), r"0\.\.1"),
        (np.float32([[0, np.nan]]), "nan"),
        (np.int32([[-1, 300]]), r"0\.\.65535"),
        (np.int32([[0, 200]]), "8-bit or very dark"),
    ],
)
def test_pixels_of_unknown_scale_are_refused(values, cause):
    with pytest.raises(ValueError, match=cause):
        read_image(Image.fromarray(values))


@pytest.mark.parametrize(
    ("mode", "stored", "expected"),
    [
        ("1", 1, 255),
        ("RGBa", (64, 0, 0, 128), [127, 0, 0, 128]),
        ("La", (64, 128), [127, 128]),
        ("CMYK", (255, 0, 0, 0), [0, 255, 255]),
        ("HSV", (0, 255, 255), [255, 0, 0]),
        ("YCbCr", (90, 128, 128), [90, 90, 90]),
        ("RGBX", (1, 2, 3, 0), [1, 2, 3]),
    ],
)
def test_other_modes_become_grey_or_rgb_with_straight_alpha(mode, stored, expected):
    assert array_of(read_image(Image.new(mode, (1, 1), stored)))[0, 0].tolist() == expected


@pytest.mark.parametrize("format", ["png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, format, orientation):
    upright = NOISE | np.uint8([0, 0, 0, 1])
    turned = upright.transpose(1, 0, 2)
    stored = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    stored += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"a.{format}"
    Image.fromarray(stored[orientation - 1]).save(path, exif=exif, lossless=True)
    assert np.array_equal(array_of(read_image(path)), upright)
    with Image.open(path) as image:
        assert np.array_equal(array_of(read_image(image)), upright)
        assert np.array_equal(array_of(read_image(image)), upright)


def test_a_turned_jpeg_swaps_its_resolution_and_the_callers_image_is_untouched():
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.open(saved(Image.new("RGB", (8, 4)), "jpeg", exif=exif, dpi=(100, 200)))
    picture = read_image(image)
    assert array_of(picture).shape == (8, 4, 3)
    assert pickle.loads(pickle.dumps(picture.metadata)) == Metadata(dpi=(200, 100))
    assert (image.size, image.getexif()[0x0112]) == ((8, 4), 6)


@pytest.mark.parametrize("format", ["tiff", "jpeg", "png"])
def test_no_resolution_is_invented(format):
    exif = Image.Exif()
    exif[0x010F] = "A camera"
    assert read_image(saved(Image.new("RGB", (2, 2)), format, exif=exif)).metadata == Metadata()


def test_further_pages_are_not_dropped_silently():
    pages = [Image.new("L", (2, 2), value) for value in (10, 20)]
    with pytest.warns(UserWarning, match="2 pages"):
        picture = read_image(saved(pages[0], "tiff", save_all=True, append_images=pages[1:]))
    assert array_of(picture)[0, 0] == 10


@pytest.mark.parametrize("format", ["png", "jpeg", "gif", "bmp", "webp"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.6, 0.95])
def test_a_truncated_file_is_refused_in_one_line(tmp_path, format, kept):
    data = saved(Image.effect_noise((64, 64), 60).convert("RGB"), format).getvalue()
    path = tmp_path / "cut"
    path.write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(ValueError, match=r"\A.*cut: .*(empty|corrupt).*\Z"):
        read_image(path)


def test_a_missing_file_and_a_wrong_type_keep_their_usual_errors(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_image(tmp_path / "absent.png")
    with pytest.raises(TypeError, match="not int"):
        read_image(3)


def test_the_pixel_limit_is_checked_before_decoding():
    header = struct.pack(">IIBBBBB", 20000, 20000, 8, 2, 0, 0, 0)
    data = plain_png.assemble([(b"IHDR", header), (b"IDAT", b"not pixels"), (b"IEND", b"")])
    with pytest.raises(ValueError, match=r"20000x20000 is over the limit.*max_pixels"):
        read_image(io.BytesIO(data))
    with pytest.raises(ValueError, match="corrupt"):
        read_image(io.BytesIO(data), max_pixels=20000**2)
    assert MAX_PIXELS > 16320 * 12240


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "webp", "gif"])
def test_pillows_lower_limit_neither_applies_nor_changes(monkeypatch, format):
    data = saved(Image.new("RGB", (30, 20)), format).getvalue()
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with ThreadPoolExecutor(4) as pool:
        shapes = set(pool.map(lambda _: array_of(read_image(io.BytesIO(data))).shape, range(40)))
    assert shapes == {(20, 30, 3)}
    assert Image.MAX_IMAGE_PIXELS == 10
