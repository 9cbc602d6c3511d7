"""Results of `compress` that keep their pixels, judged by a decoder that is not Pillow."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import fewhue
import plain_png
from fewhue._files.base.source import WouldLoseError

RANDOM = np.random.default_rng(0)
DEEP = RANDOM.integers(0, 65536, (19, 21, 4), dtype=np.uint16)
LABELS = np.kron(RANDOM.integers(0, 9, (20, 20)), np.ones((3, 3), int)).astype(np.uint16)
GREY_PROFILE = plain_png.linear_profile(b"GRAY")


def header(data):
    return struct.unpack(">IIBB2xB", plain_png.chunks(data)[0][1])


def stored(data):
    """Return a PNG's samples or indices as they are."""
    width, height, depth, color_type, interlaced = header(data)
    packed = b"".join(part for kind, part in plain_png.chunks(data) if kind == b"IDAT")
    stream, channels = iter(zlib.decompress(packed)), plain_png.CHANNELS[color_type]
    samples = np.zeros((height, width, channels), int)
    for x, y, dx, dy in plain_png.ADAM7 if interlaced else [(0, 0, 1, 1)]:
        if (part := samples[y::dy, x::dx]).size:
            row_bits, step = part[0].size * depth, max(1, channels * depth // 8)
            raw = plain_png.unfilter(stream, len(part), -(-row_bits // 8), step)
            bits = np.unpackbits(raw, axis=1)[:, :row_bits].reshape(*part.shape, depth)
            part[:] = bits @ (1 << np.arange(depth)[::-1])
    return samples


def as_rgba(samples):
    samples = np.atleast_3d(samples).astype(int)
    opaque = np.full(samples.shape[:2], 65535)
    alpha = samples[..., -1] if samples.shape[2] in (2, 4) else opaque
    return np.dstack([samples[..., [0, 1, 2] if samples.shape[2] > 2 else [0, 0, 0]], alpha])


def decoded(data):
    """Return RGBA of 16 bits, with the colours under alpha 0."""
    if (depth := header(data)[2]) < 16:
        return plain_png.decode(data) * 257
    rgba = as_rgba(samples := stored(data))
    if key := dict(plain_png.chunks(data)).get(b"tRNS"):
        rgba[(samples == np.frombuffer(key, f">u{depth // 8}")).all(axis=2), 3] = 0
    return rgba


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def tiff(samples, **options):
    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def check_kept(before):
    after = fewhue.compress(before, lossless=True)
    assert after.lossless
    assert len(after) <= len(before)
    assert np.array_equal(decoded(after), decoded(before))
    if header(before)[3] == 3:
        assert np.array_equal(stored(after), stored(before))
        assert dict(plain_png.chunks(after))[b"PLTE"] == dict(plain_png.chunks(before))[b"PLTE"]
    if header(before)[3] in (0, 4):
        assert header(after)[3] in (0, 4)
    return after


def padded(data):
    """Return a PNG that is so large that it cannot stand in for the result."""
    parts = plain_png.chunks(data)
    first = [kind for kind, _ in parts].index(b"IDAT") + 1
    return plain_png.assemble([*parts[:first], *[(b"IDAT", b"")] * 400, *parts[first:]])


def test_every_pngsuite_file_keeps_its_samples(corpus):
    paths = sorted((corpus / "pngsuite").glob("[!x]*.png"))
    assert len(paths) > 150
    for path in paths:
        parts = plain_png.chunks(path.read_bytes())
        data = plain_png.assemble([part for part in parts if part[0] != b"eXIf"])  # It may turn.
        check_kept(data)
        check_kept(padded(data))


KINDS = [(1, 1), (1, 2), (1, 4), *((c, depth) for c in (1, 2, 3, 4) for depth in (8, 16))]


def patterns(channels, depth):
    white, (y, x) = (1 << depth) - 1, np.indices((37, 45))
    noise = np.random.default_rng(depth).integers(0, white + 1, (37, 45, channels))
    ramp = np.dstack([(x * (c + 1) + y * 3) * white // 300 for c in range(channels)])
    yield from (noise, ramp, noise[y // 9, x // 9], noise[:1, :1], noise[:, :1], noise[:1])
    yield noise[..., [0] * channels]
    if channels in (2, 4):
        shape = ((x + y) % 7 > 2)[..., None]
        yield np.dstack([noise[..., :-1], shape * white])  # many colours under alpha 0
        yield np.dstack([np.where(shape, noise[..., :-1] | 1, 2), shape * white])  # one, its own
        yield np.dstack([np.where(shape, noise[..., :-1], noise[0, 3, :-1]), shape * white])
        yield np.dstack([np.where(shape, noise[..., :-1] % 2 * white, 0), shape * white])
        yield np.dstack([noise[..., :-1], 0 * shape])


@pytest.mark.parametrize(("channels", "depth"), KINDS)
def test_every_kind_of_png_keeps_its_samples(channels, depth):
    for samples in patterns(channels, depth):
        before = padded(plain_png.encode(samples, depth))
        assert check_kept(before) != before
        if channels in (1, 3):
            key = samples[0, 0].astype(">u2").tobytes()
            check_kept(padded(plain_png.encode(samples, depth, tRNS=key)))


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("samples", [DEEP, np.dstack([LABELS, LABELS * 99])], ids=["noise", "mask"])
def test_16_bit_grey_is_kept_by_default(samples, channels):
    data = fewhue.compress(padded(plain_png.encode(samples[..., :channels], 16)))
    assert data.lossless
    assert np.array_equal(decoded(data), as_rgba(samples[..., :channels]))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (Image.fromarray(LABELS), LABELS),
        (Image.frombytes("I;16B", (60, 60), LABELS.astype(">u2").tobytes()), LABELS),
        (tiff(LABELS, byteorder=">"), LABELS),
        (tiff(LABELS.astype(np.int16)), LABELS),
        (tiff(LABELS, photometric="miniswhite"), 65535 - LABELS),
        (tiff(DEEP[..., :3], compression="zlib"), DEEP[..., :3]),
        (tiff(DEEP, byteorder=">", extrasamples=[2]), DEEP),
        (tiff(DEEP, extrasamples=[0]), DEEP[..., :3]),
        (b"P5 60 60 65535\n" + LABELS.astype(">u2").tobytes(), LABELS),
        (b"P6 21 19 65535\n" + DEEP[..., :3].astype(">u2").tobytes(), DEEP[..., :3]),
        (b"P3 1 1 1023\n0 1 1023\n", [[[0, 64, 65535]]]),
    ],
    ids=lambda _: "",
)
def test_other_sources_keep_their_16_bits(source, expected):
    data = fewhue.compress(source, lossless=True)
    assert data.lossless
    assert np.array_equal(decoded(data), as_rgba(expected))


def test_12_bits_are_scaled_to_16():
    data = tiff(np.frombuffer(b"\x00\x1f\xff\0", "<u2").reshape(1, 2))
    bits = struct.pack("<HHI", 258, 3, 1)
    data = fewhue.compress(data.replace(bits + b"\x10", bits + b"\x0c"))
    assert stored(data).ravel().tolist() == [16, 65535]


@pytest.mark.parametrize("turn", range(1, 9))
def test_16_bit_samples_are_turned_upright(turn):
    places = Image.fromarray(np.arange(19 * 21, dtype=np.int32).reshape(19, 21))
    places.getexif()[274] = turn
    exif = places.getexif().tobytes()[6:]
    order = np.asarray(ImageOps.exif_transpose(places))
    for samples in (DEEP[..., 0], DEEP[..., :3]):
        as_png = padded(plain_png.encode(samples, 16, eXIf=exif))
        for source in (as_png, tiff(samples, extratags=[(274, 3, 1, turn)])):
            expected = as_rgba(samples).reshape(-1, 4)[order]
            assert np.array_equal(decoded(fewhue.compress(source, lossless=True)), expected)


@pytest.mark.parametrize(
    ("samples", "request_"),
    [
        (LABELS, {"colors": 16}),
        (LABELS, {"format": "gif"}),
        (np.dstack([LABELS] * 2), {"background": "white"}),
        (np.dstack([LABELS, LABELS.T, LABELS]), {}),
    ],
)
def test_rounding_that_leaves_nearly_nothing_is_refused(samples, request_):
    with pytest.raises(WouldLoseError, match=r"^image: rounding .* values into 1"):
        fewhue.compress(plain_png.encode(samples, 16), **request_)


@pytest.mark.parametrize(
    ("source", "cause", "request_"),
    [
        (tiff(np.float32(DEEP[..., 0] / 65535)), "floating-point", {}),
        (DEEP[..., 0] / 65535, "floats", {}),
        (tiff(np.moveaxis(DEEP[:5, :9, :3], 2, 0), photometric=2, planarconfig=2), "depth", {}),
        (tiff(DEEP[:9, :9], extrasamples=[1]), "depth", {}),
        (Image.new("CMYK", (9, 9)), "CMYK", {}),
        (plain_png.encode(DEEP[:9, :9], 16), "background", {"background": "red"}),
        (
            saved(Image.new("L", (9, 9), 55), "tiff", icc_profile=GREY_PROFILE),
            "sRGB",
            {"keep": ["red"]},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_samples_that_cannot_be_kept_are_never_called_lossless(source, cause, request_):
    assert not fewhue.compress(source, **request_).lossless
    for exact in ({"lossless": True}, {"quality": 100}):
        with pytest.raises(ValueError, match=f"lossless cannot keep .*{cause}"):
            fewhue.compress(source, **exact, **request_)


@pytest.mark.parametrize(("factor", "is_lossless"), [(257, True), (256, False)])
def test_8_bit_colour_stored_in_16_gets_its_values_back(factor, is_lossless):
    samples = DEEP[:9, :9].astype(int) >> 8 | 1
    data = fewhue.compress(padded(plain_png.encode(samples * factor, 16)))
    assert data.lossless == is_lossless
    assert np.array_equal(plain_png.decode(data), samples)


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("channels", [1, 2])
def test_a_grey_profile_stays_unless_a_palette_is_asked_for(channels, depth):
    samples = DEEP[..., :channels] >> (16 - depth)
    before = padded(plain_png.encode(samples, depth, iCCP=b"a\0\0" + zlib.compress(GREY_PROFILE)))
    after = fewhue.compress(before)
    assert after.lossless
    assert after != before
    assert np.array_equal(stored(after), samples)
    assert Image.open(io.BytesIO(after)).info["icc_profile"] == GREY_PROFILE
    converted = fewhue.compress(before, colors=200)
    assert not converted.lossless
    assert "icc_profile" not in Image.open(io.BytesIO(converted)).info


def test_binary_alpha_becomes_a_colour_key(photo):
    shown = (np.indices((90, 90)).sum(axis=0) % 11 > 3)[..., None]
    sprite = np.dstack([photo[:90, :90] | 1, np.full((90, 90), 255, np.uint8)]) * shown
    data = fewhue.compress(sprite, lossless=True)
    assert header(data)[3] == 2
    assert np.array_equal(plain_png.decode(data), sprite)
    assert header(fewhue.compress(sprite[..., 2:]))[3] == 4  # Readers of grey may ignore a key.


def test_8_bit_grey_gets_fewer_bits_only_if_lossless_is_asked_for():
    mask = np.uint8(LABELS % 2 * 255)
    assert header(fewhue.compress(mask))[2:4] == (8, 0)
    assert header(fewhue.compress(mask, lossless=True))[2:4] == (1, 0)


def compressible_pictures(height, width):
    random, (y, x) = np.random.default_rng(1), np.indices((height, width))
    yield random.integers(0, 256, (7, 90, 3))[y % 7, x % 90]
    yield random.integers(0, 256, (width + 5 * height, 3))[x + 5 * y]
    yield random.integers(0, 256, (300, 3))[random.integers(0, 300, (height, width))]
    yield random.integers(0, 256, (height, width, 3)) * (y % 16 == 0)[..., None]
    yield np.dstack([np.hypot(x, y) / 2, x * 0.3, y * 0.7])
    yield np.dstack([x * 255 / width, y * 255 / height, (x + y) * 255 / (width + height)])
    yield np.dstack([x * y, x + y, x - y])


@pytest.mark.parametrize("shape", [(40, 50), (300, 400), (3000, 9), (2000, 1), (2, 12000)])
def test_a_lossless_file_that_just_fits_is_never_missed(shape):
    for picture in compressible_pictures(*shape):
        pixels = np.uint8(picture.astype(int) % 256)
        exact = fewhue.compress(pixels, lossless=True)
        assert np.array_equal(Image.open(io.BytesIO(exact)).convert("RGB"), pixels)
        assert fewhue.compress(pixels, max_bytes=len(exact)) == exact


def test_threads_change_no_byte(photo):
    pixels = np.tile(photo, (3, 2, 1))
    pixels[500:900] //= 64
    data = fewhue.compress(pixels, lossless=True, threads=1)
    assert fewhue.compress(pixels, lossless=True, threads=3) == data
    assert np.array_equal(Image.open(io.BytesIO(data)), pixels)
