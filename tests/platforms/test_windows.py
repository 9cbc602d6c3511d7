"""A MinGW wheel passes the tests under Wine, and clang-cl compiles the kernels."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import wheels
from toolchains import (
    TOOLCHAINS,
    once,
    pip_install,
    script,
    tool,
    windows_python,
    zig,
)

from proofs import ROOT, run

pytestmark = pytest.mark.proof("long")
# pip judges markers by this machine, so colorama and tzdata must be named.
PACKAGES = "pip pytest numpy pillow tqdm av scikit-image tifffile matplotlib colorama tzdata"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def wine_environment():
    return {
        "WINEPREFIX": str(TOOLCHAINS / "wine"),
        "WINEDEBUG": "-all",
        # NumPy needs functions that Wine's own C library lacks. Nothing needs .NET or a browser.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
        "WINEPATH": windows_path(windows_python() / "Library/bin"),
        "OPENBLAS_NUM_THREADS": "1",
        "LC_ALL": "C.UTF-8",
        "FEWHUE_REQUIRE_TOOLS": "",  # This machine's tools do not run there.
    }


def python(*arguments, cwd=ROOT):
    command = tool("wine", "wine and wine64"), windows_python() / "python.exe"
    return run(*command, *arguments, env=wine_environment(), cwd=cwd)


@pytest.fixture(scope="module")
def installed():
    """Install the wheel with Windows's own pip, and give the folder of the package."""
    site = windows_python() / "Lib/site-packages"
    with once("python-windows-packages") as (_, empty):
        if empty:
            pip_install(site, *PACKAGES.split(), platforms=["win_amd64"])
    wheel = windows_path(wheels.windows())
    python("-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", wheel)
    yield site / "fewhue"
    subprocess.run([shutil.which("wineserver"), "-w"], env=os.environ | wine_environment())


def test_the_wheel_needs_no_compilers_runtime(installed):
    imports = run("x86_64-w64-mingw32-objdump", "-p", next(installed.glob("_core*.pyd")))
    names = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", imports)}
    assert {name.rstrip("0123456789") for name in names} == {"kernel", "msvcrt", "python"}


@pytest.mark.usefixtures("installed")
def test_the_command_and_the_digests(tmp_path):
    assert "works" in python(windows_path(ROOT / "tests/smoke.py"), cwd=tmp_path)


@pytest.mark.usefixtures("installed")
def test_the_tests_pass():
    print(python("-m", "pytest", "-q", "-pno:cacheprovider", "--ignore=tests/cpp"))


@pytest.fixture(scope="module")
def clang_cl_commands(tmp_path_factory):
    """What CMake would run for a wheel with clang-cl, which takes the same options as MSVC."""
    folder, tools = tmp_path_factory.mktemp("clang-cl"), wheels.builder()
    (folder / "clang-cl").symlink_to(os.path.realpath(tool("clang", "clang")))
    options = wheels.windows_options() | {
        "CMAKE_CXX_COMPILER": folder / "clang-cl",
        "CMAKE_CXX_COMPILER_LAUNCHER": "",
        "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",  # It has no libraries to link with.
        "CMAKE_AR": script(folder / "lib", zig(), "lib"),
        "CMAKE_MAKE_PROGRAM": tools / "ninja",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_BUILD_TYPE": "Release",
        "FEWHUE_PYTHON": "ON",
        "Python_EXECUTABLE": tools / "python",
        "pybind11_DIR": run(tools / "python", "-m", "pybind11", "--cmakedir").strip(),
    }
    defines = [f"-D{name}={value}" for name, value in options.items()]
    run(tools / "cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *defines)
    entries = json.loads((folder / "compile_commands.json").read_text())
    return {os.path.basename(entry["file"]): shlex.split(entry["command"]) for entry in entries}


def test_microsofts_runtime_is_linked_statically(clang_cl_commands):
    assert "module.cpp" in clang_cl_commands
    for command in clang_cl_commands.values():
        assert [word[1:] for word in command if re.fullmatch("[-/]M[TD]d?", word)] == ["MT"]


@pytest.mark.parametrize(
    ("name", "register"), [("scalar", "xmm"), ("sse2", "xmm"), ("avx2", "ymm"), ("avx512", "zmm")]
)
def test_clang_cl_compiles_the_kernels_and_fuses_nothing(
    clang_cl_commands, name, register, tmp_path
):
    *command, _, source = clang_cl_commands[f"{name}.cpp"]
    command = [word for word in command if not word.startswith(("/Fo", "/Fd"))]
    headers = "/imsvc", ROOT / "tests/platforms/bare_headers"
    run(*command, *headers, "/clang:-ffreestanding", "/WX", "/FA", "--", source, cwd=tmp_path)
    assembly = (tmp_path / f"{name}.asm").read_text()
    assert register in assembly
    assert not re.search(r"\bvfn?m(add|sub)", assembly)
