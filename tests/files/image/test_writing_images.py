import io

import numpy as np
import pytest
from PIL import Image

import fewhue
import plain_png
from fewhue._files.base.names import format_for

RNG = np.random.default_rng(2)
COLORS = RNG.integers(0, 256, (256, 3), dtype=np.uint8)
SOFT = np.uint8([[0, 0, 0, 0], [200, 0, 0, 90], [0, 200, 0, 255], [0, 0, 200, 255]])


def result_of(palette, indices):
    return fewhue.Result(palette, indices, np.zeros(len(palette), np.int64))


def reopened(format, palette, indices):
    return Image.open(io.BytesIO(result_of(palette, np.uint8(indices)).to_bytes(format)))


@pytest.mark.parametrize(
    ("colors", "depth"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8), (256, 8)]
)
@pytest.mark.parametrize("width", [1, 8, 13])
def test_png_is_exact_at_the_least_bit_depth(colors, depth, width):
    indices = RNG.integers(0, colors, (width, 5), dtype=np.uint8).T
    data = result_of(COLORS[:colors], indices).to_bytes("png")
    assert dict(plain_png.chunks(data))[b"IHDR"][8:10] == bytes([depth, 3])
    assert np.array_equal(plain_png.decode(data)[..., :3], COLORS[indices])


def test_trns_stops_at_the_last_translucent_entry():
    def trns(palette):
        return dict(plain_png.chunks(result_of(palette, np.uint8([[0]])).to_bytes())).get(b"tRNS")

    assert trns(SOFT) == bytes([0, 90])
    assert trns(SOFT[[2, 1, 3]]) == bytes([255, 90])
    assert trns(SOFT[2:]) is None


@pytest.mark.parametrize("format", ["png", "gif", "bmp", "tiff"])
def test_order_and_unused_entries_are_kept(format):
    image = reopened(format, COLORS[:7], [[5, 2, 5]])
    assert np.asarray(image).tolist() == [[5, 2, 5]]
    assert image.getpalette()[:21] == COLORS[:7].ravel().tolist()


@pytest.mark.parametrize("format", ["png", "tiff", "webp"])
def test_partial_alpha_survives(format):
    assert np.array_equal(reopened(format, SOFT, [[0, 1, 2, 3]]).convert("RGBA"), [SOFT])


def test_gif_cuts_alpha_at_128():
    palette = np.uint8([[9, 9, 9, 255], [1, 1, 1, 0], [2, 2, 2, 127], [3, 3, 3, 128]])
    rgba = np.asarray(reopened("gif", palette, [[0, 1, 2, 3]]).convert("RGBA"))
    assert rgba[0, :, 3].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(("format", "index"), [("bmp", 0), ("bmp", 1)])
def test_alpha_that_a_format_cannot_hold_is_an_error_only_when_used(format, index):
    with pytest.raises(ValueError, match=r"cannot hold.*transparent"):
        reopened(format, SOFT, [[index, 2]])
    assert np.array_equal(reopened(format, SOFT, [[2, 3]]).convert("RGBA"), [SOFT[2:]])


@pytest.mark.parametrize(
    ("name", "indices", "cause"),
    [
        ("a.gif", np.zeros((1, 70000), np.uint8), "65535"),
        ("a.webp", np.zeros((20000, 1), np.uint8), "16383"),
        ("a.png", np.uint8([[4]]), "holds index 4"),
        ("a.gif", np.uint8([[4]]), "holds index 4"),
        ("a.bmp", np.uint8([[4]]), "holds index 4"),
        ("a.tif", np.uint8([[4]]), "outside the palette"),
        ("a.png", np.int64([[0]]), "indices must be uint8"),
        ("a.jpg", np.uint8([[0]]), r"must end in one of \.png"),
    ],
)
def test_a_refused_write_names_its_cause_and_keeps_the_old_file(tmp_path, name, indices, cause):
    path = tmp_path / name
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match=cause):
        result_of(COLORS[:4], indices).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_the_extension_may_have_any_case():
    assert [format_for(name) for name in ("a.PNG", "b.Tif", "c.x.webp")] == ["png", "tiff", "webp"]


def test_the_pillow_image_has_alpha_and_owns_its_pixels():
    indices = np.uint8([[0, 1, 2, 3]])
    image = result_of(SOFT, indices).to_pil()
    indices[:] = 0
    assert image.mode == "P"
    assert np.array_equal(image.convert("RGBA"), [SOFT])


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("width", [1, 8, 9, 50])
def test_to_array_looks_up_each_index(channels, width):
    palette = RNG.integers(0, 256, (200, channels), dtype=np.uint8)
    indices = RNG.integers(0, 200, (width, 3), dtype=np.uint8).T
    assert np.array_equal(result_of(palette, indices).to_array(), palette[indices])
    with pytest.raises(ValueError, match="holds index"):
        result_of(palette[: indices.max()], indices).to_array()
