"""Choosing pixels for their bytes, and the quality and budget of an animation."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
from pictures import noise, soft_disc

FORMATS = ["gif", "png"]


@pytest.fixture
def clip(photo):
    """A pan over a photo, beside a part that is still but for noise."""
    small = photo[::3, ::3]
    frames = np.stack([small[2 * t : 2 * t + 96, :128] for t in range(6)])
    for t, frame in enumerate(frames):
        frame[:, :32] = small[:96, :32] // 2 + noise(96, 32, seed=t) // 64
    return frames


def written(frames, format="gif", **options):
    fewhue.save_animation(frames, file := io.BytesIO(), format=format, **options)
    return file.getvalue()


def shown(data, mode="RGB"):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    return np.stack([np.asarray(frame.convert(mode)) for frame in frames])


def score(frames, data):
    pairs = zip(frames, shown(data), strict=True)
    return np.mean([fewhue.metrics.ssimulacra2(a, b) for a, b in pairs])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("quality", [50, 75])
def test_a_quality_is_met_from_frames_that_come_once(clip, format, quality):
    assert -1 <= score(clip, written(iter(clip), format, quality=quality)) - quality <= 3


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("quality", [None, 80])
def test_a_budget_is_used_and_not_passed(clip, format, quality):
    assert 18_000 <= len(written(clip, format, max_bytes=20_000, quality=quality)) <= 20_000


def test_a_budget_that_is_too_small_names_a_width_that_fits(clip):
    with pytest.raises(ValueError, match=r"max_bytes .* width of") as refusal:
        written(clip, max_bytes=1500)
    width = int(re.search(r"width of (\d+)", str(refusal.value))[1])
    assert len(written(clip, max_bytes=1500, width=width)) <= 1500


@pytest.mark.parametrize("format", FORMATS)
def test_frames_that_fit_a_budget_exactly_stay_exact(format):
    frames = np.stack([noise(20, 20, seed=t) // 64 * 3 for t in range(3)])
    assert np.array_equal(shown(written(frames, format, max_bytes=10**6)), frames)


@pytest.mark.parametrize("dither", ["floyd-steinberg", None, "bayer"])
def test_more_slack_gives_a_smaller_gif(clip, dither):
    slacks = (0, 20, 160, 1000, 5000, 30_000)
    sizes = [len(written(clip, slack=slack, dither=dither)) for slack in slacks]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("format", FORMATS)
def test_a_still_pixel_stays_at_a_low_quality(clip, format):
    clip[:, ::5] = clip[0, ::5]
    frames = shown(written(clip, format, quality=40))
    assert (frames[:, ::5] == frames[0, ::5]).all()


def test_three_decoders_agree_on_chosen_strings_whatever_the_threads(photo, tmp_path):
    if not (shutil.which("ffmpeg") and shutil.which("gifsicle")):
        pytest.skip("ffmpeg or gifsicle is not installed")
    frames = [np.roll(photo[:300, :300], t, 0) for t in range(3)]
    data = written(frames, threads=2)
    assert data == written(frames, threads=1)
    (path := tmp_path / "a.gif").write_bytes(data)
    command = ["ffmpeg", "-v", "error", "-i", path, "-vsync", "0", "-f", "rawvideo"]
    assert subprocess.check_output([*command, "-pix_fmt", "rgb24", "-"]) == shown(data).tobytes()
    assert np.array_equal(shown(subprocess.check_output(["gifsicle", path])), shown(data))
    assert score(frames, data) > 70


def test_a_gif_of_256_colours_is_traded_once(clip):
    source = written(clip, palette=fewhue.design_palette(clip), slack=0, duration=70, loop=2)
    data = fewhue.compress(source, quality=70)
    assert len(data) < 0.7 * len(source)
    assert -1 <= score(shown(source), data) - 70 <= 3
    assert {"duration": 70, "loop": 2}.items() <= Image.open(io.BytesIO(data)).info.items()
    assert fewhue.compress(data, quality=70) == data


def test_a_still_gif_meets_its_goals_and_cuts_its_alpha(photo):
    small = photo[::4, ::4]
    assert -1 <= score([small], fewhue.compress(small, format="gif", quality=70)) - 70 <= 3
    assert 5400 <= len(fewhue.compress(small, format="gif", max_bytes=6000)) <= 6000
    disc = soft_disc(small)
    alpha = shown(fewhue.compress(disc, format="gif"), "RGBA")[0, ..., 3]
    assert np.array_equal(alpha > 0, disc[..., 3] >= 128)


@pytest.mark.parametrize(
    "options", [{"quality": 101}, {"max_bytes": 0}, {"quality": 70, "slack": 9}]
)
def test_a_bad_goal_is_named(clip, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        written(clip, **options)
