"""`fewhue.compress`, judged by Pillow and the plain decoder."""

import io

import numpy as np
import pytest
from PIL import Image, ImageSequence, PngImagePlugin

import fewhue
import plain_png
from fewhue._files.image.modes import samples_of
from fewhue._files.image.read import read_image
from fewhue.metrics import ssimulacra2
from pictures import array_of, clouds, distinct, gradient, noise, soft_disc


@pytest.fixture
def small(photo):
    return photo[32:224, 128:320].copy()


def saved(image, format="png", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        file, format, **options
    )
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def shown(data, mode="RGB"):
    return np.asarray(opened(data).convert(mode))


def labels(count=60):
    cells = np.random.default_rng(0).integers(0, count, (24, 24), np.uint8)
    y, x = np.indices((120, 120))
    return cells[(y + x // 7) // 8, (x + y // 5) // 8]


def test_every_door_gives_the_same_valid_file(small, tmp_path):
    data, file = fewhue.compress(small), saved(small)
    (path := tmp_path / "a.png").write_bytes(file)
    for image in (Image.fromarray(small), file, io.BytesIO(file), path, str(path), opened(file)):
        assert fewhue.compress(image) == data
    assert fewhue.compress(small[..., ::-1], channels="bgr") == data
    assert np.array_equal(plain_png.decode(data), shown(data, "RGBA"))
    assert len(data) < len(fewhue.quantize(small, dither="floyd-steinberg").to_bytes())


def test_the_bytes_do_not_depend_on_threads(photo):
    large = np.tile(photo, (2, 2, 1))
    assert len({fewhue.compress(large, threads=threads) for threads in (1, 2, 5)}) == 1


@pytest.mark.parametrize("quality", [30, 50, 65, 80])
def test_a_quality_is_met(small, quality):
    for image in (small, soft_disc(small)):
        data = fewhue.compress(image, quality=quality)
        score = ssimulacra2(image, shown(data, "RGBA")[..., : image.shape[2]])
        assert quality - 1 <= score <= quality + 3


@pytest.mark.parametrize("budget", [2000, 5000, 12000])
def test_a_budget_is_used_and_counts_the_chunks(small, budget):
    info = PngImagePlugin.PngInfo()
    info.add_text("Copyright", noise(10, 10).tobytes().hex())
    data = fewhue.compress(saved(small, pnginfo=info), max_bytes=budget)
    assert 0.9 * budget <= len(data) <= budget
    assert len(opened(data).text["Copyright"]) == 600


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_bytes": 40}, "max_bytes is 40, but the smallest"),
        ({"max_bytes": 0}, "max_bytes"),
        ({"quality": 101}, "quality"),
        ({"quality": float("nan")}, "quality"),
        ({"effort": "fast"}, "effort"),
        ({"format": "webp"}, "format"),
    ],
)
def test_what_cannot_be_done_is_named(small, keywords, message):
    with pytest.raises(ValueError, match=message):
        fewhue.compress(small, **keywords)


@pytest.mark.parametrize("keywords", [{}, {"quality": 60}, {"max_bytes": 6000}])
def test_flat_areas_kept_colours_accents_and_marks_survive(small, keywords):
    small[:60, :90] = (31, 120, 180)
    small[100:103, 20:23] = (227, 6, 19)
    small[150:156, 150:156] = (0, 255, 40)
    small[170:180, 20:60] = 255
    small[174:176, 24:56] = 0
    after = shown(fewhue.compress(small, keep=["e30613"], **keywords))
    for area in (np.s_[:60, :90], np.s_[100:103, 20:23], np.s_[170:180, 20:60]):
        assert np.array_equal(after[area], small[area])
    assert np.abs(after[150:156, 150:156].astype(int) - (0, 255, 40)).max() <= 8


@pytest.mark.parametrize("keywords", [{}, {"quality": 40}])
def test_the_ends_of_alpha_are_exact(small, keywords):
    before = soft_disc(small)
    after = shown(fewhue.compress(before, **keywords), "RGBA")
    for end in (0, 255):
        assert (after[before[..., 3] == end, 3] == end).all()


@pytest.mark.parametrize("keywords", [{}, {"quality": 70}])
def test_a_photo_on_a_page_is_as_good_as_alone(small, keywords):
    page = np.full((700, 600, 3), 255, np.uint8)
    page[200:392, 100:292] = small
    on_page = shown(fewhue.compress(page, **keywords))[200:392, 100:292]
    alone = shown(fewhue.compress(small, **keywords))
    assert ssimulacra2(small, on_page) >= ssimulacra2(small, alone) - 2


