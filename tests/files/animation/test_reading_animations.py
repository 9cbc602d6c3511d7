import io
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
import plain_png
from fewhue._files.animation.read import read_animation
from fewhue._files.base.source import AnimatedImageError
from fewhue._files.image.modes import samples_of
from fewhue._files.image.opening import read_header
from fewhue._files.image.read import read_image
from pictures import array_of

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
FORMATS = ["gif", "png", "webp"]


def three_frames(format, **options):
    first, *rest = (Image.new("RGB", (6, 4), tuple(color[:3])) for color in (RED, GREEN, BLUE))
    file = io.BytesIO()
    options = {"duration": [30, 50, 70], "lossless": True, **options}
    first.save(file, format, save_all=True, append_images=rest, **options)
    return file


def arrays(animation):
    return ((array_of(frame), ms) for frame, ms in animation.frames)


def corners(animation):
    return [(plain_png.as_rgba(pixels)[0, 0].tolist(), ms) for pixels, ms in arrays(animation)]


def one_row_gif(width, frames):
    """Each frame is (left, indices, disposal, delay); entries are red, green, blue and clear."""
    data = b"GIF89a" + struct.pack("<HHBBB", width, 1, 0x81, 0, 0)
    data += bytes(RED[:3] + GREEN[:3] + BLUE[:3] + [9, 9, 9])
    for left, indices, disposal, delay in frames:
        data += struct.pack("<3sBHBB", b"!\xf9\x04", disposal << 2 | (3 in indices), delay, 3, 0)
        # With 7-bit symbols every LZW code is one byte: clear, the literals, end.
        codes = bytes([128, *indices, 129])
        data += (
            struct.pack("<c4HBBB", b",", left, 0, len(indices), 1, 0, 7, len(codes)) + codes + b"\0"
        )
    return io.BytesIO(data + b";")


@pytest.mark.parametrize("format", FORMATS)
def test_an_animation_is_never_silently_flattened(format):
    image = Image.open(three_frames(format))
    image.seek(1)
    for source in (three_frames(format), image):
        assert read_header(source).animated
        with pytest.raises(AnimatedImageError, match="save_animation"):
            read_image(source)
    assert array_of(read_image(image, current_frame=True))[0, 0, :3].tolist() == GREEN[:3]


@pytest.mark.parametrize("format", FORMATS)
def test_frames_and_durations_are_read_from_any_source(tmp_path, format):
    path = tmp_path / "animation"
    path.write_bytes(three_frames(format).getvalue())
    with Image.open(path) as image:
        image.seek(1)
        for source in (path, three_frames(format), image):
            assert corners(read_animation(source)) == [(RED, 30), (GREEN, 50), (BLUE, 70)]
        assert image.tell() == 1
        assert image.convert("RGBA").getpixel((0, 0)) == tuple(GREEN)


@pytest.mark.parametrize(
    ("format", "stored", "loop"),
    [
        ("gif", None, None),
        ("gif", 0, 0),
        ("gif", 2, 2),
        ("png", 0, 0),
        ("png", 1, None),
        ("webp", 3, 2),
    ],
)
def test_the_loop_count_has_gifs_meaning(format, stored, loop):
    options = {} if stored is None else {"loop": stored}
    assert read_animation(three_frames(format, **options)).loop == loop


@pytest.mark.parametrize("format", [*FORMATS, "bmp"])
def test_a_still_gives_one_frame(format):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), "blue").save(file, format, lossless=True)
    assert not read_header(file).animated
    assert [color for color, _ in corners(read_animation(file))] == [BLUE]


def test_the_default_image_of_an_apng_is_not_a_frame():
    file = three_frames("png", default_image=True, duration=20)
    assert corners(read_animation(file)) == [(GREEN, 20), (BLUE, 20)]


def test_gif_disposal_follows_the_specification():
    frames = [(0, [0, 0, 0], 2, 5), (0, [1, 3], 0, 5), (0, [2, 2], 3, 0), (2, [2], 1, 1)]
    shown = [
        (pixels[0].tolist(), ms) for pixels, ms in arrays(read_animation(one_row_gif(3, frames)))
    ]
    assert shown == [
        ([RED, RED, RED], 50),
        ([GREEN, CLEAR, CLEAR], 50),
        ([BLUE, BLUE, CLEAR], 100),
        ([GREEN, CLEAR, BLUE], 100),
    ]


def test_apng_blends_partial_alpha_over_what_is_there():
    def control(sequence):
        return b"fcTL", struct.pack(">5IHHBB", sequence, 2, 1, 0, 0, 1, 30, 0, 1)

    data = plain_png.assemble(
        [
            (b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, 6, 0, 0, 0)),
            (b"acTL", struct.pack(">II", 2, 0)),
            control(0),
            (b"IDAT", zlib.compress(bytes([0, *RED, *CLEAR]))),
            control(1),
            (b"fdAT", struct.pack(">I", 2) + zlib.compress(bytes([0] + [0, 0, 255, 128] * 2))),
            (b"IEND", b""),
        ]
    )
    _, (pixels, duration) = arrays(read_animation(io.BytesIO(data)))
    assert pixels[0].tolist() == [[127, 0, 128, 255], [0, 0, 255, 128]]
    assert duration == pytest.approx(1000 / 30)


