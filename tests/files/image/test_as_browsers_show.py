"""What browsers ignore in a file takes no effect, and what they forgive is read."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
import plain_png
from pictures import noise

PIXELS = noise(12, 20) // 128 * 128
TURNED = Image.Exif()
TURNED.update({274: 6, 33432: "Ada"})
EXIF = TURNED.tobytes()[6:]
XMP = b'<x xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/>'
LOOKS = {
    b"gAMA": struct.pack(">I", 100000),
    b"cHRM": struct.pack(">8I", 31270, 32900, 70800, 29200, 17000, 79700, 13100, 4600),
    b"cICP": bytes([9, 13, 0, 1]),
    b"iCCP": b"linear\0\0" + zlib.compress(plain_png.linear_profile()),
    b"tRNS": bytes(6),
    b"eXIf": EXIF,
}


def png(early=(), late=()):
    header, pixels, end = plain_png.chunks(plain_png.encode(PIXELS))
    return plain_png.assemble([header, *early, pixels, *late, end])


def damaged(data, kind):
    start = data.index(kind)
    end = start + 4 + int.from_bytes(data[start - 4 : start], "big")
    return data[:end] + bytes(4) + data[end + 4 :]


def assert_is_shown_plainly(data):
    passed_on = fewhue.compress(data, max_bytes=10**6)
    for result in (fewhue.quantize(data).to_bytes(), fewhue.compress(data), passed_on):
        assert np.array_equal(plain_png.decode(result), plain_png.as_rgba(PIXELS))
        assert not dict(plain_png.chunks(result)).keys() & LOOKS.keys()


@pytest.mark.parametrize("kind", LOOKS)
def test_a_tag_that_is_late_or_damaged_takes_no_effect(kind):
    assert_is_shown_plainly(png(late=[(kind, LOOKS[kind])]))
    assert_is_shown_plainly(damaged(png([(kind, LOOKS[kind])]), kind))


def test_late_exif_and_damaged_text_still_give_the_notice():
    for data in png(late=[(b"eXIf", EXIF)]), damaged(png([(b"tEXt", b"Copyright\0Ada")]), b"tEXt"):
        assert (b"tEXt", b"Copyright\0Ada") in plain_png.chunks(fewhue.compress(data))


def test_an_orientation_in_text_takes_no_effect():
    raw = b"Raw profile type exif\0\nexif\n%d\n%s" % (len(EXIF), EXIF.hex().encode())
    assert_is_shown_plainly(png([(b"tEXt", raw)]))
    assert_is_shown_plainly(png([(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + XMP)]))


@pytest.mark.parametrize("format", ["jpeg", "webp"])
def test_an_orientation_in_xmp_takes_no_effect(format):
    Image.fromarray(PIXELS).save(file := io.BytesIO(), format, xmp=XMP)
    for source in file.getvalue(), Image.open(file):
        assert fewhue.quantize(source).indices.shape == PIXELS.shape[:2]


def animation(format, count=3):
    first, *rest = (Image.fromarray(np.roll(PIXELS, n, 1)) for n in range(count))
    first.save(file := io.BytesIO(), format, save_all=True, append_images=rest, duration=50)
    return file.getvalue()


@pytest.mark.parametrize("kind", [b"IHDR", b"IDAT", b"acTL", b"fcTL", b"fdAT"])
def test_a_bad_checksum_on_the_pixels_is_an_error(kind):
    with pytest.raises(fewhue.DecodeError, match=f"checksum in chunk {kind.decode()}"):
        fewhue.compress(damaged(animation("png"), kind))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("end", [b"", bytes(99), b";" + bytes(99), b"\0;", b"!\xfe\2hi\0"])
def test_a_gif_needs_no_trailer_and_may_be_padded(end, count):
    whole = animation("gif", count)
    result = fewhue.compress(whole[:-1] + end)
    assert result == fewhue.compress(whole)
    assert len(list(ImageSequence.Iterator(Image.open(io.BytesIO(result))))) == count


@pytest.mark.parametrize("palette", [[], [(b"PLTE", b"")]], ids=["missing", "empty"])
@pytest.mark.parametrize("call", [fewhue.quantize, fewhue.compress, fewhue.load_palette])
def test_indices_without_a_palette_are_an_error(call, palette, tmp_path):
    whole = fewhue.quantize(np.uint8([[[255, 0, 0], [0, 0, 255]]])).to_bytes("png")
    header, _, *rest = plain_png.chunks(whole)
    (tmp_path / "a.png").write_bytes(plain_png.assemble([header, *palette, *rest]))
    with pytest.raises(fewhue.DecodeError, match=r"a\.png.*no palette"):
        call(tmp_path / "a.png")
