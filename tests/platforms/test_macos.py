"""The core and the examples compile and link for macOS. Nothing here can run them."""

import os
import struct

import pytest
from toolchains import zig_options
from wheels import BUILDS, UNITY, builder

from proofs import ROOT, run

pytestmark = pytest.mark.proof("long")
MACH_O_64 = 0xFEEDFACF
CPU_TYPES = {"aarch64": 0x0100000C, "x86_64": 0x01000007}


@pytest.mark.parametrize("machine", CPU_TYPES)
def test_compiles_and_links(machine):
    folder, tools = BUILDS / f"macos-{machine}", builder()
    options = zig_options(f"{machine}-macos.11.0") | UNITY
    options |= {"CMAKE_SYSTEM_NAME": "Darwin", "FEWHUE_CHECKOUT": ROOT}
    options |= {
        "CMAKE_MAKE_PROGRAM": tools / "ninja",
        "CMAKE_CXX_FLAGS": "-O0 -fno-sanitize=undefined -Werror",
    }
    defines = [f"-D{name}={value}" for name, value in options.items()]
    run(tools / "cmake", "-S", ROOT / "examples/cpp", "-B", folder, "-G", "Ninja", *defines)
    run(tools / "cmake", "--build", folder, "--parallel", os.cpu_count())
    for example in ("quantize_ppm", "png_and_gif"):
        header = struct.unpack_from("<II", (folder / example).read_bytes())
        assert header == (MACH_O_64, CPU_TYPES[machine])
