import io
import pickle
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

import fewhue
import plain_png
from fewhue._files.color.metadata import Metadata
from fewhue._files.color.srgb import to_srgb
from fewhue._files.image.read import read_image
from pictures import array_of, noise

PIXELS = np.random.default_rng(1).integers(20, 256, (5, 7, 4), dtype=np.uint8)
LINEAR_GAMMA = struct.pack(">I", 100000)
P3_POINTS = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
SRGB_POINTS = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)


def tagged(pixels, format="png", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
        file, format, **options
    )
    return file


def with_chunks(pixels, **chunks):
    return io.BytesIO(plain_png.encode(pixels, **chunks))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("tag", ["gAMA", "cICP", "iCCP"])
def test_linear_pixels_are_converted_to_srgb_and_alpha_is_left_alone(tag, channels):
    pixels = PIXELS[..., :channels].squeeze()
    source = {
        "gAMA": with_chunks(pixels, gAMA=LINEAR_GAMMA),
        "cICP": with_chunks(pixels, cICP=bytes([1, 8, 0, 1])),
        "iCCP": tagged(
            pixels, icc_profile=plain_png.linear_profile(b"RGB " if channels > 2 else b"GRAY")
        ),
    }[tag]
    picture = read_image(source, srgb=True)
    before, after = plain_png.as_rgba(pixels), plain_png.as_rgba(array_of(picture))
    assert np.abs(after[..., :3] - plain_png.srgb_from_linear(before[..., :3])).max() <= 1
    assert np.array_equal(after[..., 3], before[..., 3])
    assert picture.metadata == Metadata()


@pytest.mark.parametrize("chunks", [{"cHRM": P3_POINTS}, {"cICP": bytes([12, 13, 0, 1])}])
def test_wide_gamut_primaries_are_converted(chunks):
    # CSS Color 4 gives sRGB red as display-p3 0.9175 0.2003 0.1386.
    source = with_chunks(np.array([[[234, 51, 35], [128, 128, 128]]]), **chunks)
    converted = array_of(read_image(source, srgb=True)).astype(int)
    assert np.abs(converted - [[[255, 0, 0], [128, 128, 128]]]).max() <= 1


def test_srgb_pixels_stay_identical_however_they_are_tagged():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for source in [
        with_chunks(PIXELS),
        with_chunks(PIXELS, sRGB=b"\0", gAMA=LINEAR_GAMMA),
        with_chunks(PIXELS, gAMA=struct.pack(">I", 45455), cHRM=SRGB_POINTS),
        with_chunks(PIXELS, cICP=bytes([1, 13, 0, 1]), gAMA=LINEAR_GAMMA),
        tagged(PIXELS, icc_profile=profile),
        tagged(PIXELS, icc_profile=plain_png.linear_profile()[:140]),
    ]:
        assert np.array_equal(array_of(read_image(source, srgb=True)), PIXELS)


def test_hdr_is_not_passed_off_as_srgb():
    with pytest.raises(ValueError, match="HDR"):
        read_image(with_chunks(PIXELS, cICP=bytes([9, 16, 0, 1])), srgb=True)


def test_grey_and_cmyk_profiles_are_applied_as_they_cannot_travel_with_a_palette():
    grey = read_image(tagged(np.uint8([[55]]), icc_profile=plain_png.linear_profile(b"GRAY")))
    assert (array_of(grey)[0, 0], grey.metadata) == (128, Metadata())
    ink = Image.new("CMYK", (1, 1), (0, 0, 0, 255))
    printed = read_image(tagged(ink, "tiff", icc_profile=plain_png.inverting_cmyk_profile()))
    assert array_of(printed).min() >= 254
    assert printed.metadata == Metadata()


def test_png_output_carries_the_colour_chunks_unchanged():
    chunks = {"gAMA": LINEAR_GAMMA, "cHRM": P3_POINTS, "sRGB": b"\1", "cICP": bytes([9, 16, 0, 1])}
    chunks["pHYs"] = struct.pack(">IIB", 11811, 2835, 1)
    picture = read_image(with_chunks(PIXELS, **chunks))
    assert np.array_equal(array_of(picture), PIXELS)
    result = fewhue.Result(PIXELS[0], np.uint8([[0]]), None, metadata=picture.metadata)
    data = result.to_bytes("png")
    written = dict(plain_png.chunks(data))
    assert {kind: written[kind.encode()] for kind in chunks} == chunks
    assert read_image(result.to_pil()).metadata == picture.metadata


