"""Videos are made with PyAV, and checked against what went in or against the ffmpeg program."""

import io
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

import fewhue
from fewhue._api.frames import Frames
from fewhue._api.images import Reader
from fewhue._files.animation import read, video_pixels

av = pytest.importorskip("av")

STEPS = [np.full((48, 64, 3), (12 * n, 90, 200), np.uint8) for n in range(20)]
Y, X = np.mgrid[:48, :64]
RAMPS = np.dstack([40 + 3 * X, 40 + 4 * Y, 220 - X - 2 * Y]).astype(np.uint8)
UNEVEN = [0, 30, 70, 90, 400, 430, 460, 800, 1210, 1240]
COMMAND = [sys.executable, "-m", "fewhue", "animate", "-q"]


def write(path, frames=STEPS, codec="ffv1", *, rate=25, times=None, prepare=None, **tags):
    if (prepare or tags.get("colorspace") == 9) and int(av.__version__.split(".")[0]) < 18:
        pytest.skip("PyAV 17 cannot make this clip")
    with av.open(str(path), "w") as video:
        height, width, bands = frames[0].shape
        stream = video.add_stream(codec, rate, width=width, height=height, pix_fmt="yuv420p")
        if times:
            tags["time_base"] = Fraction(1, 1000)
        coder = stream.codec_context
        for name, value in tags.items():
            setattr(coder, name, value)
        if prepare:
            prepare(video, stream)
        matrix = {1: "ITU709", 9: "BT2020"}.get(tags.get("colorspace"), "ITU601")
        for n, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgba" if bands == 4 else "rgb24").reformat(
                format=coder.pix_fmt, dst_colorspace=matrix, dst_color_range=coder.color_range
            )
            frame.pts = times[n] if times else n
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


def frames_of(source, fps=None, width=None, clip=None, passes=1, threads=None):
    with ExitStack() as stack:
        wanted = {"fps": fps, "size": (width, None), "clip": clip, "threads": threads}
        frames = Frames(stack, source, Reader(max_pixels=10**8), **wanted)
        if passes > 1:
            frames.repeat()
        *_, seen = [[(np.array(f.samples), ms) for f, ms in frames] for _ in range(passes)]
    return np.array([pixels for pixels, _ in seen], int), [ms for _, ms in seen]


def steps(pixels):
    return np.rint(pixels[:, 5, 5, 0] / 12).tolist()


def by_ffmpeg(path, size, filters="null"):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    scale = f"{filters},scale={size[1]}:{size[0]}:flags=bicubic+accurate_rnd+full_chroma_int"
    raw = ["-vf", scale, "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    data = subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", "-i", path, *raw])
    return np.frombuffer(data, np.uint8).reshape(-1, *size, 4)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(
    "kind",
    "mp4:libx264 mov:mjpeg 3gp:mpeg4 mkv:ffv1 webm:libvpx avi:libx264 avi:mpeg4 y4m:rawvideo "  # noqa: SIM905
    "ts:libx264 m2ts:libx264 mpg:mpeg2video flv:libx264 wmv:wmv2 ogv:libvpx".split(),
)
def test_each_container_is_told_by_content_from_any_source(tmp_path, kind):
    suffix, codec = kind.split(":")
    tags = {"pix_fmt": "yuvj420p", "color_range": 2} if codec == "mjpeg" else {}
    tags = {"bit_rate": 10**7} if codec == "libvpx" else tags
    path = write(tmp_path / f"in.{suffix}", STEPS, codec, **tags).rename(tmp_path / "in.png")
    data = path.read_bytes()
    for source in (path, data, io.BytesIO(data), Pipe(data), io.BufferedReader(Pipe(data))):
        pixels, times = frames_of(source, passes=2)
        assert (steps(pixels), times) == (list(range(20)), [40] * 20)


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"colorspace": 1},
        {"colorspace": 1, "color_range": 2},
        {"colorspace": 9, "pix_fmt": "yuv420p10le"},
        {"colorspace": 1, "pix_fmt": "yuv444p12le"},
    ],
)
@pytest.mark.parametrize("width", [None, 29])
def test_matrix_range_depth_and_odd_sizes_are_as_in_ffmpeg(tmp_path, tags, width):
    path = write(tmp_path / "in.mkv", [RAMPS[:45, :61].copy()], **tags)
    pixels, _ = frames_of(path, width=width)
    assert pixels.shape[1:3] == ((21, 29) if width else (45, 61))
    assert abs(pixels - by_ffmpeg(path, pixels.shape[1:3]))[..., :3].mean() < 0.6