def test_a_gradient_and_a_smooth_grey_picture_stay_lossless():
    assert np.array_equal(shown(fewhue.compress(gradient())), gradient())
    grey = np.add.outer(np.arange(128), np.arange(128)).astype(np.uint8)
    after = opened(fewhue.compress(grey))
    assert after.mode == "L"
    assert np.array_equal(after, grey)


@pytest.mark.parametrize("count", [2, 5, 60])
def test_a_mask_keeps_its_values(count):
    mask = labels(count)
    indexed = Image.fromarray(mask).convert("P")
    indexed.putpalette(noise(16, 16).tobytes())
    for image in (Image.fromarray(mask), indexed):
        after = opened(fewhue.compress(saved(image, compress_level=1)))
        assert (after.mode, after.getpalette()) == (image.mode, image.getpalette())
        assert np.array_equal(after, mask)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_a_mask_of_wide_integers_keeps_its_values(dtype):
    data = fewhue.compress(labels().astype(dtype))
    assert np.array_equal(opened(data), labels())
    with pytest.raises(ValueError, match=r"0\.\.255"):
        fewhue.compress(labels().astype(dtype) + 250)


@pytest.mark.parametrize("notice", ["Ada", "Ada Lovelace", "Ada Lovelace."])
def test_a_notice_in_exif_does_not_make_a_file_grow(notice):
    exif = Image.Exif()
    exif[274], exif[33432] = 6, notice
    info = PngImagePlugin.PngInfo()
    info.add(b"grAb", bytes(8))  # It must be passed on.
    file = saved(labels(2), exif=exif, pnginfo=info)
    data = fewhue.compress(file)
    assert len(data) <= len(file)
    assert dict(opened(data).getexif()) == {274: 6, 33432: notice}
    assert fewhue.compress(data) == data


@pytest.mark.parametrize("notice", ["Ada. " * 200, "Adà. " * 200])
def test_a_notice_in_compressed_xmp_does_not_make_a_file_grow(notice):
    info = PngImagePlugin.PngInfo()
    info.add(b"grAb", bytes(8))
    xmp = (
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description>'
        f'<rights xmlns="http://purl.org/dc/elements/1.1/">{notice}</rights>'
        "</r:Description></r:RDF>"
    )
    info.add_itxt("XML:com.adobe.xmp", xmp, zip=True)
    data = fewhue.compress(file := saved(labels(2), pnginfo=info))
    assert len(data) <= len(file)
    assert opened(data).text == {"Copyright": notice.strip()}


@pytest.mark.parametrize("format", ["png", "jpeg"])
def test_a_file_is_decoded_to_where_the_core_reads_it(small, format):
    picture = read_image(file := saved(small, format))
    assert np.shares_memory(samples_of(picture.image), samples_of(picture.image))
    assert np.array_equal(array_of(picture), opened(file))


def test_a_sprite_keeps_its_indices():
    sprite = Image.fromarray(noise(32, 32)[..., 0] % 40).convert("P")
    sprite.putpalette(gradient(40)[0].tobytes())
    assert opened(fewhue.compress(saved(sprite))).tobytes() == sprite.tobytes()


def test_entries_of_one_colour_stay_apart():
    sprite = Image.fromarray(noise(32, 32)[..., 0] % 40).convert("P")
    sprite.putpalette(noise(1, 20).tobytes() * 2)
    assert opened(fewhue.compress(saved(sprite))).tobytes() == sprite.tobytes()


@pytest.mark.parametrize("keywords", [{}, {"strip": True}, {"colors": 8}, {"quality": 95}])
def test_a_file_never_grows(keywords):
    stripes = np.tile(noise(1, 400), (300, 1, 1))
    for image in (stripes, gradient(), noise(1, 1), noise(9, 9) > 127):
        image = image[..., 0] if image.dtype == bool else image
        for file in (saved(image, optimize=True), saved(image, "gif")):
            data = fewhue.compress(file, **keywords)
            assert len(data) <= len(file)
            assert opened(data).format == opened(file).format


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("keywords", [{}, {"quality": 60}, {"colors": 20}])
def test_a_second_run_changes_nothing(small, keywords, format):
    for image in (small, small[..., 1], soft_disc(small)):
        once = fewhue.compress(saved(image), format=format, **keywords)
        assert opened(once).format == format.upper()
        assert fewhue.compress(once, **keywords) == once


