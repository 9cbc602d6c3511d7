"""The drop-in for libimagequant: its calls, and Debian's programs running on it."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_uint32, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from builds import ADDRESS, NATIVE, case
from PIL import Image, ImageSequence

from fewhue.metrics import ssimulacra2
from pictures import distinct, noise, soft_disc, squared_error, with_alpha
from proofs import ROOT, require, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's libraries")
REAL = Path(
    "/usr/lib",
    f"{os.uname().machine}-linux-gnu" if os.name == "posix" else "",
    "libimagequant.so.0",
)
CLEAR, RED, BLUE = (0, 0, 0, 0), (255, 0, 0, 255), (0, 0, 255, 255)
COPY_PIXELS = 16


@cache
def library():
    return ctypes.CDLL(NATIVE.library("imagequant"))


def liq(name, *arguments, returns=None):
    """Call a function, which must succeed. Tuples are colours, and floats are doubles."""

    def passed(value):
        if isinstance(value, tuple):  # A struct of four bytes travels as a word does.
            return c_uint32.from_buffer_copy(bytes(value))
        return c_double(value) if isinstance(value, float) else getattr(value, "ctypes", value)

    function = library()[f"liq_{name}"]
    function.restype = returns or (c_void_p if "create" in name else c_int)
    answer = function(*map(passed, arguments))
    assert function.restype is not c_void_p or answer
    assert function.restype is not c_int or returns or answer == 0
    return c_void_p(answer) if function.restype is c_void_p else answer


def attributes(colors=256):
    attr = liq("attr_create")
    liq("set_max_colors", attr, colors)
    return attr


def image_of(pixels, gamma=0.0):
    return liq("image_create_rgba", attributes(), pixels, *pixels.shape[1::-1], gamma)


def quantized(source, attr, kind="image"):
    result = c_void_p()
    liq(f"{kind}_quantize", source, attr, byref(result))
    return result


def palette_of(result):
    address = liq("get_palette", result, returns=c_void_p).value
    entries = ctypes.string_at(address + 4, 4 * c_uint32.from_address(address).value)
    return np.frombuffer(entries, np.uint8).reshape(-1, 4)


def remapped(result, image):
    shape = [liq(f"image_get_{side}", image, returns=c_int) for side in ("height", "width")]
    indices = np.empty(shape, np.uint8)
    liq("write_remapped_image", result, image, indices, c_size_t(indices.size))
    return palette_of(result)[indices]


def shown(image, attr):
    return remapped(quantized(image, attr), image)


@pytest.fixture(scope="module")
def opaque(photo):
    return with_alpha(photo[::2, ::2], 255)


@pytest.fixture(scope="module")
def icon(photo):
    return soft_disc(photo[::4, ::4])


class TestCalls:
    def test_it_exports_what_the_header_declares(self):
        header = (ROOT / "cpp/imagequant/libimagequant.h").read_text()
        declared = re.findall(r"^LIQ_EXPORT [^(]*\b(liq_\w+)\(", header, re.M)
        assert len(declared) == 50
        exported = run("nm", "-Dj", "--defined-only", NATIVE.library("imagequant")).split()
        assert sorted(exported) == sorted(declared)

    def test_rows_may_lie_anywhere_or_come_from_a_callback(self, icon):
        def get_row(out, y, width, _):
            ctypes.memmove(out, icon[y].ctypes.data, 4 * width)

        def pointers(rows):
            return np.uintp([row.ctypes.data for row in rows])

        attr, size = attributes(), icon.shape[1::-1]
        expected = shown(image_of(icon), attr)
        callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_int, c_void_p)(get_row)
        assert np.array_equal(
            shown(liq("image_create_custom", attr, callback, None, *size, 0.0), attr), expected
        )
        for rows in (
            icon[::-1].copy()[::-1],
            [np.tile(r, (1 + y % 3, 1)) for y, r in enumerate(icon)],
        ):
            given, out = pointers(rows), np.zeros((len(icon), size[0] + 3), np.uint8)[::-1]
            image = liq("image_create_rgba_rows", attr, given, *size, 0.0)
            liq("write_remapped_image_rows", result := quantized(image, attr), image, pointers(out))
            assert np.array_equal(palette_of(result)[out[:, :-3]], expected)
            assert not out[:, -3:].any()

    @pytest.mark.parametrize("gamma", [1.0, 0.35])
    def test_gamma(self, opaque, gamma):
        result = quantized(image := image_of(opaque, gamma), attributes())
        assert np.abs(remapped(result, image) - opaque.astype(int)).mean() < 3
        liq("set_output_gamma", result, 0.5)
        expected = 255 * (opaque / 255) ** (0.5 / gamma)
        assert np.abs(remapped(result, image) - expected).mean() < 3

    def test_a_maximum_quality_takes_fewer_colours(self, opaque):
        counts = []
        for most in (0, 30, 60, 100):
            liq("set_quality", attr := attributes(), 0, most)
            result = quantized(image := image_of(opaque), attr)
            counts.append(len(palette_of(result)))
            if most in (30, 60):
                assert most <= liq("get_quantization_quality", result, returns=c_int) < most + 30
            error = squared_error(remapped(result, image), opaque).mean() / 6.3
            assert liq("get_remapping_error", result, returns=c_double) == pytest.approx(
                error, 0.15
            )
        assert counts == sorted(set(counts))

    def test_a_plain_background_does_not_hide_the_subject(self, opaque):
        page = np.full((512, 512, 4), 255, np.uint8)
        page[:32, :32] = opaque[::8, ::8]
        liq("set_quality", attr := attributes(), 0, 70)
        assert squared_error(shown(image_of(page), attr), page)[:32, :32].mean() < 100

    @pytest.mark.parametrize(("colors", "fixed"), [(8, [RED, BLUE, RED]), (2, [RED, BLUE, CLEAR])])
    def test_fixed_colours_come_last_and_the_palette_never_grows(self, icon, colors, fixed):
        image = image_of(icon)
        for color in fixed:
            liq("image_add_fixed_color", image, color)
        liq("set_dithering_level", result := quantized(image, attributes(colors)), c_float(1))
        palette = palette_of(result)
        assert len(palette) == colors
        assert np.array_equal(palette[-len(fixed) :], fixed[:colors])
        assert len(distinct(remapped(result, image))) > 1
        assert np.array_equal(palette_of(result), palette)

    def test_entries_with_alpha_come_first_or_the_clear_one_last(self, icon):
        alphas = palette_of(quantized(image_of(icon), attr := attributes()))[:, 3]
        assert alphas[0] == 0
        assert list(alphas == 255) == sorted(alphas == 255)
        liq("set_last_index_transparent", attr, 1, returns=c_int)
        assert np.array_equal(
            palette_of(quantized(image_of(icon), attr))[:, 3], np.roll(alphas, -1)
        )

    def test_an_importance_map_draws_the_entries(self, opaque):
        importance, image = np.zeros(opaque.shape[:2], np.uint8), image_of(opaque)
        errors = []
        for importance[:64, :64] in (0, 255):
            liq(
                "image_set_importance_map",
                image,
                importance,
                c_size_t(importance.size),
                COPY_PIXELS,
            )
            errors.append(squared_error(shown(image, attributes(16)), opaque)[:64, :64].mean())
        assert errors[1] < errors[0] / 2

    def test_what_the_background_shows_becomes_clear(self, opaque):
        behind, image = opaque.copy(), image_of(opaque)
        behind[100:, :, 1] ^= 128
        liq("image_set_background", image, image_of(behind))
        assert shown(image, attributes())[..., 3].all()
        liq("image_add_fixed_color", image, CLEAR)
        alpha = shown(image, attributes())[..., 3]
        assert not alpha[:100].any()
        assert alpha[100:].all()

    def test_a_histogram_weighs_counts_against_pixels(self):
        pixels = with_alpha(noise(100, 100) // 4, 255)
        colors = with_alpha(noise(1, 300) // 4 + 192, 255)[0].view(np.uint32)
        for count, least, most in [(1, 1, 8), (1000, 24, 31)]:
            histogram = liq("histogram_create", attr := attributes())
            liq("histogram_add_image", histogram, attr, image_of(pixels))
            entries = np.hstack([colors, np.full_like(colors, count)])
            liq("histogram_add_colors", histogram, attr, entries, len(entries), 0.0)
            palette = palette_of(quantized(histogram, attributes(32), "histogram"))
            assert len(palette) == 32
            assert least <= (palette[:, 0] > 128).sum() <= most

    def test_progress_rises_to_100(self, opaque):
        seen = []
        record = ctypes.CFUNCTYPE(c_int, c_float, c_void_p)(lambda p, _: seen.append(p) or 1)
        liq("attr_set_progress_callback", attr := attributes(), record, None, returns=c_int)
        liq("set_quality", attr, 0, 50)
        quantized(image_of(opaque), attr)
        assert seen == sorted(seen)
        assert (seen[0], seen[-1]) == (0, 100)


@pytest.mark.parametrize("build", [case(NATIVE, "quick"), case(ADDRESS, "quick")])
def test_a_client_of_our_header_gets_the_same_answers_from_both(build):
    require(REAL.exists(), "libimagequant0")
    folder, source = "fewhue-imagequant", ROOT / "tests/cpp/imagequant_client.c"
    theirs = run(NATIVE.c_program(source, "imagequant", f"{folder}/pkgconfig"))
    program = build.c_program(source, "imagequant", f"{folder}/pkgconfig")
    env = {"LD_LIBRARY_PATH": str(build.installed / "lib" / folder)}
    assert f"{folder}/{REAL.name}" in run("ldd", program, env=env)
    assert run(program, env=env).splitlines() == theirs.splitlines()
    assert set(re.findall(r"blocks = (.*)", theirs)) == {"0"}


PILLOW = "import sys, PIL.Image as I; I.open(sys.argv[1]).quantize(method=3).save(sys.argv[2])"
PNGQUANT = ["/usr/bin/pngquant", "in.png", "--force", "--output", "out.png"]


@pytest.mark.proof("quick")
class TestClients:
    @pytest.fixture(autouse=True)
    def in_scratch(self, tmp_path, monkeypatch):
        require(REAL.exists() and shutil.which("vips"), "libvips-tools, pngquant and python3-pil")
        monkeypatch.chdir(tmp_path)

    @staticmethod
    def on_both(*command):
        """Return the frames and the size of the output: libimagequant's, and then ours."""
        outputs = []
        for folder in (REAL.parent, NATIVE.library("imagequant").parent):
            run(*command, env={"LD_LIBRARY_PATH": str(folder), "PYTHONPATH": ""})
            (path,) = Path().glob("out.*")
            with Image.open(path) as image:
                frames = [np.asarray(f.convert("RGBA")) for f in ImageSequence.Iterator(image)]
            outputs.append((np.vstack(frames), path.stat().st_size))
        return outputs

    def assert_as_good(self, pixels, *command, larger=1.03):
        (theirs, their_size), (ours, size) = self.on_both(*command)
        assert ssimulacra2(pixels, ours) > ssimulacra2(pixels, theirs)
        assert size < their_size * larger
        return ours

    @pytest.mark.parametrize("picture", ["opaque", "icon"])
    @pytest.mark.parametrize(
        "command",
        [
            ["vips", "pngsave", "in.png", "out.png", "--palette"],
            ["/usr/bin/python3", "-c", PILLOW, "in.png", "out.png"],
            PNGQUANT,
            [*PNGQUANT, "--quality", "20-50"],
            [*PNGQUANT, "--posterize", "4"],
        ],
        ids=["vips", "pillow", "pngquant", "quality", "posterize"],
    )
    def test_png(self, command, picture, request):
        Image.fromarray(pixels := request.getfixturevalue(picture)).save("in.png")
        ours = self.assert_as_good(pixels, *command)
        assert (ours % 17).any() != ("--posterize" in command)

    @pytest.mark.parametrize("count", [1, 3])
    def test_gif(self, opaque, count):
        frames = np.vstack([np.roll(opaque[:128], 40 * n, (0, 1)) for n in range(count)])
        frames[:, :20] = CLEAR
        Image.fromarray(frames).save("in.png")
        ours = self.assert_as_good(
            frames, "vips", "gifsave", "in.png", "out.gif", "--page-height=128"
        )
        assert np.array_equal(ours[..., 3], frames[..., 3])

    def test_pngquant_maps_to_a_palette(self, opaque):
        Image.fromarray(opaque).save("in.png")
        Image.fromarray(palette := opaque[::16, ::16]).save("map.png")
        ours = self.assert_as_good(opaque, *PNGQUANT, "--map", "map.png", larger=1.1)
        assert len(distinct(np.vstack([distinct(ours), distinct(palette)]))) == len(
            distinct(palette)
        )

    def test_pngquant_refuses_a_quality_out_of_reach(self, opaque):
        Image.fromarray(opaque).save("in.png")
        env = {"LD_LIBRARY_PATH": NATIVE.library("imagequant").parent}
        assert subprocess.run([*PNGQUANT, "--quality", "95-100"], env=env).returncode == 99