def test_untagged_hd_is_bt709(tmp_path):
    flat = [np.full((16, 1280, 3), (200, 40, 90), np.uint8)]
    data = write(tmp_path / "in.y4m", flat, "rawvideo", colorspace=1).read_bytes()
    np.testing.assert_allclose(frames_of(data)[0][0, ..., :3], flat[0], atol=2)


@pytest.mark.parametrize("curve", [1, 16, 18])
def test_bt2020_and_hdr_give_back_srgb_colors_and_keep_highlights_apart(tmp_path, curve):
    colors = np.array([[20, 20, 20], [118, 118, 118], [170, 110, 90], [70, 140, 80], [80, 90, 180]])
    light = np.where(colors > 10, ((colors / 255 + 0.055) / 1.055) ** 2.4, colors / 255 / 12.92)
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    light = np.vstack([light @ np.transpose(to_2020), np.outer([1, 2, 4], [1, 1, 1])])
    if curve == 16:
        power = (light * 203 / 10000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    elif curve == 18:
        scene = light * 0.203 * (light * 0.203 @ [[0.2627], [0.678], [0.0593]]) ** (-1 / 6)
        high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(scene > 1 / 12, high, np.sqrt(3 * scene))
    else:
        signal = 1.055 * np.minimum(light, 1) ** (1 / 2.4) - 0.055
    frames = [np.full((16, 16, 3), np.rint(255 * color), np.uint8) for color in signal]
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": curve, "pix_fmt": "yuv420p10le"}
    seen = frames_of(write(tmp_path / "in.mkv", frames, **tags))[0][:, 8, 8]
    np.testing.assert_allclose(seen[:5, :3], colors, atol=4)
    assert curve == 1 or 220 < seen[5, 0] < seen[6, 0] < seen[7, 0]


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_phone_clip_is_upright(tmp_path, degrees, mirror):
    def turn(_, stream):
        stream.set_display_rotation(degrees, hflip=mirror)

    pixels, _ = frames_of(write(tmp_path / "in.mp4", [RAMPS], "libx264", prepare=turn), width=24)
    expected = Image.fromarray(RAMPS).rotate(degrees, expand=True)
    expected = np.asarray(expected.resize((24, 32 if degrees % 180 else 18)))
    assert abs(pixels[0, ..., :3] - (expected[:, ::-1] if mirror else expected)).mean() < 4


def test_wide_pixels_are_made_square(tmp_path):
    path = write(tmp_path / "in.mp4", [RAMPS], "libx264", sample_aspect_ratio=Fraction(3, 2))
    assert frames_of(path)[0].shape == (1, 48, 96, 4)


@pytest.mark.parametrize(
    ("name", "codec", "format"), [("a.webm", "libvpx-vp9", "yuva420p"), ("a.mov", "qtrle", "argb")]
)
def test_alpha_is_kept(tmp_path, name, codec, format):
    frame = np.where(X[..., None] < 31, (200, 200, 200, 255), (0, 0, 0, 0)).astype(np.uint8)
    pixels, _ = frames_of(write(tmp_path / name, [frame] * 2, codec, pix_fmt=format), width=16)
    assert (pixels[:, :, :6, 3] > 250).all()
    assert (pixels[:, :, 10:, 3] < 5).all()
    assert pixels[pixels[..., 3] > 127].min() > 170  # The hidden black leaves no fringe.


@pytest.mark.parametrize("cover", [False, True])
def test_the_main_picture_is_chosen_over_a_preview_or_cover_art(tmp_path, cover):
    def add(video, _):
        side = 128 if cover else 16
        other = video.add_stream("png", 25, width=side, height=side, pix_fmt="rgb24")
        other.disposition = av.stream.Disposition.attached_pic if cover else 0
        video.mux(other.encode(av.VideoFrame.from_image(Image.new("RGB", (side, side)))))
        video.mux(other.encode())

    path = write(tmp_path / "in.mp4", STEPS, "libx264", prepare=add)
    with av.open(str(path)) as video:
        assert len(video.streams.video) == 2
    assert steps(frames_of(path)[0]) == list(range(20))


@pytest.mark.parametrize("start", [0, 5000])
def test_a_variable_rate_is_kept_from_any_start(tmp_path, start):
    path = write(tmp_path / "in.mkv", STEPS[:10], times=[start + time for time in UNEVEN])
    assert frames_of(path)[1][:-1] == np.diff(UNEVEN).tolist()
    pixels, times = frames_of(path, clip=(0.2, 0.45))
    assert (steps(pixels), times) == ([3, 4, 5], [200, 30, 20])


@pytest.mark.parametrize("times", [None, UNEVEN])
@pytest.mark.parametrize("fps", [4, 10, 12.5])
def test_fps_shows_what_ffmpeg_shows_and_converts_no_more(tmp_path, monkeypatch, times, fps):
    path, converted = write(tmp_path / "in.mkv", STEPS[:10], times=times), []
    total, convert = sum(frames_of(path)[1]), video_pixels.Converter.__call__
    monkeypatch.setattr(
        video_pixels.Converter, "__call__", lambda *given: converted.append(1) or convert(*given)
    )
    pixels, shown = frames_of(path, fps)
    assert (sum(shown), len(converted)) == (total, len(shown))
    ticks = np.repeat(steps(pixels), np.ceil(np.array(shown) * fps / 1000).astype(int)).tolist()
    assert ticks == steps(by_ffmpeg(path, (48, 64), f"fps={fps}:round=up"))


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.ts"])
def test_a_clip_starts_at_the_right_frame_between_key_frames(tmp_path, name):
    options = {"x264-params": "keyint=6:scenecut=0:open-gop=1:bframes=3:b-adapt=0:qp=5"}
    path = write(tmp_path / name, STEPS * 2, "libx264", options=options)
    for n in range(38):
        pixels, times = frames_of(path, clip=(n / 25, (n + 2) / 25))
        assert (steps(pixels), times) == ([n % 20, (n + 1) % 20], [40, 40])
    with pytest.raises(ValueError, match="no frames from 9 seconds"):
        frames_of(path, clip=(9, None))


def made_by_ffmpeg(path, options="", source="testsrc2=s=160x96:r=25:d=4", data=None):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    given = ["-f", "lavfi", "-i", source] if data is None else []
    command = ["ffmpeg", "-v", "error", "-y", *given, *options.split(), path]
    subprocess.run(command, input=data or b"", check=True)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mkv", "-c:v ffv1"),
        ("a.mp4", "-c:v libx264 -bf 0 -movflags faststart"),
        ("a.avi", ""),
        ("a.flv", ""),
    ],
)
@pytest.mark.parametrize("threads", [1, None])
def test_a_video_that_is_cut_gives_its_whole_frames_and_says_so(tmp_path, name, options, threads):
    data = made_by_ffmpeg(tmp_path / name, options)
    with pytest.warns(UserWarning, match="ends early"):
        pixels, _ = frames_of(data[: len(data) // 2], threads=threads)
    assert 20 < len(pixels) < 60
    assert np.array_equal(pixels, frames_of(data)[0][: len(pixels)])


def test_an_overstated_length_is_neither_refused_nor_counted(tmp_path):
    start, duration, rest = write(tmp_path / "in.mkv").read_bytes().partition(b"\x44\x89\x88")
    with pytest.warns(UserWarning, match="0.8 of the 10000000.0 seconds"):
        pixels, _ = frames_of(start + duration + np.array(1e10, ">f8").tobytes() + rest[8:])
    assert steps(pixels) == list(range(20))


@pytest.mark.parametrize("name", ["a.wmv", "a.flv"])
def test_a_slow_video_is_whole(tmp_path, name):
    data = made_by_ffmpeg(tmp_path / name, source="testsrc2=s=64x48:r=1/2:d=6")
    assert frames_of(data)[1] == [2000] * 3


@pytest.mark.parametrize("threads", [1, None])
@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mpeg4")])
def test_damage_is_refused_unless_the_clip_avoids_it(tmp_path, name, codec, threads):
    data = made_by_ffmpeg(tmp_path / name, f"-c:v {codec} -g 25 -bf 0")
    with av.open(io.BytesIO(data)) as video:
        packet = bytes(list(video.demux())[25])
    bad = data.replace(packet, packet[: len(packet) // 2].ljust(len(packet), b"\0"))
    for clip in (None, (1.5, 1.8)):
        with pytest.raises(fewhue.DecodeError, match=r"damaged at 1\.\d seconds"):
            frames_of(bad, clip=clip, threads=threads)
    for clip in ((0, 0.9), (2.1, 3)):
        good = frames_of(data, clip=clip)[0]
        assert np.array_equal(frames_of(bad, clip=clip, threads=threads)[0], good)


def test_a_broadcast_may_start_anywhere_but_must_not_lose_frames(tmp_path):
    data = made_by_ffmpeg(tmp_path / "a.ts", "-c:v libx264 -g 25")
    with av.open(io.BytesIO(data)) as video:
        places = [packet.pos for packet in video.demux()]
    assert np.array_equal(frames_of(data[places[10] :])[0], frames_of(data)[0][25:])
    with pytest.raises(fewhue.DecodeError, match="damaged"):
        frames_of(data[: places[35]] + data[places[36] :])


@pytest.mark.parametrize("offsets", [(0, 600), (600, 0), (95440, 50)])  # 33 bits last 95,443 s.
def test_jumps_of_the_clock_are_closed(tmp_path, offsets):
    parts = [f"-c:v libx264 -output_ts_offset {offset}" for offset in offsets]
    data = b"".join(made_by_ffmpeg(tmp_path / "a.ts", part) for part in parts)
    assert frames_of(data)[1] == [40] * 200


def test_a_screen_that_stands_still_is_no_jump(tmp_path):
    path = write(tmp_path / "in.mkv", STEPS[:3], times=[0, 60_000, 60_040])
    assert frames_of(path)[1][:2] == [60_000, 40]


def light_of(levels):
    return ((np.asarray(levels) / 255 + 0.055) / 1.055) ** 2.4


def pq(light):
    power = (light * 203 / 10000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def shown_as(tmp_path, signal, primaries, curve, format="yuv444p10le"):
    """Return what becomes of a row of RGB values from 0 to 1, which ffmpeg gets as exact YUV."""
    luma = signal @ [0.2126, 0.7152, 0.0722]
    blue, red = (signal[:, 2] - luma) / 1.8556, (signal[:, 0] - luma) / 1.5748
    planes = [64 + 876 * luma, 512 + 896 * blue, 512 + 896 * red, np.full(len(luma), 512)]
    data = np.rint(planes[: 3 + ("yuva" in format)]).astype("<u2").repeat(8, axis=0).tobytes()
    options = f"-f rawvideo -pix_fmt {format} -s {len(signal)}x8 -i - -c:v ffv1 -colorspace bt709"
    options += f" -color_range tv -color_primaries {primaries} -color_trc {curve}"
    return frames_of(made_by_ffmpeg(tmp_path / "a.mkv", options, data=data))[0][0, 4]


@pytest.mark.parametrize("format", ["yuv444p10le", "yuva444p10le"])
@pytest.mark.parametrize(
    ("curve", "encode"),
    [("smpte2084", pq), ("linear", np.array), ("gamma28", lambda light: light ** (1 / 2.8))],
)
def test_the_tagged_primaries_and_curve_are_obeyed(tmp_path, curve, encode, format):
    colors = np.repeat([[170, 110, 80], [60, 120, 180], [128, 128, 128]], 5, axis=0)
    seen = shown_as(tmp_path, encode(light_of(colors)), "bt709", curve, format)
    np.testing.assert_allclose(seen[:, :3], colors, atol=1)
    assert "yuva" not in format or (seen[:, 3] == 128).all()


def test_white_stays_white_in_a_deep_video(tmp_path):
    assert (shown_as(tmp_path, np.ones((8, 3)), "smpte432", "bt709")[:, :3] == 255).all()


def test_hdr_is_mapped_from_its_full_depth(tmp_path):
    greys = np.arange(11, 180, 0.25)[:, None].repeat(3, axis=1)
    seen = shown_as(tmp_path, pq(light_of(greys)), "bt2020", "smpte2084")
    np.testing.assert_allclose(seen[:, :3], greys, atol=1)


@pytest.mark.parametrize(
    ("tag", "cause"), [("-colorspace ycgco", "YCgCo"), ("-color_trc log100", "curve 9")]
)
def test_colors_that_cannot_be_converted_are_named(tmp_path, tag, cause):
    data = made_by_ffmpeg(tmp_path / "a.mp4", f"-t 0.1 -c:v libx264 {tag}")
    with pytest.raises(fewhue.DecodeError, match=f"unsupported kind of video.*{cause}"):
        frames_of(data)


def test_a_webm_with_alpha_is_turned(tmp_path):
    def turn(_, stream):
        stream.set_display_rotation(90)

    frame = np.dstack([RAMPS, np.uint8(255 * (X < 32))])
    path = write(tmp_path / "a.webm", [frame] * 2, "libvpx-vp9", pix_fmt="yuva420p", prepare=turn)
    assert np.array_equal(frames_of(path)[0][1, ..., 3] > 127, np.rot90(X < 32))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_one_thread_is_one_thread(tmp_path):
    class Counting(io.BytesIO):
        def write(self, data):
            seen.update(os.listdir("/proc/self/task"))
            return super().write(data)

    path, seen = write(tmp_path / "in.mp4", STEPS, "libx264"), set()
    before = set(os.listdir("/proc/self/task"))
    fewhue.save_animation(path, Counting(), format="gif", threads=1)
    assert seen
    assert seen <= before


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.ts\n",
    ],
)
def test_a_playlist_that_names_another_file_is_refused(tmp_path, text):
    write(tmp_path / "other.ts", STEPS, "libx264")
    (tmp_path / "list.mp4").write_text(text)
    with pytest.raises(fewhue.DecodeError, match="playlist"):
        frames_of(tmp_path / "list.mp4")


def test_the_limit_counts_the_frames_and_pixels_that_are_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "_LARGEST_IMAGES", 10.5 * 64 * 48 / read.MAX_PIXELS)
    path, stream = write(tmp_path / "in.mkv"), write(tmp_path / "in.y4m", STEPS, "rawvideo")
    for source in (path, io.BufferedReader(Pipe(stream.read_bytes()))):
        with pytest.raises(fewhue.TooLargeError, match="11 frames of 64x48"):
            frames_of(source)
    assert len(frames_of(path, width=32)[1]) == 20


def test_without_pyav_its_package_is_named(tmp_path, monkeypatch):
    path = write(tmp_path / "in.mkv")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ValueError, match=r"in\.mkv.*pip install av$"):
        fewhue.save_animation(path, tmp_path / "out.gif")


@pytest.mark.parametrize("name", ["in.y4m", "in.mov"])
def test_the_command_reads_a_pipe_without_numpy(tmp_path, name):
    path = write(tmp_path / name, STEPS, "rawvideo" if name == "in.y4m" else "libx264")
    fewhue.save_animation(path, tmp_path / "out.gif", width=32, fps=10, clip=(0.2, 0.6))
    options = ["-", "-o", "-", "--width", "32", "--fps", "10", "--from", "0.2", "--to", "0.6"]
    logged = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [*COMMAND, *options], input=path.read_bytes(), capture_output=True, env=logged, check=True
    )
    assert done.stdout == (tmp_path / "out.gif").read_bytes()
    assert b"av.video" in done.stderr
    assert b"numpy" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_frames(tmp_path):
    path = write(tmp_path / "in.mp4", [np.zeros((360, 640, 3), np.uint8)] * 200, "mpeg4")
    script = (
        "import fewhue, io, sys\n"
        "for end in (1, 8):\n"
        "    fewhue.save_animation(sys.argv[1], io.BytesIO(), format='gif', clip=(0, end))\n"
        "    print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    short, long = map(int, subprocess.check_output([sys.executable, "-c", script, path]).split())
    assert long - short < 20_000  # kB. The further frames take 60 MB before they are RGB.


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = write(tmp_path / "in.avi")
    data = path.read_bytes()
    assert b"Lavf" in data  # the name of the program that wrote it
    assert np.array_equal(frames_of(data.replace(b"Lavf", b"L\xe4\xff\xfe"))[0], frames_of(path)[0])


@pytest.mark.parametrize("primaries", ["bt470m", "smpte240m", "film", "jedec-p22"])
@pytest.mark.parametrize("curve", ["smpte240m", "iec61966-2-4", "bt1361e"])
def test_older_tags_keep_grey(tmp_path, primaries, curve):
    seen = shown_as(tmp_path, np.full((8, 3), 128 / 255), primaries, curve)
    np.testing.assert_allclose(seen[:, :3], 128, atol=1)