def test_another_tools_indexed_file_shrinks(small):
    file = saved(Image.fromarray(small).quantize(256), optimize=True)
    data = fewhue.compress(file, quality=75)
    assert len(data) < 0.8 * len(file)
    assert len(distinct(shown(fewhue.compress(file, colors=12)))) <= 12


@pytest.mark.parametrize("way", ["lossy", "lossless", "passed on"])
def test_metadata_follows_one_rule(small, way):
    exif, info = Image.Exif(), PngImagePlugin.PngInfo()
    exif[271], exif[274] = "SecretCam", 6
    info.add_text("Copyright", "Ada")
    info.add_text("Comment", "Secret")
    info.add(b"gAMA", (50000).to_bytes(4, "big"))
    info.add(b"prVt", b"Secret")
    if way == "passed on":
        info.add(b"grAb", bytes(8))
    pixels = gradient() if way == "lossless" else small
    file = saved(pixels, exif=exif, pnginfo=info, dpi=(300, 300), compress_level=0)
    for strip in (False, True):
        data = fewhue.compress(file, strip=strip)
        after = opened(data)
        assert b"Secret" not in data
        assert after.text == ({} if strip else {"Copyright": "Ada"})
        assert (after.info["gamma"], round(after.info["dpi"][0])) == (0.5, 300)
        upright = np.rot90(shown(data), -1) if after.getexif().get(274) == 6 else shown(data)
        assert np.abs(upright.astype(int) - np.rot90(pixels, -1)).mean() < (
            6 if way == "lossy" else 1e-9
        )


def timeline(data):
    image = opened(data)
    return image.info.get("loop"), [f.info["duration"] for f in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("format", ["png", "gif"])
def test_an_animation_keeps_its_timing_and_is_not_worn_down(small, format):
    frames = [small[:96, :96].copy() for _ in range(4)]
    for t, frame in enumerate(frames):
        frame[:40, 10 * t : 10 * t + 40] = np.uint8(255 * clouds(40, 40, 9, t).clip(0, 1))[
            ..., None
        ]
    first, *rest = (
        Image.fromarray(frame + noise(96, 96, seed=t) % 2 * (frame < 255))
        for t, frame in enumerate(frames)
    )
    file = saved(
        first, format, save_all=True, append_images=rest, duration=[50, 70, 200, 30], loop=3
    )
    once = fewhue.compress(file)
    assert len(once) <= len(file)
    assert (opened(once).format, timeline(once)) == (format.upper(), timeline(file))
    assert fewhue.compress(once) == once


def test_a_grey_icon_with_alpha_shrinks():
    icon = np.dstack([labels(2) * 255, 255 - labels(4) * 60])
    data = fewhue.compress(file := saved(icon, compress_level=0))
    assert len(data) < len(file) / 4
    assert np.array_equal(shown(data, "LA"), icon)


def test_a_mask_of_one_bit_keeps_its_depth():
    mask = Image.fromarray(labels(2) > 0)
    data = fewhue.compress(file := saved(mask, compress_level=0))
    assert len(data) < len(file) / 2
    assert opened(data).mode == "1"
    assert np.array_equal(opened(data), mask)


@pytest.mark.parametrize(("dtype", "white"), [("uint16", 65535), ("float32", 1)])
def test_a_deep_grey_mask_gives_the_file_of_its_8_bit_levels(dtype, white):
    for levels in (labels(5), np.tile(np.arange(256, dtype=np.uint8).repeat(4), (64, 1))):
        assert fewhue.compress((levels * (white / 255)).astype(dtype)) == fewhue.compress(levels)


def test_a_notice_goes_after_a_loop_block_of_two_parts():
    first, second = (Image.fromarray(labels(count)) for count in (5, 6))
    file = saved(first, "gif", save_all=True, append_images=[second], loop=3, comment="(c) A")
    count = b"NETSCAPE2.0\3\1\3\0"
    file = file.replace(count, count + b"\5\2\0\1\0\0")  # and the size of a buffer
    data = fewhue.compress(file, max_bytes=10**6)
    assert count + b"\5\2\0\1\0\0\0!\xfe\5(c) A\0" in data
    assert np.array_equal(shown(data), shown(file))


def test_an_animation_keeps_colours_that_come_from_an_iterator(small):
    first, *rest = (Image.fromarray(np.roll(small, 9 * n, 0)) for n in range(3))
    file = saved(first, save_all=True, append_images=rest)
    kept = fewhue.compress(file, format="gif", keep=["#0102fe"])
    assert fewhue.compress(file, format="gif", keep=iter(["#0102fe"])) == kept
    assert kept != fewhue.compress(file, format="gif")
