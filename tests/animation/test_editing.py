"""Trimming, cropping, scaling and speeding up frames, from every kind of source."""

import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageSequence

import fewhue
from fewhue._cli import main

INKS = np.random.default_rng(0).integers(0, 256, (8, 3), np.uint8)
ART = INKS[np.random.default_rng(1).integers(0, 8, (10, 12, 16))]  # ten frames of 40 ms


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(name, save_all=True, append_images=rest, duration=40, lossless=True, **options)
    return name


def write_video(name, frames, degrees=0):
    av = pytest.importorskip("av")
    with av.open(name, "w") as video:
        stream = video.add_stream("ffv1", 25, width=16, height=12, pix_fmt="bgr0")
        stream.set_display_rotation(degrees)
        for frame in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        video.mux(stream.encode())
    return name


@pytest.fixture(params=["array", "folder", "in.gif", "in.png", "in.webp", "in.mkv"])
def source(request):
    if request.param == "folder":
        Path("folder").mkdir()
        for n, frame in enumerate(ART):
            Image.fromarray(frame).save(f"folder/{n + 5}.png")
        return "folder"
    if request.param == "array":
        return ART
    return (write_video if request.param == "in.mkv" else write)(request.param, ART)


def played(name):
    with Image.open(name) as image:
        both = [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(image)
        ]
    return np.array([pixels for pixels, _ in both]), [ms for _, ms in both]


def edited(frames, **options):
    fewhue.save_animation(frames, "out.gif", **options)
    return played("out.gif")


def test_a_clip_is_cut_by_the_clock_of_the_source_and_then_sped_up(source):
    pixels, times = edited(source, clip=(0.1, 0.26), speed=0.5)
    np.testing.assert_array_equal(pixels, ART[2:7])
    assert times == [40, 80, 80, 80, 40]
    with pytest.raises(ValueError, match="5 seconds"):
        edited(source, clip=(5, None))


def test_fps_is_the_rate_after_the_change_of_speed(source):
    pixels, times = edited(source, speed=2, fps=25)
    np.testing.assert_array_equal(pixels, ART[::2])
    assert times == [40] * 5


@pytest.mark.parametrize(
    ("size", "down", "across"),
    [
        ({}, 1, 1),
        ({"width": 30}, 3, 3),
        ({"height": 12}, 2, 2),
        ({"width": 10, "height": 24}, 4, 1),
    ],
)
def test_pixel_art_is_cropped_and_then_enlarged_as_blocks(source, size, down, across):
    pixels, _ = edited(source, crop=(3, 5, 10, 6), **size)
    np.testing.assert_array_equal(pixels, ART[:, 5:11, 3:13].repeat(down, 1).repeat(across, 2))


def test_whole_frames_of_pixel_art_are_enlarged_as_blocks(source):
    np.testing.assert_array_equal(edited(source, height=60)[0], ART.repeat(5, 1).repeat(5, 2))
    assert edited(source, height=9)[0].shape == (10, 9, 12, 3)


def test_a_turned_video_is_cropped_and_scaled_as_it_is_shown():
    write_video("in.mkv", ART, degrees=90)
    upright = np.rot90(ART, axes=(1, 2))
    np.testing.assert_array_equal(edited("in.mkv", crop=(1, 2, 8, 14))[0], upright[:, 2:, 1:9])
    assert edited("in.mkv", height=8)[0].shape == (10, 8, 6, 3)
    assert edited("in.mkv", width=9, height=5)[0].shape == (10, 5, 9, 3)


def test_a_photo_is_enlarged_smoothly_and_so_is_what_follows_it(photo):
    frames = [photo[100:148:2, 200:264:2], ART[0].repeat(2, 0).repeat(2, 1)]
    for ours, frame in zip(edited(frames, width=128, slack=0)[0], frames, strict=True):
        smooth, blocks = Image.fromarray(frame).resize((128, 96)), frame.repeat(4, 0).repeat(4, 1)
        assert fewhue.metrics.mse(ours, smooth) < fewhue.metrics.mse(ours, blocks)


def test_durations_are_the_clock_of_still_images_and_a_clip_ends_an_endless_source():
    pixels, times = edited(itertools.cycle(ART), duration=500, clip=(1, 2.2))
    np.testing.assert_array_equal(pixels, ART[2:5])
    assert times == [500, 500, 200]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"crop": (8, 0, 9, 5)}, ValueError, "9x5\\+8\\+0 reaches outside .* 16x12"),
        ({"crop": (-1, 0, 9, 5)}, ValueError, "crop's x"),
        ({"crop": (0, 0, 9, 0)}, ValueError, "crop's height"),
        ({"crop": (9, 5)}, TypeError, "x, y, width, height"),
        ({"height": 0}, ValueError, "height"),
        ({"speed": 0}, ValueError, "speed"),
        ({"speed": float("nan")}, ValueError, "speed"),
        ({"clip": (2, 1)}, ValueError, "before its end"),
    ],
)
def test_a_bad_edit_is_named_and_leaves_no_file(options, error, words):
    with pytest.raises(error, match=words):
        edited(ART, **options)
    assert not list(Path().iterdir())


def test_the_command_takes_every_edit():
    edits = "--from .08 --to .2 --crop 10x6+3+5 --height 12 --speed 2 -q"
    assert main(f"animate {write('in.gif', ART)} -o out.gif {edits}".split()) == 0
    pixels, times = played("out.gif")
    np.testing.assert_array_equal(pixels, ART[2:5, 5:11, 3:13].repeat(2, 1).repeat(2, 2))
    assert times == [20] * 3
    with pytest.raises(SystemExit):
        main(["animate", "in.gif", "-o", "other.gif", "--crop", "3,5,10,6"])


def typing(font):
    page = Image.new("RGB", (320, 160), (23, 23, 33))
    for line in range(7):
        ink = (240, 120, 140) if line % 2 else (150, 220, 150)
        ImageDraw.Draw(page).text((8, 22 * line), f"compiled unit {line * 7919} in ms", ink, font)
        yield np.array(page)


@pytest.mark.parametrize(("font", "may_grow"), [("smooth", False), ("bitmap", True)])
def test_a_narrowed_recording_grows_only_if_it_would_otherwise_look_wrong(font, may_grow):
    font = ImageFont.load_default(20) if font == "smooth" else ImageFont.load_default_imagefont()
    fewhue.save_animation(typing(font), "in.gif", colors=16, dither=None)
    frames, before = played("in.gif")[0], Path("in.gif").stat().st_size
    fewhue.save_animation(frames, plain := io.BytesIO(), format="gif", width=240)
    assert plain.tell() > before
    last = edited("in.gif", width=240)[0][-1]
    assert (Path("out.gif").stat().st_size > before) == may_grow
    assert fewhue.metrics.ssimulacra2(Image.fromarray(frames[-1]).resize((240, 120)), last) > 80
