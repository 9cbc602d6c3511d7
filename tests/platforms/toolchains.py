"""Compilers and interpreters for other platforms. Each is fetched once, into build/toolchains."""

import ast
import re
import shlex
import shutil
import sys
from contextlib import contextmanager

from proofs import ROOT, require, run

TOOLCHAINS = ROOT / "build" / "toolchains"
# Of every interpreter that a wheel is cross-compiled for. It is Debian 12's, whose source we build.
VERSION = "3.11"


def requirements(*lists):
    """Return the entries of these lists in pyproject.toml."""
    project = (ROOT / "pyproject.toml").read_text()
    found = (re.search(rf"^{name} = (\[.*?\])$", project, re.M | re.S)[1] for name in lists)
    return [entry for text in found for entry in ast.literal_eval(text)]


def tool(name, package):
    require(shutil.which(name), f"{name}, from {package}")
    return shutil.which(name)


@contextmanager
def once(name):
    """Give a folder, and whether it has yet to be filled. One left half full starts again."""
    folder, done = TOOLCHAINS / name, TOOLCHAINS / f"{name}.done"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        TOOLCHAINS.mkdir(parents=True, exist_ok=True)
    yield folder, not done.exists()
    done.touch()


def conda(name, *packages, platform="linux-64"):
    with once(name) as (folder, empty):
        if empty:
            create = tool("micromamba", "conda-forge"), "create", "-qy", "--override-channels"
            run(*create, "-c", "conda-forge", "-p", folder, "--platform", platform, *packages)
    return folder


def pip_install(folder, *requirements, platforms=()):
    """Unpack wheels into a folder; with `platforms`, those for another machine."""
    foreign = [f"--platform={name}" for name in platforms]
    foreign += [f"--python-version={VERSION}"] if platforms else []
    install = sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--no-compile"
    run(*install, "--upgrade", "--target", folder, *foreign, *requirements)


def script(path, *command):
    """Write a program that runs a command with its own arguments added."""
    text = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
    if not path.exists() or path.read_text() != text:  # ccache goes by a compiler's date
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
    return path


def host_python(version):
    package = "python-freethreading" if version.endswith("t") else "python"
    return conda(f"python{version}", f"{package}={version.rstrip('t')}", "pip") / "bin" / "python"


def zig():
    with once("zig") as (folder, empty):
        if empty:
            pip_install(folder, "ziglang")
    return folder / "ziglang" / "zig"


def zig_options(target):
    """CMake's options for Zig's Clang, which brings the C and C++ libraries of its targets."""
    folder = TOOLCHAINS / "zig-commands"
    compiler = script(folder / f"{target}-c++", zig(), "c++", "-target", target, "-g0")
    return {
        "CMAKE_CXX_COMPILER": compiler,
        "CMAKE_CXX_COMPILER_LAUNCHER": "",  # Zig has its own cache.
        # Zig builds its libraries anew for each kind of link, so CMake's probes must not link.
        "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "CMAKE_CXX_COMPILER_ID_FLAGS_ALWAYS": "-c",
        "CMAKE_AR": script(folder / "ar", zig(), "ar"),
        "CMAKE_RANLIB": script(folder / "ranlib", zig(), "ranlib"),
        "CMAKE_LINK_DEPENDS_USE_LINKER": "OFF",
    }


def old_glibc_gcc():
    folder = conda("gcc-x86_64", "gxx_impl_linux-64=12", "sysroot_linux-64=2.17")
    return folder / "bin" / "x86_64-conda-linux-gnu-g++"


def arm_python():
    packages = f"python={VERSION}", "sysroot_linux-aarch64=2.28"
    return conda("python-aarch64", *packages, platform="linux-aarch64")


def windows_python():
    return conda("python-windows", f"python={VERSION}", platform="win-64")


def debian_fetch(folder, kind, suite, *command):
    """Fetch with lists of apt's own, which needs no root and changes nothing in the system."""
    (folder / "lists" / "partial").mkdir(parents=True)
    (folder / "sources.list").write_text(f"{kind} http://deb.debian.org/debian {suite} main\n")
    apt = [tool("apt-get", "Debian"), f"-oDir::Etc::SourceList={folder}/sources.list"]
    apt += [f"-oDir::{key}={folder}/lists" for key in ("Etc::SourceParts", "State::Lists", "Cache")]
    run(*apt, "update")
    run(*apt, *command, cwd=folder)


def musl_loader():
    """Debian 13's musl. That of Debian 12 cannot load the libraries in NumPy's wheels."""
    with once("musl") as (folder, empty):
        if empty:
            debian_fetch(folder, "deb", "trixie", "download", "musl")
            run("dpkg-deb", "-x", next(folder.glob("musl_*.deb")), folder)
    return folder / "usr/lib/x86_64-linux-musl/libc.so"


def unpack_debian_sources(folder, *packages):
    debian_fetch(folder, "deb-src", "bookworm", "source", "--download-only", *packages)
    for archive in folder.glob("*.orig.tar.*[z2]"):
        run("tar", "-xf", archive, cwd=folder)


def musl_python():
    """Neither Debian nor conda-forge has a CPython for musl, so build one, unoptimized."""
    # As on Alpine, Python's threads get a larger stack. The core's own keep musl's 128 KiB.
    flags = "-O0 -g0 -DTHREAD_STACK_SIZE=0x100000"
    env = {"CC": tool("musl-gcc", "musl-tools"), "CFLAGS": flags}
    with once("python-musl") as (folder, empty):
        if empty:
            unpack_debian_sources(folder / "source", "zlib", f"python{VERSION}")
            zlib, python = (next(folder.glob(f"source/{name}-*/")) for name in ("zlib", "Python"))
            run("./configure", f"--prefix={folder}", cwd=zlib, env=env)
            run("make", "install", cwd=zlib)
            env |= {"CPPFLAGS": f"-I{folder}/include", "PKG_CONFIG": "false"}
            env["LDFLAGS"] = f"-L{folder}/lib -Wl,-rpath,{folder}/lib,--disable-new-dtags"
            # musl-gcc claims to be for glibc, which would give the extensions the wrong suffix.
            configure = (python / "configure").read_text()
            (python / "configure").write_text(configure.replace("$CC --print-multiarch", "true"))
            options = "--disable-test-modules", "--without-ensurepip", "--build=x86_64-linux-musl"
            run("./configure", f"--prefix={folder}", *options, cwd=python, env=env)
            # Left to itself, setup.py would compile the modules with glibc's headers.
            shutil.copy(python / "Modules/Setup.stdlib", python / "Modules/Setup.local")
            run("make", "-j2", cwd=python)
            run("make", "install", "COMPILEALL_OPTS=--help", cwd=python)  # with no bytecode
    return folder
