"""The searches must not turn smooth areas into horizontal lines, which no score sees."""

import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue


def soft_art(seed):
    rng = np.random.default_rng(seed)
    corners = Image.fromarray(rng.integers(0, 256, (3, 4, 3), dtype=np.uint8))
    smooth = np.asarray(corners.resize((480, 320), Image.Resampling.BICUBIC))
    return np.clip(smooth + rng.normal(0, 1.5, smooth.shape), 0, 255).round().astype(np.uint8)


def lines(error):
    """Return the error that is alike along 8 pixels of a row, and unlike the rows beside it."""
    means = np.lib.stride_tricks.sliding_window_view(error, 8, axis=1).mean(-1)
    return np.sqrt((np.diff(means, 2, axis=0) ** 2).mean())


def assert_no_streaks(original, shown):
    error = np.asarray(shown.convert("RGB"), float) - original
    # Error that goes only downward makes this 4 to 7 times.
    assert lines(error) < 1.5 * lines(error.swapaxes(0, 1))


@pytest.mark.parametrize("kind", ["png", "gif"])
@pytest.mark.parametrize("effort", ["normal", "best"])
def test_a_still_has_no_streaks(kind, effort):
    art = soft_art(0)
    data = fewhue.compress(art, format=kind, effort=effort, colors=256)
    assert_no_streaks(art, Image.open(io.BytesIO(data)))


@pytest.mark.parametrize("suffix", ["gif", "png"])
def test_frames_have_no_streaks(tmp_path, suffix):
    frames, path = [soft_art(1), soft_art(2)], tmp_path / f"art.{suffix}"
    fewhue.save_animation(frames, path)
    with Image.open(path) as animation:
        for frame, shown in zip(frames, ImageSequence.Iterator(animation), strict=True):
            assert_no_streaks(frame, shown)
