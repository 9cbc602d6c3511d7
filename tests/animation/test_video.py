import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue


@pytest.mark.parametrize(
    ("options", "chosen", "total"),
    [
        ({}, range(10), 1000),
        ({"fps": 5}, range(0, 10, 2), 1000),
        ({"clip": (0.3, 0.7)}, range(3, 7), 400),
    ],
)
def test_a_video_keeps_its_colors_and_running_time(tmp_path, options, chosen, total):
    with av.open(str(tmp_path / "in.mkv"), "w") as video:
        stream = video.add_stream("ffv1", 10, width=64, height=48, pix_fmt="yuv420p")
        for n in range(10):
            pixels = np.full((48, 64, 3), (25 * n, 90, 200), np.uint8)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        video.mux(stream.encode())
    fewhue.save_animation(tmp_path / "in.mkv", tmp_path / "out.gif", width=32, **options)
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.size == (32, 24)
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert sum(frame.info["duration"] for frame in frames) == total
    colors = [frame.getpixel((5, 5)) for frame in frames]
    np.testing.assert_allclose(colors, [(25 * n, 90, 200) for n in chosen], atol=4)


def test_a_video_that_is_cut_short_is_refused(tmp_path):
    path, random = tmp_path / "in.mkv", np.random.default_rng(0)
    with av.open(str(path), "w") as video:
        stream = video.add_stream("ffv1", 2, width=32, height=32, pix_fmt="yuv420p")
        for pixels in random.integers(0, 256, (20, 32, 32, 3), np.uint8):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        video.mux(stream.encode())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match="cut short"):
        fewhue.save_animation(path, tmp_path / "out.gif")
    assert not (tmp_path / "out.gif").exists()
