"""Files that never touch a disk, buffers, pickles, and errors that a server can tell apart."""

import ctypes
import io
import pickle
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import assert_same, noise

IMAGE = noise(20, 30)
FRAMES = [noise(20, 30, seed=seed) for seed in range(3)]


def encoded(format="png", frames=(IMAGE,)):
    first, *rest = map(Image.fromarray, frames)
    first.save(file := io.BytesIO(), format, save_all=bool(rest), append_images=rest)
    return file.getvalue()


@pytest.mark.parametrize("format", ["png", "gif", "bmp", "tiff", "tif", "webp", "PNG"])
def test_bytes_a_file_and_a_path_get_the_same(format, tmp_path):
    result = fewhue.quantize(IMAGE, 9)
    result.save(path := tmp_path / f"a.{format}")
    result.save(file := io.BytesIO(), format=format)
    assert result.to_bytes(format) == file.getvalue() == path.read_bytes()
    assert np.array_equal(Image.open(file).convert("RGB"), result.to_array())


@pytest.mark.parametrize("format", ["gif", "png", "apng"])
def test_an_animation_goes_to_a_file_as_to_a_path(format, tmp_path):
    fewhue.save_animation(FRAMES, path := tmp_path / f"a.{format}")
    fewhue.save_animation(encoded("png", FRAMES), file := io.BytesIO(), format=format, duration=40)
    assert file.getvalue() == path.read_bytes()
    assert Image.open(file).n_frames == len(FRAMES)


@pytest.mark.parametrize(
    "save",
    [fewhue.quantize(IMAGE).save, lambda *to, **how: fewhue.save_animation(FRAMES, *to, **how)],
)
def test_the_format_must_be_clear(save, tmp_path):
    for format in (None, "jpeg"):
        with pytest.raises(ValueError, match="format must be one of"):
            save(io.BytesIO(), format=format)
    with pytest.raises(ValueError, match="does not agree"):
        save(tmp_path / "a.gif", format="png")
    with pytest.raises(TypeError, match="a path or a binary file"):
        save(None, format="png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_the_bytes_of_a_file_are_an_image(kind):
    data = kind(encoded())
    assert_same(fewhue.quantize(data, 9), fewhue.quantize(IMAGE, 9))
    assert np.array_equal(fewhue.design_palette(data, 9), fewhue.design_palette(IMAGE, 9))
    assert fewhue.dominant_colors([data]) == fewhue.dominant_colors(IMAGE)
    assert fewhue.metrics.mse(data, IMAGE) == 0


@pytest.mark.parametrize(
    "wrap", [memoryview, lambda a: (ctypes.c_uint8 * 3 * 600 * 500).from_buffer(a)]
)
def test_any_buffer_is_read_in_place(wrap):
    image = noise(500, 600).copy()
    expected = fewhue.quantize(image, 9)
    tracemalloc.start()
    result = fewhue.quantize(wrap(image), 9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.size / 2
    assert_same(result, expected)
    assert np.array_equal(fewhue.design_palette(wrap(image), 9), fewhue.design_palette(image, 9))


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"", fewhue.DecodeError),
        (b"no image", fewhue.DecodeError),
        (encoded()[:-200], fewhue.DecodeError),
        (encoded("jpeg")[:-200], fewhue.DecodeError),
        (encoded(frames=[noise(40, 40)]), fewhue.TooLargeError),
        (encoded("gif", FRAMES), fewhue.AnimatedImageError),
    ],
    ids=range(6),
)
def test_each_kind_of_bad_file_has_its_error(data, error):
    with pytest.raises(error) as caught:
        fewhue.quantize(data, max_pixels=1000)
    assert caught.type is error
    assert isinstance(caught.value, ValueError)


def test_a_result_keeps_its_arrays_and_cannot_be_reassigned():
    result = fewhue.quantize(encoded(), 9)
    assert (result.palette_size, result.counts.dtype) == (9, np.int64)
    assert result.palette is result.palette
    result.palette[:] = 7
    assert (np.asarray(result.to_pil().convert("RGB")) == 7).all()
    with pytest.raises(AttributeError):
        result.iterations = 3


def test_a_result_that_0_1_0_pickled_still_loads():
    def instance(module, name, state):
        return f"c{module}\n{name}\n)".encode() + pickle.NEWOBJ + state + pickle.BUILD

    def body(value):
        return pickle.dumps(value, 2)[2:-1]

    result = fewhue.quantize(IMAGE, 9)
    fields = {name: getattr(result, name) for name in ("palette", "indices", "counts", "bgr")}
    tags = instance("fewhue._files.metadata", "Metadata", body({"dpi": (300.0, 300.0)}))
    state = body(fields) + body("metadata") + tags + pickle.SETITEM
    old = pickle._loads(instance("fewhue._result", "Result", state) + pickle.STOP)
    assert_same(old, result)
    assert round(Image.open(io.BytesIO(old.to_bytes())).info["dpi"][0]) == 300


def test_a_buffer_may_hold_many_images():
    stack, files = np.stack(FRAMES), [io.BytesIO(), io.BytesIO()]
    assert np.array_equal(fewhue.design_palette(stack.data), fewhue.design_palette(stack))
    for frames, file in zip((stack.data, stack), files, strict=True):
        fewhue.save_animation(frames, file, format="gif")
    assert files[0].getvalue() == files[1].getvalue()
