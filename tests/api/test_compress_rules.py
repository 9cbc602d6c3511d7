"""When `compress` may lose, which kind of file it writes, and what it reports."""

import io
import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageSequence, PngImagePlugin

import fewhue
import plain_png
from fewhue.metrics import ssimulacra2
from pictures import distinct, noise, soft_disc


@pytest.fixture
def small(photo):
    return photo[32:192, 128:288].copy()


def opened(data):
    return Image.open(io.BytesIO(data))


def shown(data, mode="RGB"):
    return np.stack([np.asarray(f.convert(mode)) for f in ImageSequence.Iterator(opened(data))])


def animation(frames, format, **options):
    first, *rest = map(Image.fromarray, frames)
    options = {"duration": 50, **options}
    first.save(file := io.BytesIO(), format, save_all=True, append_images=rest, **options)
    return file.getvalue()


def pan(picture, count=4):
    return np.stack([picture[3 * t :][:96, :96] for t in range(count)])


@pytest.mark.parametrize("request_", [{"quality": 70}, {"max_bytes": 7000}, {"colors": 256}])
def test_what_fits_stays_unless_loss_is_asked_for(small, request_):
    for picture in (fewhue.quantize(small, dither=True).to_array(), small[..., [1, 1, 1]]):
        kept, lossy = fewhue.compress(picture), fewhue.compress(picture, **request_)
        assert (kept.lossless, kept.score) == (True, 100)
        assert np.array_equal(shown(kept)[0], picture)
        assert not lossy.lossless
        assert len(lossy) < len(kept)


def test_loss_that_saves_next_to_nothing_is_not_taken():
    y, x = np.indices((18, 18))
    icon = np.uint8(np.dstack([9 * x, 11 * y, 5 * (x + y)]) + noise(18, 18) // 250)
    assert len(distinct(icon)) > 256
    assert fewhue.compress(icon).lossless


@pytest.mark.parametrize("request_", [{}, {"quality": 60}, {"quality": 92}, {"max_bytes": 5000}])
def test_the_score_is_that_of_the_file(small, request_):
    for picture in (small, soft_disc(small)):
        data = fewhue.compress(picture, **request_)
        after = plain_png.decode(data)[..., : picture.shape[2]]
        assert data.score == pytest.approx(ssimulacra2(picture, after))
        copy = pickle.loads(pickle.dumps(data))
        assert (copy, copy.score, copy.lossless) == (data, data.score, False)


@pytest.mark.parametrize("quality", [88, 91, 94])
def test_a_quality_past_the_palette_is_met_in_true_colour(small, quality):
    small[:40, :70] = (31, 120, 180)
    for picture in (small, soft_disc(small)):
        data = fewhue.compress(picture, quality=quality)
        after = plain_png.decode(data)[..., : picture.shape[2]]
        assert opened(data).mode == "RGBA"[: picture.shape[2]] or quality < 91
        assert quality <= ssimulacra2(picture, after) <= quality + 3
        assert len(data) < 0.8 * len(fewhue.compress(picture, lossless=True))
        assert fewhue.compress(data, quality=quality) == fewhue.compress(data) == data
        assert fewhue.compress(after, quality=quality).lossless
    assert np.array_equal(
        shown(fewhue.compress(small, quality=quality))[0, :40, :70], small[:40, :70]
    )
    for end in (0, 255):
        assert (after[picture[..., 3] == end, 3] == end).all()


def test_true_colour_does_not_depend_on_threads(photo):
    tall = np.tile(photo, (5, 2, 1))  # enough for two bands
    assert fewhue.compress(tall, quality=90, threads=1) == fewhue.compress(
        tall, quality=90, threads=3
    )


def test_a_range_or_colors_keeps_the_palette_where_a_single_quality_does_not(small):
    assert opened(fewhue.compress(small, quality=(70, 92))).mode == "P"
    with pytest.warns(fewhue.TargetNotReachedWarning):
        assert opened(fewhue.compress(small, quality=92, colors=256)).mode == "P"
    assert fewhue.compress(small, quality=(91, 92)).score >= 92
    assert fewhue.compress(small, quality=100).lossless
    with pytest.raises(ValueError, match="least quality"):
        fewhue.compress(small, quality=(80, 70))


def test_a_large_budget_goes_past_the_palette(small):
    budget = len(fewhue.compress(small, lossless=True)) * 6 // 10
    data = fewhue.compress(small, max_bytes=budget)
    assert 0.9 * budget <= len(data) <= budget
    assert data.score > fewhue.compress(small, max_bytes=budget, colors=256).score + 2


def test_a_gif_that_cannot_reach_a_quality_says_so(small):
    with pytest.warns(fewhue.TargetNotReachedWarning, match="not 95"):
        assert fewhue.compress(small, quality=95, format="gif").score < 94
    with pytest.warns(fewhue.TargetNotReachedWarning, match="not 95"):
        fewhue.save_animation(pan(small), io.BytesIO(), format="gif", quality=95)
    with pytest.raises(ValueError, match="lossless cannot keep"):
        fewhue.compress(small, lossless=True, format="gif")


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [({"quality": 74}, {"quality": 71}), ({"quality": 55}, {"quality": 35}), ({}, {"colors": 16})],
)
def test_a_stricter_second_request_shrinks_the_file(small, format, moving, first, second):
    once = fewhue.compress(
        animation(pan(small), "png") if moving else small, format=format, **first
    )
    twice = fewhue.compress(once, **second)
    assert len(twice) < len(once)
    assert fewhue.compress(once, **first) == once
    assert fewhue.compress(twice, **second) == twice