@pytest.mark.parametrize("format", ["png", "gif", "bmp", "tiff", "webp"])
@pytest.mark.parametrize(
    "metadata",
    [Metadata(plain_png.linear_profile()), Metadata(gamma=1.0)],
    ids=["profile", "gamma"],
)
def test_every_format_looks_like_the_tagged_input(format, metadata):
    palette, indices = PIXELS[0, :, :3], np.arange(7, dtype=np.uint8)[np.newaxis]
    shown = read_image(
        fewhue.Result(palette, indices, None, metadata=metadata).to_bytes(format), srgb=True
    )
    assert np.abs(array_of(shown)[0] - plain_png.srgb_from_linear(palette)).max() <= 1


@pytest.mark.parametrize("points", [[30000] * 6, [20000, 20000, 30000, 30000, 40000, 40000]])
def test_primaries_that_span_no_colours_are_ignored(points):
    file = with_chunks(PIXELS, cHRM=struct.pack(">8I", 31270, 32900, *points))
    assert np.array_equal(array_of(read_image(file, srgb=True)), PIXELS)


@pytest.mark.parametrize("curve", [16, 18])
def test_hdr_follows_bt2100_to_within_a_level(curve):
    pixels = noise(100, 100)
    signal = pixels / 255
    if curve == 16:
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 3424 / 4096, 0) / (2413 / 128 - 2392 / 128 * root)
        nits = 10000 * ratio ** (16384 / 2610)
    else:
        high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal > 0.5, high, signal**2 / 3)
        nits = 1000 * scene * (scene @ [[0.2627], [0.678], [0.0593]]) ** 0.2
    to_709 = [
        [1.660491, -0.587641, -0.072850],
        [-0.124550, 1.132900, -0.008349],
        [-0.018151, -0.100579, 1.118730],
    ]
    light = np.maximum(nits @ np.transpose(to_709) / 203, 1e-9)
    light = np.where(light < 0.5, light, 1 - 0.25 / light)
    expected = 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    shown = to_srgb(Image.fromarray(pixels), Metadata(cicp=bytes([9, curve, 0, 1])), tone_map=True)
    assert np.abs(np.asarray(shown) - expected).max() < 1


HDR = {
    "cICP": bytes([9, 16, 0, 1]),
    "mDCV": struct.pack(">8H2I", 35400, 14600, 8500, 39850, 6550, 2300, 15635, 16450, 4 * 10**7, 5),
    "cLLI": struct.pack(">II", 10**7, 4 * 10**6),
}


def hdr_tags(png):
    return {kind.decode(): data for kind, data in plain_png.chunks(png) if kind.decode() in HDR}


def test_the_tags_of_hdr_travel_with_cicp():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 40, 3))
    data = plain_png.encode(pixels, **HDR)
    result = fewhue.quantize(data)
    assert hdr_tags(result.to_bytes()) == HDR
    assert hdr_tags(fewhue.quantize(result.to_pil()).to_bytes()) == HDR
    assert hdr_tags(fewhue.compress(data)) == HDR
    assert hdr_tags(fewhue.compress(data, max_bytes=10**6)) == HDR
    cut = plain_png.encode(pixels, **HDR | {"mDCV": b"cut"})
    assert hdr_tags(fewhue.quantize(cut).to_bytes()).keys() == {"cICP", "cLLI"}


def test_metadata_that_0_2_0_pickled_still_loads():
    fields = pickle.dumps((None, 1.0, None, None, None, (300, 300), ()), 2)[2:-1]
    old = b"cfewhue._files.color.metadata\nMetadata\n" + fields + pickle.NEWOBJ + pickle.STOP
    assert pickle.loads(old) == Metadata(gamma=1.0, dpi=(300, 300))
