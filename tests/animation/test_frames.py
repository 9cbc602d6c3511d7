"""Frames that are not video: more passes, `width` and `fps`."""

import io
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
from fewhue._api import frames as module
from fewhue._cli import main

NOISE = np.random.default_rng(0).integers(0, 256, (4, 12, 16, 3), np.uint8)


def saved(frames, format="gif", **options):
    fewhue.save_animation(frames, file := io.BytesIO(), format=format, **options)
    return file.getvalue()


def played(data):
    with Image.open(io.BytesIO(data)) as image:
        shown = ImageSequence.Iterator(image)
        return [(np.asarray(f.convert("RGBA")), f.info["duration"]) for f in shown]


def levels(data):
    return [(pixels[0, 0, 0], ms) for pixels, ms in played(data)]


def in_one_buffer(count):
    buffer = np.zeros((4, 4), np.uint8)
    for level in range(count):
        buffer[:] = level
        yield buffer


@pytest.mark.parametrize("kind", [list, np.array, iter])
def test_every_pass_gives_the_same_frames_and_only_an_iterator_is_spooled(kind, monkeypatch):
    spools = []
    monkeypatch.setattr(module, "TemporaryFile", lambda: spools.append(io.BytesIO()) or spools[0])
    with ExitStack() as stack:
        frames = module.Frames(stack, kind(NOISE), module.Reader(), duration=[20, 30, 40, 50])
        frames.repeat()
        next(iter(frames))
        for _ in range(2):
            seen = [(np.array(frame.samples), ms) for frame, ms in frames]
            np.testing.assert_array_equal([pixels for pixels, _ in seen], NOISE)
            assert [ms for _, ms in seen] == [20, 30, 40, 50]
    assert len(spools) == (kind is iter)


def test_fps_drops_frames_that_have_times_and_times_those_that_have_none():
    gif = saved(in_one_buffer(6), duration=[50, 50, 50, 300, 30, 50])
    assert levels(saved(gif, fps=10)) == [(0, 100), (2, 100), (3, 300), (5, 30)]
    assert levels(saved(in_one_buffer(3), fps=5)) == [(0, 200), (1, 200), (2, 200)]


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_width_scales_arrays_and_images_as_pillow_does(mode):
    images = [Image.fromarray(pixels).convert(mode) for pixels in NOISE]
    expected = [np.asarray(image.resize((8, 6)).convert("RGBA")) for image in images]
    arrays = [np.asarray(image) for image in images]
    for frames in (images, arrays, [array / 255 for array in arrays]):
        np.testing.assert_array_equal([p for p, _ in played(saved(frames, width=8))], expected)


def test_width_keeps_the_order_of_channels_and_the_pixel_limit():
    assert saved(NOISE[..., ::-1], width=8, channels="bgr") == saved(NOISE, width=8)
    with pytest.raises(fewhue.TooLargeError, match="60000x45000"):
        saved(NOISE, width=60000)


def test_the_width_and_a_methods_first_width_go_together():
    options = {"method": "pei-lo-som", "colors": 16, "width": 8}
    narrow, wide = (saved(NOISE, first_width=w, **options) for w in (0.01, 1))
    assert narrow != wide
    assert played(wide)[0][0].shape == (6, 8, 4)
    assert played(saved(NOISE, width=1))[0][0].shape == (1, 1, 4)
    with pytest.raises(TypeError, match="width must be an integer"):
        saved(NOISE, method="pei-lo-som", width=0.1)


def test_the_commands_fps_keeps_the_speed_of_a_gif(tmp_path):
    (tmp_path / "in.gif").write_bytes(saved(in_one_buffer(6), duration=50))
    main(["animate", str(tmp_path / "in.gif"), "--fps", "10", "-o", str(tmp_path / "out.gif")])
    assert levels((tmp_path / "out.gif").read_bytes()) == [(0, 100), (2, 100), (4, 100)]


@pytest.mark.parametrize("call", [saved, fewhue.compress, fewhue.design_palette])
def test_the_frames_of_a_file_are_never_read_with_blue_first(call):
    with pytest.raises(ValueError, match="a file has its own order"):
        call(saved(NOISE), channels="bgra")
