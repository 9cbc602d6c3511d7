"""Every form of input, the result object, the metrics, and errors that name their cause."""

import pickle
import tracemalloc

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import fewhue
from pictures import assert_same, noise, over, soft_disc, with_alpha

IMAGE = noise(37, 53)


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[::-1],
        lambda a: a[:, ::-1],
        lambda a: a[..., ::-1],
        lambda a: a[::2, 1::3],
        lambda a: a[..., :3],
        lambda a: a[..., 2::-1],
        lambda a: a[..., 1],
        lambda a: a[..., :2],
        lambda a: a.transpose(1, 0, 2),
        lambda a: np.broadcast_to(a[:1], a.shape),
        np.asfortranarray,
    ],
)
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("dither", [None, "floyd-steinberg"])
def test_strides_change_nothing(view, channels, dither):
    image = view(noise(230, 210, channels))
    assert_same(*(fewhue.quantize(a, 16, dither=dither) for a in (image, image.copy(order="C"))))


def test_an_array_is_not_copied():
    image = noise(600, 1200)[:, ::2]
    image.flags.writeable = False
    tracemalloc.start()
    fewhue.quantize(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.size / 2


@pytest.mark.parametrize("dtype", ["u2", ">u2", "f2", "f4", "f8", ">f8"])
def test_deep_samples_are_scaled(dtype):
    deep = IMAGE.astype(int) * 257 if "u" in dtype else IMAGE / 255
    assert_same(fewhue.quantize(deep.astype(dtype)), fewhue.quantize(IMAGE))


def test_grey_is_rgb_with_equal_channels():
    grey = IMAGE[..., :1]
    assert_same(fewhue.quantize(grey[..., 0], 9), fewhue.quantize(grey.repeat(3, 2), 9))
    assert_same(fewhue.quantize(IMAGE[..., :2], 9), fewhue.quantize(IMAGE[..., [0, 0, 0, 1]], 9))


@pytest.mark.parametrize(("channels", "order"), [("bgr", [2, 1, 0]), ("bgra", [2, 1, 0, 3])])
def test_opencv_order_comes_back_and_saves_right(channels, order):
    rgb = soft_disc(IMAGE)[..., : len(order)]
    plain = fewhue.quantize(rgb, 9, keep=["#ff8000", (1, 2, 3)])
    swapped = fewhue.quantize(
        rgb[..., order].copy(), 9, channels=channels, keep=["#ff8000", (3, 2, 1)]
    )
    assert np.array_equal(swapped.to_array()[..., order], plain.to_array())
    assert swapped.to_pil().getpalette() == plain.to_pil().getpalette()
    again = fewhue.remap(swapped.to_array(), swapped.palette, channels=channels)
    assert_same(again, swapped)


def test_paths_and_pillow_images_give_what_arrays_do(tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "a.png")
    for source in (tmp_path / "a.png", str(tmp_path / "a.png"), Image.fromarray(IMAGE)):
        assert_same(fewhue.quantize(source), fewhue.quantize(IMAGE))


def test_a_result_pickles_saves_and_shows_itself(tmp_path):
    result = pickle.loads(pickle.dumps(fewhue.quantize(soft_disc(IMAGE), 20)))
    result.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == result._repr_png_()
    with Image.open(tmp_path / "a.png") as saved:
        for image in (saved, result.to_pil()):
            assert image.mode == "P"
            assert np.array_equal(image.convert("RGBA"), result.to_array())


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_metrics_follow_their_definitions(channels):
    a, b = noise(20, 300, channels), noise(20, 300, channels, seed=1)
    errors = np.stack([over(a, g) - over(b, g) for g in (0, 255)]) if channels == 4 else a - 1.0 * b
    mse = (errors**2).sum(-1).mean()
    assert fewhue.metrics.mae(a, b) == pytest.approx(np.abs(errors).sum(-1).mean())
    assert fewhue.metrics.mse(a, b) == pytest.approx(mse)
    assert fewhue.metrics.psnr(a, b) == pytest.approx(
        10 * np.log10(min(channels, 3) * 255**2 / mse)
    )
    assert fewhue.metrics.psnr(a, a) == np.inf
    with pytest.raises(ValueError, match="differ in size"):
        fewhue.metrics.mse(a, b[1:])


def test_metrics_read_a_bgr_result_rightly_against_an_array_a_file_or_a_result():
    rgb = IMAGE[:4, :4]
    result = fewhue.quantize(rgb[..., ::-1], channels="bgr")
    for same in (rgb[..., ::-1], Image.fromarray(rgb), fewhue.quantize(rgb)):
        assert fewhue.metrics.mse(same, result) == fewhue.metrics.mse(result, same) == 0
    assert fewhue.metrics.mse(Image.fromarray(rgb[..., ::-1]), result) > 1000
    assert fewhue.metrics.mse(IMAGE, with_alpha(IMAGE, 255)) == 0


def test_metrics_compare_a_tagged_file_as_it_is_seen(tmp_path):
    path, rgb, tags = tmp_path / "linear.png", IMAGE[:9, :9], PngImagePlugin.PngInfo()
    tags.add(b"gAMA", (100_000).to_bytes(4, "big"))
    Image.fromarray(rgb).save(path, pnginfo=tags)
    converted = fewhue.remap(path, fewhue.design_palette(path))
    converted.save(tmp_path / "srgb.png")
    assert fewhue.metrics.mse(rgb, converted) > 1000
    for same in (
        converted,
        tmp_path / "srgb.png",
        fewhue.quantize(path),
        fewhue.quantize(rgb),
        rgb,
    ):
        assert fewhue.metrics.mse(path, same) == 0


@pytest.mark.parametrize("call", [fewhue.quantize, fewhue.design_palette, fewhue.dominant_colors])
@pytest.mark.parametrize("width", [3, 4])
def test_a_list_of_pixels_is_not_taken_for_a_grey_image(call, width):
    pixels = noise(1, 50, width)[0]
    with pytest.raises(ValueError, match="list of pixels"):
        call(pixels)
    call(pixels[:, None])


def test_a_narrow_grey_file_is_no_list_of_pixels(tmp_path):
    grey, path = noise(50, 3, 1)[..., 0], tmp_path / "a.png"
    Image.fromarray(grey).save(path)
    for frames in (path, [path, path]):
        fewhue.save_animation(frames, tmp_path / "b.png")
        assert len(fewhue.design_palette(tmp_path / "b.png")) == len(np.unique(grey))
    assert np.array_equal(fewhue.quantize(path).to_array()[..., 0], grey)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), 1 / 255])