def test_frames_are_converted_to_srgb():
    frames = [Image.new("RGB", (2, 2), (value,) * 3) for value in (55, 255)]
    file = io.BytesIO()
    frames[0].save(
        file, "png", save_all=True, append_images=frames[1:], icc_profile=plain_png.linear_profile()
    )
    assert [color[0] for color, _ in corners(read_animation(file))] == [128, 255]


@pytest.mark.parametrize("format", FORMATS)
def test_an_animation_cut_anywhere_is_refused(format):
    data, counts, messages = three_frames(format).getvalue(), [], set()
    for length in range(len(data) - 4):  # PNG's last four bytes are a constant.
        try:
            counts.append(len(list(arrays(read_animation(io.BytesIO(data[:length]))))))
        except ValueError as error:
            messages.add(str(error))
    assert all(re.fullmatch("image: .+", message) for message in messages)
    # A GIF that is cut just after a frame is the same as a shorter one without its trailer.
    assert counts == ([1, 2] if format.lower() == "gif" else [])


def test_frames_are_decoded_only_when_asked_for():
    frames = arrays(read_animation(one_row_gif(1, [(0, [0], 0, 5), (0, [200], 0, 5)])))
    assert next(frames)[0][0, 0].tolist() == RED
    with pytest.raises(ValueError, match="truncated"):
        list(frames)


def test_the_pixel_limit_holds_for_animations():
    with pytest.raises(ValueError, match="over the limit"):
        read_animation(three_frames("gif"), max_pixels=23)


def test_gif_disposal_4_restores():
    frames = [(0, [0, 0], 1, 5), (0, [1], 4, 5), (1, [2], 1, 5)]
    *_, (pixels, _) = arrays(read_animation(one_row_gif(2, frames)))
    assert pixels[0].tolist() == [RED, BLUE]


def test_the_margin_of_a_still_gif_is_clear():
    file = one_row_gif(3, [(1, [2], 0, 0)])
    for source in (Image.open(file), file):
        assert array_of(read_image(source))[0].tolist() == [CLEAR, BLUE, CLEAR]


@pytest.mark.parametrize("format", FORMATS)
def test_delays_of_10_ms_or_less_last_as_long_as_in_browsers(format):
    animation = read_animation(three_frames(format, duration=[0, 10, 20]))
    assert [ms for _, ms in arrays(animation)] == [100, 100, 20]


def dots(side, count):
    data = one_row_gif(
        side, [(frame % side, [frame % 3], 1, 5) for frame in range(count)]
    ).getvalue()
    return io.BytesIO(data[:8] + struct.pack("<H", side) + data[10:])


def test_frames_times_pixels_are_limited_before_any_is_decoded():
    with pytest.raises(ValueError, match="3,000 frames of 15000x15000 are over the limit"):
        read_animation(dots(15000, 3000))
    assert read_animation(dots(15000, 3000), max_pixels=10**10).loop is None


def test_a_frame_costs_no_copy_of_the_canvas():
    frames = [np.asarray(samples_of(f.image)) for f, _ in read_animation(dots(2000, 50)).frames]
    assert len({pixels.ctypes.data for pixels in frames}) == 1
    assert frames[-1][0, :51].tolist() == [*([RED, GREEN, BLUE] * 17)[:50], CLEAR]


def test_a_smooth_patch_of_a_deep_apng_is_not_taken_for_a_label_mask():
    def control(sequence, width):
        return b"fcTL", struct.pack(">5IHHBB", sequence, width, 1, 0, 0, 1, 30, 0, 0)

    data = plain_png.assemble(
        [
            (b"IHDR", struct.pack(">IIBBBBB", 3, 1, 16, 0, 0, 0, 0)),
            (b"acTL", struct.pack(">II", 2, 0)),
            control(0, 3),
            (b"IDAT", zlib.compress(struct.pack(">x3H", 0, 30000, 65535))),
            control(1, 2),
            (b"fdAT", struct.pack(">I", 2) + zlib.compress(struct.pack(">x2H", 2570, 2571))),
            (b"IEND", b""),
        ]
    )
    *_, (pixels, _) = arrays(read_animation(io.BytesIO(data)))
    assert pixels[0, :, 0].tolist() == [10, 10, 255]


@pytest.mark.parametrize("output", ["a.gif", "a.png"])
@pytest.mark.parametrize("whole", [True, False])
def test_each_frame_is_used_before_the_next_is_drawn_over_it(tmp_path, output, whole):
    image = Image.open(three_frames("png", duration=[5, 10, 20]))
    fewhue.save_animation(image if whole else ImageSequence.Iterator(image), tmp_path / output)
    assert corners(read_animation(tmp_path / output)) == [(RED, 100), (GREEN, 100), (BLUE, 20)]
    assert len(fewhue.design_palette(image)) == 3
