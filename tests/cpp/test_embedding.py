"""What a C++ application meets: the package, the example, the manual and the exported symbols."""

import re
import shutil
import sys

import numpy as np
import pytest
from builds import CLANG_SHARED, CLANG_STATIC, GCC_STATIC, MINGW, NATIVE, case, cmake
from PIL import Image, ImageSequence

import fewhue
from proofs import ROOT, last_release, require, run

BUILDS = [
    case(NATIVE),
    case(GCC_STATIC, "long"),
    case(CLANG_STATIC, "long"),
    case(CLANG_SHARED, "long"),
]
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
PUBLIC = {
    *("Cancelled", "ColorTally", "ImageView", "OverBudget", "PaletteDesigner"),
    *("AnimationEncoder", "ApngEncoder", "FrameMapper", "GifEncoder"),
    *("compress", "design_palette", "importance", "quantize", "remap"),
    *("encode_bmp", "encode_c_header", "encode_gif", "encode_pbm", "encode_png"),
    *("convert_to_srgb", "expand_indices", "pack_indices", "sort_palette"),
    *("encode_grey_png", "is_srgb", "rgb_space", "with_tags"),
    *("ciede2000", "delta_e", "difference", "ssimulacra2"),
    *("methods", "sample_image", "simd_level"),
    *("MethodName", "read_rows", "view_of_rows"),
    *("fewhue_animate", "fewhue_compress", "fewhue_free", "fewhue_quantize", "fewhue_remap"),
}


def built_against_installed(build, source, folder):
    """Build an application with find_package, after moving the installed package."""
    build.install(folder / "first")
    (folder / "first").rename(folder / "moved")
    build.configure(
        source,
        folder / "build",
        f"-DCMAKE_PREFIX_PATH={folder / 'moved'}",
        f"-DCMAKE_CXX_FLAGS={STRICT}",
        "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",
    )
    cmake("--build", folder / "build")
    return folder / "build"


def assert_example_matches_python(program, photo, folder):
    Image.fromarray(photo).save(folder / "in.ppm")
    assert run(program, folder / "in.ppm", folder / "out.ppm", 48).startswith("48 colours")
    with Image.open(folder / "out.ppm") as written:
        expected = fewhue.quantize(photo, 48, dither="floyd-steinberg").to_array()
        assert np.array_equal(np.asarray(written), expected)


@pytest.mark.parametrize("build", BUILDS)
def test_the_example_builds_with_add_subdirectory(build, photo, tmp_path):
    assert_example_matches_python(build.program("quantize_ppm"), photo, tmp_path)


@pytest.mark.parametrize("build", BUILDS)
def test_the_example_builds_with_find_package(build, photo, tmp_path):
    folder = built_against_installed(build, ROOT / "examples" / "cpp", tmp_path)
    assert_example_matches_python(folder / "quantize_ppm", photo, tmp_path)


@pytest.mark.parametrize("build", BUILDS)
def test_the_second_example_writes_a_png_and_a_gif(build, tmp_path):
    build.run("png_and_gif", tmp_path / "still.png", tmp_path / "pan.gif")
    picture = np.asarray(fewhue.sample_image(), int)
    with Image.open(tmp_path / "still.png") as still:
        assert np.abs(np.asarray(still.convert("RGB")) - picture).mean() < 5
    Image.fromarray(np.uint8(picture)).save(tmp_path / "plain.png")
    assert (tmp_path / "still.png").stat().st_size < (tmp_path / "plain.png").stat().st_size / 2
    with Image.open(tmp_path / "pan.gif") as pan:
        assert pan.n_frames == 12
        for number, frame in enumerate(ImageSequence.Iterator(pan)):
            window = picture[: pan.height, 8 * number :][:, : pan.width]
            assert np.abs(np.asarray(frame.convert("RGB")) - window).mean() < 5
            assert frame.info["duration"] == 80


@pytest.mark.parametrize("old", [False, pytest.param(True, marks=pytest.mark.proof("long"))])
def test_the_manual_compiles_and_runs(old, tmp_path):
    """The first C++ block is a program, and the others go on at the end of its main()."""
    manual = last_release("docs/cpp.md") if old else (ROOT / "docs/cpp.md").read_text("utf-8")
    program, *more = re.findall(r"```cpp\n(.*?)```", manual, re.S)
    scopes = "".join(f"{{\n{block}}}\n" for block in more)
    (tmp_path / "main.cpp").write_text(program.rstrip().removesuffix("}") + scopes + "}\n")
    (tmp_path / "CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", manual, re.S)[1])
    output = run(built_against_installed(NATIVE, tmp_path, tmp_path) / "app", cwd=tmp_path)
    assert output.startswith("16 colours")
    assert "cancelled" in output
    with Image.open(tmp_path / "fade.gif") as animation:
        assert animation.n_frames == 10


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")
class TestSymbols:
    @pytest.mark.parametrize("build", [case(NATIVE), case(CLANG_SHARED, "long")])
    def test_only_the_public_api_is_exported(self, build):
        listing = run("nm", "-DCj", "--defined-only", self.library(build)).splitlines()
        named = [re.match(r"(?:[a-z ]+ for )?fewhue::(\w+)(?!.*::State::)", s) for s in listing]
        assert {m[1] if m else s for m, s in zip(named, listing, strict=True)} == PUBLIC

    def test_no_global_is_mutable(self):
        """What lies in writable memory must be declared const: a table built on first use."""
        sections = run("objdump", "-tC", self.library(NATIVE))
        writable = set(re.findall(r"O \.t?(?:bss|data)\t\w+ +.*fewhue::.*?(\w+)$", sections, re.M))
        assert "set" in writable  # the chosen instruction set
        source = "".join(path.read_text("utf-8") for path in (ROOT / "cpp").rglob("*.[ch]pp"))
        for name in writable:
            assert re.search(rf"^(?:\s*static )?const [^=;(]*\b{name}\b", source, re.M), name

    @staticmethod
    def library(build):
        require(shutil.which("nm"), "binutils")
        return build.library("fewhue")


@pytest.mark.proof("quick")
def test_a_windows_dll_and_its_user_cross_compile():
    imports = run("x86_64-w64-mingw32-objdump", "-p", MINGW.program("quantize_ppm"))
    assert "DLL Name: libfewhue.dll" in imports


@pytest.mark.proof("long")
def test_a_program_that_names_no_method_links_only_the_default():
    names = set(
        re.findall(r"fewhue::(\w+)_method\(\)", run("nm", "-C", GCC_STATIC.program("quantize_ppm")))
    )
    assert names == {"auto"}
