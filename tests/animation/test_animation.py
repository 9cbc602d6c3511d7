"""Every file is decoded by Pillow and, where it is installed, by ffmpeg."""

import io
import itertools
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
from pictures import distinct, gradient, noise, soft_disc, squared_error, with_alpha

DITHERS = [None, "floyd-steinberg", "blue-noise"]
RED = (255, 0, 0)


def with_pillow(path):
    with Image.open(path) as image:
        return np.stack([np.asarray(f.convert("RGBA")) for f in ImageSequence.Iterator(image)])


def with_ffmpeg(path):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    command = ["ffmpeg", "-v", "error", "-i", path, "-vsync", "0", "-f", "rawvideo"]
    raw = subprocess.run([*command, "-pix_fmt", "rgba", "-"], capture_output=True, check=True)
    with Image.open(path) as image:
        return np.frombuffer(raw.stdout, np.uint8).reshape(-1, image.height, image.width, 4)


def timing(path):
    with Image.open(path) as image:
        loop = image.info.get("loop")
        return [frame.info["duration"] for frame in ImageSequence.Iterator(image)], loop


@pytest.fixture(params=[with_pillow, with_ffmpeg])
def decode(request):
    def visible(path):
        frames = request.param(path)
        return np.where(frames[..., 3:] == 0, 0, frames)

    return visible