@pytest.mark.parametrize("alpha", [False, True])
def test_an_apng_reaches_any_quality(small, alpha):
    frames = pan(soft_disc(small) if alpha else small)
    frames[:, :20] = frames[0, :20]
    file, mode = animation(frames, "png", compress_level=1), "RGBA" if alpha else "RGB"
    data, exact = fewhue.compress(file, quality=92), fewhue.compress(file, lossless=True)
    after = shown(data, mode)
    assert data.score == pytest.approx(np.mean(list(map(ssimulacra2, frames, after))))
    assert 92 <= data.score <= 95
    assert (after[:, :20] == after[0, :20]).all()
    assert np.array_equal(shown(exact, mode), frames)
    assert exact.lossless
    assert len(data) < len(exact) < len(file)


@pytest.mark.parametrize("format", ["png", "gif"])
def test_identical_frames_merge(small, format):
    frames = pan(small // 64 * 64, 3).repeat([3, 1, 2], 0)
    fewhue.save_animation(frames, file := io.BytesIO(), format=format, duration=50)
    assert opened(file.getvalue()).n_frames == 6
    data = fewhue.compress(file.getvalue())
    assert [f.info["duration"] for f in ImageSequence.Iterator(opened(data))] == [150, 50, 100]
    assert np.array_equal(shown(data), frames[[0, 3, 4]])


def test_no_frame_falls_far_below_the_rest(small):
    tones = [small // 4, small, small // 4 + 100, 255 - small]
    file = animation([picture[:96, :96] for picture in tones], "gif")
    for quality, least in ((None, 77), (70, 63)):
        after = shown(fewhue.compress(file, quality=quality))
        assert min(map(ssimulacra2, shown(file), after)) >= least


def test_moving_text_keeps_its_colours():
    inks = [(205, 214, 244), (166, 227, 161), (249, 226, 175)]
    page = Image.new("RGB", (240, 200), (30, 30, 46))
    for line in range(11):
        words = f"w{line * 31} build --target {line * 17} abcdefg"
        ImageDraw.Draw(page).text((4, 17 * line), words, inks[line % 3], ImageFont.load_default(14))
    frames = np.stack([np.asarray(page)[17 * t :][:120] for t in range(4)])
    fewhue.save_animation(frames, file := io.BytesIO(), format="gif", quality=60)
    for before, after in zip(frames.astype(int), shown(file.getvalue()), strict=True):
        for ink in inks:
            solid = np.abs(before - ink).max(-1) <= 25
            assert np.abs((after - before)[solid].mean(0)).max() <= 12


def test_no_dither_makes_no_larger_gif(small):
    def size(**options):
        fewhue.save_animation(pan(small), file := io.BytesIO(), format="gif", **options)
        return len(file.getvalue())

    assert size(dither=None) <= size() < size(slack=0)


def test_an_apng_keeps_its_wide_gamut(small):
    info = PngImagePlugin.PngInfo()
    info.add(b"cICP", bytes([12, 13, 0, 1]))
    data = fewhue.compress(animation(pan(small), "png", pnginfo=info))
    assert b"cICP\x0c\x0d\0\1" in data
    assert np.abs(shown(data).mean((0, 1, 2)) - pan(small).mean((0, 1, 2))).max() < 1


def test_a_palette_that_cannot_reach_a_quality_says_so(small):
    with pytest.warns(fewhue.TargetNotReachedWarning, match="not 95; leave out colors"):
        fewhue.compress(small, quality=95, colors=64)
    with pytest.warns(fewhue.TargetNotReachedWarning, match="not 94; use PNG"):
        fewhue.compress(small, quality=(94, 95), format="gif")


def test_the_score_follows_a_small_part_that_moves(photo):
    frames = np.full((10, 200, 260, 3), 255, np.uint8)
    for i, frame in enumerate(frames):
        frame[30:54, 30:54] = photo[i * 15 : i * 15 + 24, 100 + i * 20 : 124 + i * 20]
    data = fewhue.compress(animation(frames, "PNG"), quality=70, format="gif")
    scores = [ssimulacra2(a, b) for a, b in zip(frames, shown(data), strict=True)]
    assert data.score == pytest.approx(np.mean(scores), abs=0.5)
    assert data.score >= 70


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_background_that_never_shows_changes_nothing(small, format):
    first = fewhue.compress(animation(pan(small), format), background="white")
    assert fewhue.compress(first, background="white") == first


def test_a_background_that_shows_is_not_left_out(small):
    frames = [soft_disc(frame) for frame in pan(small)]
    first = fewhue.compress(animation(frames, "PNG"), quality=30)
    assert shown(fewhue.compress(first, background="white"), "RGBA")[..., 3].min() == 255


def test_a_lossless_animation_is_refused_for_the_real_cause(small):
    tagged = animation(pan(small), "PNG", icc_profile=plain_png.linear_profile())
    with pytest.raises(ValueError, match="converted to sRGB"):
        fewhue.compress(tagged, lossless=True, keep=["red"])
    with pytest.raises(ValueError, match="in a palette"):
        fewhue.compress(animation(pan(small), "PNG"), lossless=True, colors=16)
    for format in ("PNG", "GIF"):
        with pytest.raises(ValueError, match="smallest lossless file"):
            fewhue.compress(animation(pan(small), format), lossless=True, max_bytes=2000)


def test_lossless_keeps_the_picture_for_viewers_that_cannot_play(small):
    given = animation(pan(small), "PNG", default_image=True)
    assert np.array_equal(shown(fewhue.compress(given, lossless=True)), shown(given))
    with pytest.warns(fewhue.TargetNotReachedWarning):
        data = fewhue.compress(given, quality=100, colors=16)
    assert Image.open(io.BytesIO(data)).mode == "P"
