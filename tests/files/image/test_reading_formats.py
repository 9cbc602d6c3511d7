"""Files that Pillow alone misreads: each is read rightly, or refused with its true cause."""

import base64
import io
import struct
import threading
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFile

import plain_png
from fewhue._files.animation.read import read_animation
from fewhue._files.color.metadata import Metadata
from fewhue._files.image.opening import read_header
from fewhue._files.image.read import read_image
from pictures import array_of

NOISE = np.random.default_rng(0).integers(0, 256, (19, 21, 5), dtype=np.uint8)
DEEP = NOISE.astype(np.uint16) * 256 + 100  # Its two bytes differ, so that a swap shows.
LABELS = (NOISE % 9).astype(np.uint16)


def pixels_of(data, **options):
    """Read a file, and a Pillow image of it where Pillow can open one; the two must agree."""
    pixels = array_of(read_image(io.BytesIO(data), **options))
    try:
        image = Image.open(io.BytesIO(data))
    except (OSError, ValueError, TypeError):
        return pixels.astype(int)
    for _ in range(2):
        assert np.array_equal(array_of(read_image(image, **options)), pixels)
    return pixels.astype(int)


def saved(pixels, format, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def tiff(samples, planar=False, **options):
    file = io.BytesIO()
    if samples.ndim == 3:
        options = {"photometric": "rgb", "planarconfig": 2 if planar else 1, **options}
    tifffile.imwrite(file, np.moveaxis(samples, 2, 0) if planar else samples, **options)
    return file.getvalue()


@pytest.mark.parametrize("samples", [NOISE, DEEP], ids=["8", "16"])
@pytest.mark.parametrize(("extra", "channels"), [((), 3), ((2,), 4), ((0,), 3), ((0, 0), 3)])
@pytest.mark.parametrize(
    "options", [{}, {"byteorder": ">"}, {"tile": (16, 16)}, {"compression": "zlib"}], ids=str
)
def test_planar_tiff(samples, extra, channels, options):
    data = tiff(samples[..., : 3 + len(extra)], planar=True, extrasamples=extra, **options)
    assert np.array_equal(pixels_of(data), NOISE[..., :channels])


def test_a_planar_tiff_that_pillow_has_already_garbled_is_refused():
    image = Image.open(io.BytesIO(tiff(DEEP[..., :3], planar=True)))
    image.load()
    with pytest.raises(ValueError, match="pass its path"):
        read_image(image)


@pytest.mark.parametrize("samples", [DEEP.astype(np.int32), np.float32(NOISE / 255)], ids="if")
@pytest.mark.parametrize("byteorder", "<>")
def test_compressed_deep_grey_tiff_in_either_byte_order(samples, byteorder):
    data = tiff(samples[..., 0], byteorder=byteorder, compression="zlib")
    assert np.abs(pixels_of(data) - NOISE[..., 0]).max() <= 1


def test_floating_point_tiff_can_start_at_white():
    data = tiff(np.float32(NOISE[..., 0] / 255), photometric="miniswhite")
    assert np.array_equal(pixels_of(data), 255 - NOISE[..., 0])


def bmp(bits, rows, *, masks=(), palette=b"", profile=b""):
    """A BMP that is two pixels wide, with the longest header if it has masks or a profile."""
    size = 124 if masks or profile else 40
    data = b"".join(row.ljust(-(-len(row) // 4) * 4, b"\0") for row in rows)
    fields = (size, 2, len(rows), 1, bits, 3 * bool(masks), len(data), 0, 0, len(palette) // 4, 0)
    header = struct.pack(f"<IiiHH{6 + len(masks)}I", *fields, *masks).ljust(size, b"\0")
    if profile:
        place = struct.pack("<3I", size + len(data), len(profile), 0)
        header = header[:56] + b"DEBM" + header[60:112] + place
    start = 14 + size + len(palette)
    return (
        struct.pack("<2sI4xI", b"BM", start + len(data), start) + header + palette + data + profile
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (bmp(32, [bytes([1, 2, 3, 0, 4, 5, 6, 128])]), [[3, 2, 1, 0], [6, 5, 4, 128]]),
        (bmp(32, [bytes([1, 2, 3, 0, 4, 5, 6, 0])]), [[3, 2, 1], [6, 5, 4]]),
        (bmp(32, [bytes(range(1, 9))], masks=(255 << 16, 255 << 8, 255)), [[3, 2, 1], [7, 6, 5]]),
        (
            bmp(16, [b"\x1f\x80\x1f\0"], masks=(31 << 10, 31 << 5, 31, 1 << 15)),
            [[0, 0, 255, 255], [0, 0, 255, 0]],
        ),
        (bmp(8, [b"\1\0"], palette=b"\0\0\0\0\xff\xff\xff\0"), [[255] * 3, [0] * 3]),
        (bmp(4, [b"\x21"], palette=b"\0\0\0\0\1\1\1\0\2\2\2\0"), [[2] * 3, [1] * 3]),
        (bmp(24, [b"\x37" * 6], profile=plain_png.linear_profile()), [[128] * 3] * 2),
    ],
    ids=["alpha", "no alpha", "no alpha mask", "1555", "black and white", "greys", "profile"],
)
def test_bmp(data, expected):
    assert pixels_of(data, srgb=True)[0].tolist() == expected


# White, black and (255, 0, 102) at each depth, encoded by OpenJPEG.
JPEG_2000 = {
    "16-bit": "DwEBDwEBDwEB/1IADAAAAAEBAAQEAAH/XAAEQID/kAAKAAAAAAAoAAH/k9/4kEAL+CKxTFvF38/8MBANV1F/"
    "3/iQEA1A/9k=",
    "12-bit lossy": "CwEBCwEBCwEB/1IADAAAAAEBAAQEAAD/XAAFQmAA/5AACgAAAAAAIwAB/5Pf4BgL+CKxYJDA+0CAD"
    "T/P5AwNM8//2Q==",
    "4-bit": "AwEBAwEBAwEB/1IADAAAAAEBAAQEAAH/XAAEQCD/kAAKAAAAAAAfAAH/k98gQAv4IX/PhCANX98gIA0//9k=",
}


@pytest.mark.parametrize("depth", JPEG_2000)
def test_white_stays_white_in_jpeg_2000(depth):
    header = struct.pack(">4H8IH", 0xFF4F, 0xFF51, 47, 0, 3, 1, 0, 0, 3, 1, 0, 0, 3)
    pixels = pixels_of(header + base64.b64decode(JPEG_2000[depth]))
    assert pixels[0].tolist() == [[255, 255, 255], [0, 0, 0], [255, 0, 102]]


@pytest.mark.parametrize("frames", [1, 2])
def test_the_nclx_tag_of_an_avif_is_its_colour_space(frames):
    more = [Image.new("RGB", (8, 8))] * (frames - 1)
    data = saved(np.full((8, 8, 3), 55, np.uint8), "avif", quality=100, append_images=more)
    linear = data.replace(b"nclx\0\1\0\x0d", b"nclx\0\1\0\x08")
    for content, level in ((data, 55), (linear, 128)):
        for source in (io.BytesIO(content), Image.open(io.BytesIO(content))):
            assert array_of(next(read_animation(source).frames)[0])[0, 0].tolist() == [level] * 3
    if frames == 1:
        assert read_image(io.BytesIO(data)).metadata == Metadata()
        assert read_image(io.BytesIO(linear)).metadata.cicp == bytes([1, 8, 0, 1])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tiff(np.float32(NOISE[..., :3])), "TIFF file .3 x 32-bit floating-point"),
        (tiff(np.float64(NOISE[..., 0])), "TIFF file .1 x 64-bit floating-point"),
        (tiff(NOISE[..., 0].view(np.int8)), "8-bit signed"),
        (tiff(np.tile(NOISE, 2), photometric="minisblack"), "10 x 8-bit"),
        (tiff(NOISE[..., :2], True, photometric="minisblack", extrasamples=[2]), "separate planes"),
        (tiff(NOISE[..., 0], bigtiff=True, byteorder=">"), "BigTIFF"),
        (bmp(16, [bytes(4)], masks=(0xF00, 0xF0, 0xF, 0xF000)), "BMP.*bitfields"),
        (bmp(64, [bytes(16)]), "BMP.*depth"),
        (saved(NOISE[..., 0], "jpeg").replace(b"\xc0\0\x0b\x08", b"\xc1\0\x0b\x0c"), "JPEG.*12"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_valid_file_is_not_called_corrupt(data, cause):
    with pytest.raises(ValueError, match=f"^image: unsupported kind of .*{cause}"):
        read_image(io.BytesIO(data))


@pytest.mark.parametrize(
    "data",
    [
        plain_png.encode(LABELS[..., 0], 16),
        plain_png.encode(LABELS[..., :3], 16),
        plain_png.encode(np.dstack([LABELS[..., 0], DEEP[..., 0]]), 16),
        plain_png.encode(np.array([[0, 1, 65535]]), 16),
        plain_png.encode(DEEP[..., 0] >> 4, 16),
        tiff(LABELS[..., :3]),
        tiff(LABELS[..., :3], compression="zlib", byteorder=">"),
        tiff(LABELS[..., :3], planar=True),
        tiff(NOISE[..., 0].astype(np.int16) + 200),
        tiff(NOISE[..., 0].astype(np.int32) + 200),
        tiff(np.float32(NOISE[..., 0] / 1e5)),
        saved(LABELS[..., 0], "jpeg2000"),
    ],
    ids=lambda _: "",
)
def test_deep_data_that_rounding_would_destroy_is_refused(data):
    for source in (io.BytesIO(data), Image.open(io.BytesIO(data))):
        with pytest.raises(ValueError, match="rounding"):
            read_image(source)


def test_deep_pictures_that_are_dim_or_flat_are_read(photo):
    dim = photo[::4, ::4].astype(np.uint16) * 32
    flat = LABELS * 7000
    black_logo = np.dstack([0 * DEEP[..., :3], DEEP[..., 3]])
    for samples in (dim, dim[..., 1], dim // 4, flat[..., 0], flat[..., :3], black_logo, 0 * dim):
        assert np.abs(pixels_of(plain_png.encode(samples, 16)) - samples / 257).max() < 1


KEYWORDS = "gamma srgb cicp chromaticity dpi transparency icc_profile exif interlace bbox xmp loop"


@pytest.mark.parametrize("keyword", KEYWORDS.split())
@pytest.mark.parametrize("text", [b"12", b"1234", b"12345678"])
def test_png_text_is_never_taken_for_a_tag(keyword, text):
    pixels, chunk = NOISE[..., :3], keyword.encode() + b"\0" + text
    tags = {"gAMA": struct.pack(">I", 100000), "pHYs": struct.pack(">IIB", 11811, 11811, 1)}
    data = plain_png.encode(pixels, **tags, tEXt=chunk)
    assert np.array_equal(pixels_of(data), pixels)
    assert read_image(io.BytesIO(data)).metadata == Metadata(gamma=1.0, dpi=(300, 300))
    image = Image.fromarray(pixels)
    image.info[keyword] = text.decode()
    assert np.array_equal(array_of(read_image(image)), pixels)
    assert read_image(image).metadata == Metadata()


def test_png_text_and_profiles_may_be_long():
    padding = bytes(2_000_000)
    profile = plain_png.linear_profile() + padding
    data = plain_png.encode(
        NOISE[..., :3],
        iCCP=b"name\0\0" + zlib.compress(profile),
        zTXt=b"workflow\0\0" + zlib.compress(padding),
        iTXt=b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(padding),
    )
    picture = read_image(io.BytesIO(data))
    assert np.array_equal(array_of(picture), NOISE[..., :3])
    assert picture.metadata.icc_profile == profile


@pytest.mark.parametrize("format", ["qoi", "tga", "pcx", "ppm", "sgi", "dds", "jpeg2000", "ico"])
def test_the_rarer_formats_on_the_list_are_read(format):
    pixels = NOISE[:16, :16, :3]
    assert np.array_equal(pixels_of(saved(pixels, format)), pixels)


def test_formats_off_the_list_are_not_opened():
    photoshop = b"8BPS" + struct.pack(">H6xHIIHH12xH", 1, 1, 1, 1, 8, 1, 0) + b"\x80"
    for data in (saved(NOISE[..., :3], "eps"), photoshop):
        assert Image.open(io.BytesIO(data)).format in ("EPS", "PSD")
        with pytest.raises(ValueError, match="not an image in a known format"):
            read_image(io.BytesIO(data))


def test_the_pixel_limit_comes_before_an_icon_is_decoded(monkeypatch):
    inner = plain_png.encode(np.zeros((300, 300)))
    data = struct.pack("<3H4B2H2I", 0, 1, 1, 16, 16, 0, 0, 1, 32, len(inner), 22) + inner
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))
    assert read_header(io.BytesIO(data)).pixels == 90000
    with pytest.raises(ValueError, match="300x300 is over the limit"):
        read_image(io.BytesIO(data), max_pixels=1000)


@pytest.mark.parametrize("format", ["tiff", "webp"])
def test_other_code_keeps_pillows_limit_while_we_read(monkeypatch, format):
    data = saved(
        NOISE[..., :3], format, append_images=[Image.new("RGB", (21, 19))] * (format == "webp")
    )
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    guarded = []

    def open_with_pillow():
        try:
            Image.open(io.BytesIO(data))
            guarded.append(False)
        except Image.DecompressionBombError:
            guarded.append(True)

    class Watched(io.BytesIO):
        def read(self, *count):
            thread = threading.Thread(target=open_with_pillow)
            thread.start()
            thread.join()
            return super().read(*count)

    for _ in read_animation(Watched(data)).frames:
        open_with_pillow()
    assert set(guarded) == {True}


def regions(ids):
    return np.kron(np.reshape(ids, (10, -1)), np.ones((8, 8), int)).astype(np.uint16)


def ppm(samples, magic="P6"):
    plain = " ".join(map(str, samples.flat)).encode()
    body = samples.astype(">u2").tobytes() if magic == "P6" else plain
    return f"{magic} {samples.shape[1]} {samples.shape[0]} 65535\n".encode() + body


def sgi(samples):
    header = struct.pack(">HBB4H", 474, 0, 2, 3, *samples.shape[1::-1], 3).ljust(512, b"\0")
    return header + np.moveaxis(samples[::-1], 2, 0).astype(">u2").tobytes()


@pytest.mark.parametrize(
    "data",
    [
        tiff(LABELS[..., :3] * 120, planar=True),
        ppm(LABELS[..., :3]),
        ppm(LABELS[..., :3], "P3"),
        sgi(LABELS[..., :3] * 120),
    ],
    ids=["planar", "ppm", "plain ppm", "sgi"],
)
def test_colour_labels_are_never_merged(data):
    with pytest.raises(ValueError, match="rounding"):
        read_image(io.BytesIO(data))


def test_deep_files_that_lose_nothing_to_see_are_read(photo):
    mask = regions(range(0, 40000, 1000))
    assert len(np.unique(pixels_of(tiff(mask)))) == 40
    grain = np.random.default_rng(0).integers(0, 4, photo.shape[:2], np.uint16)
    on_white = np.pad(photo[..., 1] * np.uint16(256) + grain * 16, 300, constant_values=65535)
    assert np.abs(pixels_of(tiff(on_white)) - on_white / 257).max() <= 0.5
    for samples in (DEEP[..., :3], 0 * DEEP[..., :3]):
        assert np.abs(pixels_of(ppm(samples)) - samples / 257).max() <= 0.5
    assert np.array_equal(pixels_of(sgi(DEEP[..., :3])), NOISE[..., :3])


@pytest.mark.parametrize(("kind", "order"), [(1, [3, 2, 1, 0]), (3, [3, 0, 1, 2])])
@pytest.mark.parametrize("channels", [3, 4])
def test_sun_raster_has_its_spare_byte_first(kind, order, channels):
    stored = NOISE[..., :4] * np.uint8([1, 1, 1, channels == 4])
    header = struct.pack(">8I", 0x59A66A95, 21, 19, 32, stored.size, kind, 0, 0)
    assert np.array_equal(pixels_of(header + stored[..., order].tobytes()), NOISE[..., :channels])