@pytest.fixture(params=["gif", "png"])
def path(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def moving_square(background, count=12):
    frames = np.stack([background] * count)
    for t, frame in enumerate(frames):
        frame[20:28, 4 * t : 4 * t + 8] = (*RED, 255)[: frame.shape[2]]
    return frames


@pytest.mark.parametrize("dither", DITHERS)
def test_no_pixel_off_the_path_of_a_square_changes(photo, path, decode, dither):
    frames = moving_square(photo[::4, ::4])
    fewhue.save_animation(frames, path, dither=dither)
    shown = decode(path)
    assert len(shown) == len(frames)
    still = (frames == frames[0]).all((0, 3))
    assert (shown[:, still] == shown[0, still]).all()
    assert squared_error(shown[..., :3], frames).mean() < 120


@pytest.mark.parametrize("dither", DITHERS)
def test_still_pixels_survive_the_wipe_that_transparency_needs(photo, path, decode, dither):
    background = with_alpha(photo[::4, ::4], 255)
    background[20:28] = 0
    frames = moving_square(background)
    fewhue.save_animation(frames, path, dither=dither)
    shown = decode(path)
    assert np.array_equal(shown[..., 3], frames[..., 3])
    assert (shown[:, 28:] == shown[0, 28:]).all()


def test_a_square_on_a_clear_background_leaves_no_trail(path, decode):
    frames = moving_square(np.zeros((64, 64, 4), np.uint8))
    fewhue.save_animation(frames, path)
    assert np.array_equal(decode(path), frames)


@pytest.mark.parametrize("colors", [2, 5, 60, 254])
def test_frames_with_few_colours_are_exact(path, decode, colors):
    rng = np.random.default_rng(colors)
    palette = with_alpha(noise(1, colors) // 8, 255)[0]
    palette[0] = 0
    frames = [palette[rng.integers(1, colors, (90, 130))]]  # opaque first, clear later
    for _ in range(10):
        frame = frames[-1].copy()
        y, x = rng.integers(0, 90, 2)
        part = frame[y : y + 40, x : x + 70]
        part[:] = palette[rng.integers(0, colors, part.shape[:2])]
        frames += [frame] * int(rng.integers(1, 3))
    fewhue.save_animation(iter(frames), path)
    assert np.array_equal(decode(path), frames)


def test_long_runs_and_full_code_tables_decode(tmp_path, decode):
    frames = np.stack([noise(400, 500, 1)[..., 0] // 2] * 3)
    frames[1, ::97, ::89] = 200
    frames[2, :, ::7] = 201
    fewhue.save_animation(frames, tmp_path / "a.gif")
    assert np.array_equal(decode(tmp_path / "a.gif")[..., 0], frames)


def test_a_colour_that_first_appears_in_the_last_frame_is_shown(path, decode):
    frames = np.stack([gradient(128)] * 8)
    frames[-1, 5:9, 5:9] = (250, 240, 10)
    fewhue.save_animation(frames, path, colors=32)
    assert np.abs(decode(path)[-1, 6, 6, :3].astype(int) - (250, 240, 10)).max() <= 4


@pytest.mark.parametrize("method", ["auto", "importance-som", "wu"])
def test_the_palette_follows_a_scene_cut(photo, tmp_path, method):
    after = photo[::4, ::4]
    fewhue.save_animation(
        [gradient(128), after], tmp_path / "a.gif", dither=None, slack=0, method=method
    )
    alone = fewhue.metrics.mse(after, fewhue.quantize(after, method=method))
    assert fewhue.metrics.mse(after, with_pillow(tmp_path / "a.gif")[1]) < 1.2 * alone


@pytest.mark.parametrize("dither", DITHERS)
def test_a_slow_fade_builds_no_ghost(photo, tmp_path, dither):
    frames = [(photo[::4, ::4] * (1 - t / 120)).astype(np.uint8) for t in range(100)]
    fewhue.save_animation(frames, tmp_path / "a.gif", dither=dither, space="rgb", slack=30)
    errors = squared_error(with_pillow(tmp_path / "a.gif")[..., :3], frames).mean((1, 2))
    assert errors[-1] < 30
    assert errors.max() < errors[0] + 30


def test_slack_trades_error_against_size(photo, path):
    frames = [photo[::4, ::4] // 2 + noise(128, 128, seed=t) // 32 for t in range(6)]
    sizes, errors = [], []
    for slack in (0, 40, 400):
        fewhue.save_animation(frames, path, slack=slack, space="rgb", dither=None)
        sizes.append(path.stat().st_size)
        errors.append(squared_error(with_pillow(path)[..., :3], frames).mean())
    assert sizes[0] > sizes[1] > sizes[2]
    assert errors[0] < errors[1] < errors[2]


def test_only_the_changed_rectangle_is_stored(photo, path):
    fewhue.save_animation(moving_square(photo[::4, ::4], 2), path)
    with Image.open(path) as image:
        image.seek(1)
        assert tuple(image.tile[0][1]) == (0, 20, 12, 28)


@pytest.mark.parametrize("size", [3, 256])
def test_a_given_palette_is_all_that_is_shown(photo, path, decode, size):
    palette = noise(1, size)[0]
    fewhue.save_animation(
        moving_square(photo[::8, ::8]), path, palette=palette, dither=None, slack=0
    )
    shown = decode(path)[..., :3]
    assert np.array_equal(
        shown[-1], fewhue.remap(moving_square(photo[::8, ::8])[-1], palette).to_array()
    )
    assert len(distinct(shown)) <= size


def test_apng_keeps_soft_alpha(photo, tmp_path, decode):
    frames = [np.roll(soft_disc(photo[::8, ::8]), 3 * t, 1) for t in range(4)]
    fewhue.save_animation(frames, tmp_path / "a.png")
    shown = decode(tmp_path / "a.png")
    for end in (0, 255):
        assert (shown[..., 3][np.array(frames)[..., 3] == end] == end).all()
    assert fewhue.metrics.psnr(frames[-1], shown[-1]) > 28


@pytest.mark.parametrize("fps", [30, 24, 7])
def test_durations_do_not_drift(path, fps):
    frames = (noise(4, 4, seed=t) for t in range(3 * fps))
    fewhue.save_animation(frames, path, duration=1000 / fps)
    durations, _ = timing(path)
    assert len(durations) == 3 * fps
    assert np.abs(np.cumsum(durations) - np.arange(1, 3 * fps + 1) * 1000 / fps).max() <= 5.01


def test_a_gif_too_fast_for_players_keeps_its_length_and_last_frame(tmp_path):
    frames = [noise(4, 4, seed=t) for t in range(120)]
    fewhue.save_animation(frames, tmp_path / "a.gif", duration=1000 / 60)
    durations, _ = timing(tmp_path / "a.gif")
    assert min(durations) == 20
    assert abs(sum(durations) - 2000) <= 10
    assert np.array_equal(with_pillow(tmp_path / "a.gif")[-1, ..., :3], frames[-1])


@pytest.mark.parametrize("loop", [None, 0, 3])
def test_timing_survives_conversion_both_ways(tmp_path, loop):
    first, second, third = (tmp_path / name for name in ("a.gif", "b.png", "c.gif"))
    frames = [noise(6, 6, seed=t) for t in range(3)]
    fewhue.save_animation(frames, first, duration=np.array([20, 250, 70]), loop=loop)
    fewhue.save_animation(first, second)
    fewhue.save_animation(second, third)
    assert timing(first) == timing(third) == ([20, 250, 70], loop)
    assert timing(second) == ([20, 250, 70], {None: 1, 0: 0, 3: 4}[loop])
    assert np.array_equal(with_pillow(third)[..., :3], frames)


def test_a_folder_is_read_in_natural_order(tmp_path):
    (tmp_path / "in").mkdir()
    for t in (1, 2, 10):
        Image.new("L", (3, 3), t).save(tmp_path / "in" / f"frame{t}.png")
    fewhue.save_animation(tmp_path / "in", tmp_path / "a.gif")
    assert with_pillow(tmp_path / "a.gif")[:, 0, 0, 0].tolist() == [1, 2, 10]


def test_a_generator_may_reuse_its_buffer_and_be_bgr(path):
    def frames():
        buffer = np.zeros((5, 5, 3), np.uint8)
        for t in range(3):
            buffer[..., 0] = 100 * t
            yield buffer

    fewhue.save_animation(frames(), path, channels="bgr")
    assert with_pillow(path)[:, 0, 0, :3].tolist() == [[0, 0, 0], [0, 0, 100], [0, 0, 200]]


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        ([], {}, "no frames"),
        ([noise(4, 4), noise(4, 5)], {}, "frame 2 is 5x4"),
        (noise(8, 8), {}, "one image"),
        ([noise(4, 4)] * 2, {"duration": [40]}, "duration"),
        ([noise(4, 4)] * 2, {"duration": [40] * 3}, "duration"),
        ([noise(4, 4)], {"duration": -1}, "duration"),
        ([noise(4, 4)], {"duration": float("nan")}, "duration"),
        ([noise(4, 4)] * 9, {"duration": 0.1}, "milliseconds"),
        ([noise(4, 4)] * 9, {"duration": 2}, "milliseconds"),
        ([noise(4, 4)] * 3, {"duration": [0.5, 0.5, 5]}, "milliseconds"),
        ([noise(4, 4)], {"palette": [RED], "method": "nonsense"}, "method"),
        ([noise(4, 4)], {"palette": [RED], "colours": 4}, "unknown keyword 'colours'"),
        ([noise(4, 4)], {"palette": [RED], "method": "wu", "effort": "best"}, "effort"),
        ([noise(4, 4)], {"loop": -1}, "loop"),
        ([noise(4, 4)], {"slack": -1}, "slack"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_file(path, frames, options, cause):
    with pytest.raises(ValueError, match=cause):
        fewhue.save_animation(frames, path, **options)
    assert not list(path.parent.iterdir())


def test_a_gif_is_written_while_its_frames_arrive():
    file, sizes = io.BytesIO(), []

    def frames():
        for t in range(6):
            sizes.append(file.tell())
            yield noise(20, 20, seed=t)

    fewhue.save_animation(frames(), file, format="gif")
    assert all(earlier < later for earlier, later in itertools.pairwise(sizes[1:]))


@pytest.mark.parametrize("dither", DITHERS)
@pytest.mark.parametrize("colors", [16, 256])
@pytest.mark.parametrize(
    "flats", [[(255, 255, 255)], [(0, 0, 0)], [(90, 141, 200), (93, 141, 198)]]
)
def test_a_flat_background_is_back_exactly_after_a_glow_has_passed(path, dither, colors, flats):
    y, x = np.mgrid[:60, :160]
    background = np.array(flats)[y * len(flats) // 60]
    frames = []
    for t in range(12):
        d = np.hypot(x - 20 - 11 * t, y - 30)[..., None]
        glow = 0.6 * np.exp(-((d / 12) ** 2)) * (d < 29)
        frame = np.round(background + glow * ((255, 160, 40) - background))
        frames.append(np.where(d < 10, noise(60, 160, seed=t), frame).astype(np.uint8))
    fewhue.save_animation(frames, path, dither=dither, colors=colors)
    bare = (np.array(frames) == background).all(-1)
    assert np.array_equal(with_pillow(path)[..., :3][bare], np.array(frames)[bare])


@pytest.mark.parametrize("grey", [False, True])
def test_frames_of_256_colours_are_exact(path, decode, grey):
    palette = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, 1)
    palette[:, 1:] = palette[:, 1:] if grey else noise(1, 256)[0, :, 1:]
    indices = np.stack([(np.arange(40 * 48).reshape(40, 48) + 9 * t) % 256 for t in range(5)])
    indices[2] = indices[3] = indices[1]
    indices[2, 3:20, 5:9] = 7
    indices[3, 3:19, 5:21] = np.arange(256).reshape(16, 16)
    fewhue.save_animation(palette[indices], path)
    assert np.array_equal(decode(path)[..., :3], palette[indices])


def test_a_gif_whose_frames_pile_up_more_than_256_colours_is_exact(tmp_path, decode):
    frames = np.zeros((4, 16, 64, 3), np.uint8)
    for t in range(1, 4):
        frames[t:, :, 16 * t : 16 * t + 16] = noise(16, 16, seed=t) // 8
    fewhue.save_animation(frames, tmp_path / "a.gif")
    assert np.array_equal(decode(tmp_path / "a.gif")[..., :3], frames)


def test_pixels_can_turn_clear_after_a_frame_of_256_colours(tmp_path, decode):
    frames = np.full((3, 20, 40, 4), 255, np.uint8)
    frames[1:, :16, :16, :3] = noise(16, 16)
    frames[2, 18, 30] = 0
    fewhue.save_animation(frames, tmp_path / "a.gif")
    shown = decode(tmp_path / "a.gif")
    assert np.array_equal(shown[..., 3], frames[..., 3])
    assert (shown[1] != frames[1]).any(-1).sum() == 1  # the colour that gave up its index


@pytest.mark.parametrize(
    "duration", [[5, 2.5] * 60, 5, 1000 / 120, 10, 10.5, [10, 10, 500, 1] * 30]
)
def test_fast_frames_play_at_their_speed_in_a_browser(path, duration):
    frames = [np.full((4, 4, 3), t, np.uint8) for t in range(120)]
    fewhue.save_animation(frames, path, duration=duration)
    played = np.array([100 if ms < 11 else ms for ms in timing(path)[0]])
    ends = np.cumsum(np.broadcast_to(duration, 120))
    shown = with_pillow(path)[:, 0, 0, 0]
    assert (shown[0], shown[-1]) == (0, 119)
    assert np.abs(np.cumsum(played) - ends[shown]).max() <= 25


def test_a_short_last_frame_survives_its_generator(path):
    def frames():
        buffer = np.zeros((5, 5), np.uint8)
        for _ in range(2):
            yield buffer
            buffer += 100

    fewhue.save_animation(frames(), path, duration=5)
    assert with_pillow(path)[:, 0, 0, 0].tolist() == [0, 100]


def test_a_duration_of_0_is_the_100_ms_that_browsers_make_of_it(path):
    fewhue.save_animation([noise(4, 4, seed=t) for t in range(3)], path, duration=0)
    assert timing(path)[0] == [100] * 3


def test_a_gif_cuts_the_alpha_of_a_given_palette(photo, tmp_path):
    disc = soft_disc(photo[::8, ::8])
    fewhue.save_animation([disc], tmp_path / "a.gif", palette=fewhue.design_palette(disc))
    assert np.array_equal(with_pillow(tmp_path / "a.gif")[0, ..., 3] > 0, disc[..., 3] >= 128)