@pytest.mark.parametrize(("count", "channels"), [(1, None), (3, None), (3, "bgr"), (4, None)])
def test_masked_pixels_are_clear(scale, count, channels, tmp_path):
    image, hidden = noise(9, 9, count) | 1, noise(9, 9, 1, seed=5)[..., 0] > 128
    masked = np.ma.array(image.astype(np.asarray(scale).dtype) * scale)
    masked[hidden, 0] = np.nan if masked.dtype.kind == "f" else 0
    masked[hidden, 0] = np.ma.masked
    masked = masked[..., 0] if count == 1 else masked
    shown = fewhue.quantize(masked, channels=channels).to_array()
    assert np.array_equal(shown[..., 3] == 0, hidden)
    assert np.array_equal(shown[~hidden][:, :count], image[~hidden])
    fewhue.save_animation([masked], tmp_path / "a.png", channels=channels)
    assert np.array_equal(fewhue.quantize(tmp_path / "a.png").to_array()[..., 3] == 0, hidden)


def test_a_masked_weight_is_0():
    weights = noise(37, 53, 1)[..., 0]
    masked = fewhue.quantize(IMAGE, 8, weights=np.ma.masked_greater(weights, 99))
    assert_same(masked, fewhue.quantize(IMAGE, 8, weights=weights * (weights <= 99)))


@pytest.mark.parametrize(
    ("image", "error", "cause"),
    [
        (IMAGE[:0], ValueError, "empty"),
        (IMAGE[:, :0], ValueError, "empty"),
        (IMAGE[0, 0], ValueError, "shape"),
        (IMAGE[None], ValueError, "shape"),
        (noise(3, 3, 5), ValueError, "shape"),
        (IMAGE.astype(np.int16), TypeError, "int16"),
        (IMAGE > 9, TypeError, "bool"),
        (IMAGE * 1.0, ValueError, r"0\.\.1"),
        (np.array([[0.5, np.nan]]), ValueError, "column 1 holds NaN"),
        (np.array([[-0.01]], np.float32), ValueError, r"0\.\.1"),
        (None, TypeError, "NoneType"),
        ("no such file.png", FileNotFoundError, "no such file"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(image, error, cause):
    with pytest.raises(error, match=cause):
        fewhue.quantize(image)


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "colors": [0, 257, 2**70, 2.0, "8", True],
        "method": ["best", None],
        "space": ["lab", 1],
        "dither": ["fs", 1],
        "dither_strength": [-0.1, 1.5, float("nan"), "1"],
        "linear_light": ["no"],
        "start": [[], [(1, 2)], noise(1, 300)[0]],
        "keep": [["#12"], [(0, 0, 256)], [(0.5, 0, 0)], (1, 2, 3), 5, noise(1, 300)[0]],
        "weights": [np.ones((2, 2)), *(np.full((37, 53), w) for w in (0, -1, np.nan, 1e300, "a"))],
        "target_psnr": [0, float("nan"), "high"],
        "bits": [0, (5, 6), (5, 6, 9), "565"],
        "channels": ["grb", "bgra"],
        "seed": [-1, 0.5],
        "threads": [0, "2"],
        "effort": ["most", 3],
    }.items(),
)
def test_a_bad_argument_is_refused_by_name(name, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=name):
            fewhue.quantize(IMAGE, **{name: value})


def test_other_refusals_name_their_cause():
    with pytest.raises(ValueError, match="not on the grid"):
        fewhue.quantize(IMAGE, keep=[(1, 2, 3)], bits=4)
    with pytest.raises(ValueError, match="no images"):
        fewhue.design_palette([])
    for palette in ([], noise(1, 257)[0]):
        with pytest.raises(ValueError, match="palette must have from 1 to 256"):
            fewhue.remap(IMAGE, palette)
