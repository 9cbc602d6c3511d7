"""Builds of the library and the test programs, kept under build/ so that the next run is quick."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pytest

from proofs import ROOT, require, run

# pip puts cmake and ninja beside Python, which need not be on PATH.
TOOL_PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
HOST_IS_X86_LINUX = sys.platform == "linux" and platform.machine() == "x86_64"


def cmake(*arguments):
    return run(shutil.which("cmake", path=TOOL_PATH), *arguments, env={"PATH": TOOL_PATH})


@dataclass(frozen=True)
class Build:
    name: str
    compiler: str | None = None
    flags: str = "-O1"  # quick to compile; the Python extension is the fully optimized build
    shared: bool = False
    unity: bool = True  # see CMakeLists.txt; the Python extension is compiled file by file
    system: str | None = None
    emulator: tuple[str, ...] = ()

    @property
    def folder(self):
        return ROOT / "build" / "tests" / self.name

    def configure(self, source, folder, *more):
        if self.compiler:
            require(shutil.which(self.compiler), self.compiler)
            more += (f"-DCMAKE_CXX_COMPILER={self.compiler}",)
        if self.system:
            more += (f"-DCMAKE_SYSTEM_NAME={self.system}",)
        cmake(
            *("-S", source, "-B", folder, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None"),
            f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja', path=TOOL_PATH)}",
            f"-DCMAKE_CXX_FLAGS={self.flags}",
            *more,
        )

    def program(self, name):
        _make(self, name)
        return self.folder / "bin" / (name + (".exe" if self.system == "Windows" else ""))

    def library(self, name):
        _make(self, name)
        return next(self.folder.rglob(f"lib{name}.so"))

    def install(self, prefix):
        _make(self, "imagequant")  # and so the core
        cmake("--install", self.folder, "--prefix", prefix)

    @cached_property
    def installed(self):
        prefix = self.folder.with_name(f"{self.name}-installed")
        self.install(prefix)
        return prefix

    def c_program(self, source, package, pc_folder):
        """Compile a file as C99, with pkg-config's flags for what is installed."""
        require(shutil.which("pkg-config"), "pkg-config")
        search = {"PKG_CONFIG_LIBDIR": str(self.installed / "lib" / pc_folder)}
        flags = run("pkg-config", "--cflags", "--libs", package, env=search).split()
        # The sanitizers' runtime for C++ is linked only by a C++ compiler.
        compiler = [self.compiler, "-xc"] if "sanitize" in self.flags else ["cc"]
        strict = "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *self.flags.split()
        program = self.installed / source.stem
        run(*compiler, *strict, source, "-o", program, *flags)
        return program

    def run(self, name, *arguments, **how):
        if self.emulator:
            require(shutil.which(self.emulator[0]), self.emulator[0])
        return run(*self.emulator, self.program(name), *arguments, **how)


@cache
def _configure(build):
    options = f"-DBUILD_SHARED_LIBS={build.shared}", f"-DFEWHUE_UNITY={build.unity}"
    build.configure(ROOT / "tests" / "cpp", build.folder, *options)


@cache
def _make(build, target):
    _configure(build)
    cmake("--build", build.folder, "--target", target, "--parallel", os.cpu_count(), "--", "-k0")


def supports(compiler, source, *flags):
    """Tell whether a compiler is there, with what this source and these flags need."""
    command = [compiler, "-x", "c++", "-", "-o", os.devnull, *flags]
    return bool(shutil.which(compiler)) and (
        subprocess.run(command, input=source.encode(), capture_output=True).returncode == 0
    )


@cache
def require_libpng():
    source = "#include <png.h>\n#include <zlib.h>\nint main() {}"
    require(supports("c++", source, "-lpng", "-lz"), "the headers of libpng and zlib")


NATIVE = Build("native", shared=True)
GCC_STATIC = Build("gcc-static", "g++")
CLANG_STATIC = Build("clang-static", "clang++", unity=False)
CLANG_SHARED = Build("clang-shared", "clang++", shared=True, unity=False)
# It also counts edges, and so serves the fuzzer.
ADDRESS = Build(
    "address",
    "clang++",
    "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all "
    "-fsanitize=address,undefined,float-cast-overflow "
    "-fsanitize-coverage=inline-8bit-counters,pc-table",
)
THREAD = Build("thread", "clang++", "-O1 -gline-tables-only -fsanitize=thread")
# At -O2, where GCC would fuse multiplications and additions if it were allowed to.
AARCH64 = Build(
    "aarch64",
    "aarch64-linux-gnu-g++",
    "-O2 -static",
    system="Linux",
    emulator=("qemu-aarch64",),
)
MINGW = Build("mingw", "x86_64-w64-mingw32-g++-posix", shared=True, system="Windows")


def case(build, proofs=None):
    """A build as a test's parameter, which runs from that level of --proofs."""
    return pytest.param(build, id=build.name, marks=[pytest.mark.proof(proofs)] if proofs else [])
