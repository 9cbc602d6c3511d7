"""What the commands do with PNGs of 16 bits a sample."""

import zlib
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, photo, run, shown, succeed

import fewhue
import plain_png

RGBA = np.dstack([photo(0, 61, 45), photo(1, 61, 45)[..., 0] | 224]).astype(int)
BANDS = {"RGB": slice(3), "RGBA": slice(4)}


def interlaced(samples):
    passes = (samples[y::dy, x::dx] for x, y, dx, dy in plain_png.ADAM7)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for part in passes for row in part)
    (_, header), _, end = plain_png.chunks(plain_png.encode(samples, 16))
    parts = [(b"IHDR", header[:-1] + b"\1"), (b"IDAT", zlib.compress(rows)), end]
    return plain_png.assemble(parts)


def paeth_filtered(samples):
    raw = samples.astype(">u2").view(np.uint8).reshape(*samples.shape[:2], -1).astype(int)
    padded = np.pad(raw, ((1, 0), (1, 0), (0, 0)))
    near = np.stack([padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]])
    guess = np.choose(abs(near[0] + near[1] - near[2] - near).argmin(0), near)
    rows = zlib.compress(b"".join(b"\4" + np.uint8(row % 256).tobytes() for row in raw - guess))
    header, _, end = plain_png.chunks(plain_png.encode(samples, 16))
    pieces = [(b"IDAT", rows[start : start + 999]) for start in range(0, len(rows), 999)]
    return plain_png.assemble([header, *pieces, end])


def write(data):
    Path("in").mkdir(exist_ok=True)
    Path("in/a.png").write_bytes(data)
    return data


@pytest.mark.parametrize("encode", [interlaced, paeth_filtered])
@pytest.mark.parametrize("factor", [257, 256])
@pytest.mark.parametrize("bands", ["RGB", "RGBA"])
def test_in_place_only_samples_that_are_really_8_bit_are_replaced(bands, factor, encode):
    samples = np.ascontiguousarray(RGBA[..., BANDS[bands]] * factor)
    before = write(encode(samples))
    succeed("compress in --in-place")
    assert len(files()["in/a.png"]) < len(before)
    assert abs(shown("in/a.png", "RGBA") - plain_png.as_rgba(RGBA[..., BANDS[bands]])).mean() < 8
    samples[-2, -1, -1] ^= 1
    before = write(encode(samples))
    result = run("compress in --in-place")
    assert (result.status, files()["in/a.png"]) == (0, before)
    assert "16-bit" in result.err


def test_a_tree_gets_true_16_bit_colour_compressed():
    before = write(plain_png.encode(RGBA * 256 + RGBA[::-1], 16))
    succeed("compress in -o out")
    assert len(files()["out/a.png"]) < len(before) / 3
    assert abs(shown("out/a.png", "RGBA") - RGBA).mean() < 8


@pytest.mark.parametrize("bands", [slice(1), slice(2, 4)], ids=["L", "LA"])
def test_16_bit_grey_is_compressed_unless_it_would_be_rounded(bands):
    before = write(plain_png.encode((RGBA * 256 + RGBA[::-1])[..., bands], 16))
    for number, loss in enumerate(["--quality 70", "-c 256", "--max-bytes 3k --quality 70"]):
        status = run(f"compress in -o {number} {loss}").status
        assert status or files()[f"{number}/a.png"] == before
        assert "16-bit" in run(f"compress in --in-place {loss}").err
        assert files()["in/a.png"] == before
    succeed("compress in -o out")
    succeed("compress in -o roomy --max-bytes 1M")
    succeed("compress in --in-place")
    assert (exact := fewhue.compress(before)).lossless
    assert files()["in/a.png"] == files()["out/a.png"] == exact != before
    assert files()["roomy/a.png"] == fewhue.compress(before, lossless=True)


def test_lossless_replaces_true_16_bit_colour():
    before = write(plain_png.encode(RGBA * 256 + RGBA[::-1], 16))
    succeed("compress in --in-place --lossless")
    assert files()["in/a.png"] == fewhue.compress(before, lossless=True) != before
