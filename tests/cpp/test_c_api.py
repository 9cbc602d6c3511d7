"""<fewhue/fewhue.h>, from C99 and through ctypes."""

import ctypes
import io
import re
import sys
import zlib
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_ssize_t, c_void_p

import numpy as np
import pytest
from builds import ADDRESS, GCC_STATIC, NATIVE, case
from PIL import Image

from digests import frozen_cases, scene
from proofs import ROOT, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's libraries")
DITHERS = ["none", "floyd-steinberg", "atkinson", "bayer", "blue-noise"]
FILES = {
    "compress": {},
    "compress-best": {"effort": 1},
    "compress-quality": {"quality": 60},
    "compress-budget": {"max_bytes": 5000},
    "compress-gif": {"format": 1},
    "compress-lossless": {"lossless": 1},
    "gif": {"format": 1},
    "gif-quality": {"format": 1, "quality": 70},
    "apng": {},
    "apng-quality": {"quality": 91},
}


def structure(**fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


Picture = structure(
    pixels=c_void_p, width=c_int, height=c_int, channels=c_int, bits=c_int, stride=c_ssize_t
)
Options = structure(
    size=c_size_t,
    colors=c_int,
    keep_count=c_int,
    keep=c_void_p,
    effort=c_int,
    dither=c_int,
    dither_strength=c_double,
    quality=c_double,
    max_bytes=c_int64,
    format=c_int,
    lossless=c_int,
    plays=c_int,
    threads=c_int,
    progress=c_void_p,
    user=c_void_p,
)
Result = structure(
    status=c_int,
    message=c_char_p,
    data=c_void_p,
    size=c_size_t,
    palette=c_void_p,
    colors=c_int,
    lossless=c_int,
    score=c_double,
)
FrameSource = ctypes.CFUNCTYPE(c_int, c_size_t, POINTER(Picture), POINTER(c_double), c_void_p)


def call(name, *arguments, **options):
    """Return the result's data, palette and score."""
    library = ctypes.CDLL(NATIVE.library("fewhue"))
    function = library[f"fewhue_{name}"]
    function.restype = POINTER(Result)
    pointer = function(*arguments, byref(Options(size=ctypes.sizeof(Options), **options)))
    result = pointer.contents
    assert (result.status, result.message) == (0, b"")
    data = ctypes.string_at(result.data, result.size)
    palette = np.frombuffer(ctypes.string_at(result.palette, 4 * result.colors), np.uint8)
    score = result.score
    library.fewhue_free(pointer)
    return data, palette.reshape(-1, 4), score


def picture_of(pixels):
    height, width, channels = pixels.shape
    return Picture(pixels.ctypes.data, width, height, channels, 8 * pixels.itemsize)


def animate(frames, **options):
    def source(number, frame, milliseconds, _):
        if number < len(frames):
            frame[0], milliseconds[0] = picture_of(frames[number]), 40
        return number < len(frames)

    return call("animate", FrameSource(source), None, **options)[0]


def output_of(one):
    frames = [scene(one.width, one.height, one.alpha, frame) for frame in range(3)]
    image = byref(picture_of(frames[0]))
    options = {"colors": one.colors % 256, "dither": DITHERS.index(one.dither)}
    options |= FILES.get(one.operation, {})
    if one.operation.startswith("compress"):
        return call("compress", image, **options)[0]
    if one.operation in FILES:
        return animate(frames, **options)
    given = np.asarray(Image.fromarray(scene(16, 16, one.alpha)).convert("RGBA")).reshape(-1, 4)
    more = (given[-one.colors :].ctypes, one.colors) if one.operation == "remap" else ()
    indices, palette, _ = call(one.operation, image, *more, **options)
    return indices + palette[:, :3].tobytes() + palette[:, 3].tobytes()


@pytest.mark.parametrize("operation", ["quantize", "remap", *FILES])
def test_it_gives_the_frozen_digests(operation):
    usual = (operation, "auto", "perceptual", 0, 0)
    cases = [
        c
        for c in frozen_cases()
        if (c.operation, c.method, c.space, c.linear_light, c.threads) == usual
    ]
    assert cases
    assert [c for c in cases if f"{zlib.crc32(output_of(c)):08x}" != c.digest] == []


def test_sixteen_bits_can_be_kept():
    grey = np.random.default_rng(0).integers(0, 65536, (9, 7, 1), np.uint16)
    file, _, score = call("compress", byref(picture_of(grey)), lossless=1)
    assert np.array_equal(Image.open(io.BytesIO(file)), grey[..., 0])
    assert score == 100


@pytest.mark.parametrize(("plays", "repeats"), [(0, 0), (1, None), (3, 2)])
def test_how_often_an_animation_plays(plays, repeats):
    file = animate([scene(40, 24, False, frame) for frame in range(2)], format=1, plays=plays)
    assert Image.open(io.BytesIO(file)).info.get("loop") == repeats


@pytest.mark.parametrize("build", [case(NATIVE), case(ADDRESS, "quick"), case(GCC_STATIC, "long")])
def test_a_c99_program_builds_with_pkg_config(build):
    program = build.c_program(ROOT / "tests/cpp/c_client.c", "fewhue", "pkgconfig")
    # The address sanitizer cannot run with a limit on memory.
    command = '"$0"' if build is ADDRESS else 'ulimit -v 1000000; "$0" limited'
    run("sh", "-c", command, program, env={"LD_LIBRARY_PATH": str(build.installed / "lib")})


def test_the_manual_compiles_and_runs(tmp_path):
    manual = (ROOT / "docs/cpp.md").read_text("utf-8")
    (source := tmp_path / "manual.c").write_text(re.search(r"```c\n(.*?)```", manual, re.S)[1])
    program = NATIVE.c_program(source, "fewhue", "pkgconfig")
    assert "a PNG of" in run(program, env={"LD_LIBRARY_PATH": str(NATIVE.installed / "lib")})
