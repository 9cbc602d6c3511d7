"""Wheels for other platforms, made by the project's own build backend under build/platforms."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from toolchains import (
    VERSION,
    arm_python,
    host_python,
    musl_python,
    old_glibc_gcc,
    once,
    tool,
    windows_python,
    zig_options,
)

from proofs import ROOT, run

BUILDS = ROOT / "build" / "platforms"
TOOL_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for patchelf
DIGITS = VERSION.replace(".", "")
UNITY = {"CMAKE_PROJECT_fewhue_INCLUDE": Path(__file__).with_name("unity.cmake")}


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def builder(version=VERSION):
    """An environment with the build requirements. It stays, and so builds are incremental."""
    with once(f"builder{version}") as (folder, empty):
        if empty:
            run(host_python(version), "-m", "venv", folder)
            run(folder / "bin/pip", "install", "scikit-build-core", "pybind11", "cmake", "ninja")
    return folder / "bin"


def build_wheel(name, options, version=VERSION, env=None):
    options = UNITY | options
    tools, folder = builder(version), emptied(BUILDS / name / "dist")
    run(
        *(tools / "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT),
        f"--config-settings=build-dir={BUILDS / name / 'cmake'}",
        *(f"--config-settings=cmake.define.{key}={value}" for key, value in options.items()),
        env={
            "PATH": f"{tools}{os.pathsep}{TOOL_PATH}",
            "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
            "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "",
            **(env or {}),
        },
    )
    return next(folder.glob("*.whl"))


def cross_wheel(name, options, platform, suffix):
    options = options | {"PYTHON_MODULE_EXTENSION": suffix}
    return build_wheel(name, options, env={"_PYTHON_HOST_PLATFORM": platform})


def repaired(wheel, policy):
    """Tag a wheel with a policy. auditwheel refuses if the wheel does not keep to it."""
    tools = {"PATH": TOOL_PATH}
    folder = wheel.parent / "repaired"
    run(sys.executable, "-m", "auditwheel", "repair", "-w", folder, wheel, env=tools)
    (wheel,) = folder.glob("*.whl")
    assert policy in wheel.name
    return wheel


@cache
def manylinux(version):
    # The manylinux images also link statically whatever is newer than their system's libstdc++.
    static = "-static-libstdc++ -Wl,--exclude-libs,ALL"
    options = {"CMAKE_CXX_COMPILER": old_glibc_gcc(), "CMAKE_MODULE_LINKER_FLAGS": static}
    wheel = build_wheel(f"manylinux-{version}", options, version)
    return repaired(wheel, "manylinux_2_17_x86_64")


def manylinux_arm():
    options = zig_options("aarch64-linux-gnu.2.17") | {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "Python_INCLUDE_DIR": arm_python() / "include" / f"python{VERSION}",
    }
    suffix = f".cpython-{DIGITS}-aarch64-linux-gnu.so"
    wheel = cross_wheel("aarch64", options, "linux-aarch64", suffix)
    return repaired(wheel, "manylinux_2_17_aarch64")


def musllinux():
    options = zig_options("x86_64-linux-musl") | {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_PROJECT_INCLUDE": Path(__file__).with_name("musl.cmake"),
        "Python_INCLUDE_DIR": musl_python() / "include" / f"python{VERSION}",
    }
    suffix = f".cpython-{DIGITS}-x86_64-linux-musl.so"
    return repaired(cross_wheel("musl", options, "linux-x86_64", suffix), "musllinux_1_2_x86_64")


def windows_options():
    return {
        "CMAKE_SYSTEM_NAME": "Windows",
        "Python_INCLUDE_DIR": windows_python() / "include",
        "Python_LIBRARY": windows_python() / "libs" / f"python{DIGITS}.lib",
    }


def windows():
    compiler = tool("x86_64-w64-mingw32-g++-posix", "g++-mingw-w64-x86-64-posix")
    options = windows_options() | {"CMAKE_CXX_COMPILER": compiler}
    return cross_wheel("windows", options, "win-amd64", f".cp{DIGITS}-win_amd64.pyd")
