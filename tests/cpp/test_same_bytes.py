"""Every instruction set, compiler, machine and thread count gives the bytes that Python gets."""

import platform
import shutil
import subprocess
import zlib
from collections import defaultdict, namedtuple

import numpy as np
import pytest
from builds import (
    AARCH64,
    ADDRESS,
    CLANG_STATIC,
    HOST_IS_X86_LINUX,
    NATIVE,
    THREAD,
    case,
    supports,
)

import fewhue
from proofs import require, run

Case = namedtuple(
    "Case", "operation width height alpha colors method space dither linear_light threads digest"
)
LEVELS = ["scalar", "sse2", "avx2", "avx512"]
if platform.machine().lower() not in ("x86_64", "amd64"):
    LEVELS = ["scalar", "neon"]
x86_linux_only = pytest.mark.skipif(not HOST_IS_X86_LINUX, reason="needs Linux on x86-64")


def parse(output):
    level, *lines = output.splitlines()
    return level, [
        Case(*(int(word) if word.isdigit() else word for word in words), digest)
        for *words, digest in map(str.split, lines)
    ]


@pytest.fixture(scope="module")
def reference():
    level, cases = parse(NATIVE.run("digests", env={"FEWHUE_SIMD": "scalar"}))
    assert level == "scalar"
    assert {case.method for case in cases} == set(fewhue.methods())
    return cases


def scene(width, height, alpha, frame=0):
    """Scene, from scenes.hpp."""
    y, x = np.mgrid[:height, :width]
    n = (y * width + x).astype(np.uint32) * np.uint32(0x9E3779B1)
    grain = (n ^ n >> 15) * np.uint32(0x85EBCA6B)
    pixels = np.dstack(
        [
            x * 224 // width + (grain >> 27),
            y * 240 // height + (grain >> 20 & 15),
            (x + y) * 600 // (width + height) % 248 + (grain >> 16 & 7),
            np.clip(x * 900 // width - 100, 0, 255),
        ]
    )
    pixels[: height // 8, :, :3] = 250, 250, 240
    pixels[(x // 8 == 3 + frame) & (y // 8 == 2), :3] = 255, 0, 200
    return pixels[..., : 4 if alpha else 3].astype(np.uint8)


def output_in_python(case, folder):
    image = scene(case.width, case.height, case.alpha)
    if case.operation == "dominant":
        found = fewhue.dominant_colors(image, case.colors, space=case.space)
        return b"".join(bytes([*color.rgb, int(color.share * 255)]) for color in found)
    options = {
        "space": case.space,
        "dither": None if case.dither == "none" else case.dither,
        "linear_light": bool(case.linear_light),
        "threads": case.threads or None,
    }
    if case.operation == "gif":
        frames = [scene(case.width, case.height, case.alpha, frame) for frame in range(3)]
        fewhue.save_animation(frames, folder / "a.gif", colors=case.colors, **options)
        return (folder / "a.gif").read_bytes()
    if case.operation == "remap":
        palette = scene(16, 16, case.alpha).reshape(256, -1)[-case.colors :]
        result = fewhue.remap(image, palette, **options)
    else:
        if case.method != "auto" and "max_iterations" in fewhue.methods()[case.method]["options"]:
            options["max_iterations"] = 4
        result = fewhue.quantize(image, case.colors, method=case.method, **options)
    alphas = result.palette[:, 3].tobytes() if case.alpha else b"\xff" * len(result.palette)
    return result.indices.tobytes() + result.palette[:, :3].tobytes() + alphas


def test_python(reference, tmp_path):
    digests = [f"{zlib.crc32(output_in_python(case, tmp_path)):08x}" for case in reference]
    assert [c for c, digest in zip(reference, digests, strict=True) if c.digest != digest] == []


def test_thread_counts(reference):
    digests = defaultdict(list)
    for one in reference:
        if one.threads:
            digests[one._replace(threads=None, digest=None)].append(one.digest)
    assert digests
    assert all(len(found) > 1 and len(set(found)) == 1 for found in digests.values())


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    "build", [case(NATIVE), case(ADDRESS, "quick"), case(CLANG_STATIC, "long")]
)
def test_instruction_sets(reference, build, level):
    if LEVELS.index(level) > LEVELS.index(fewhue.simd_level()):
        pytest.skip(f"this CPU lacks {level}")
    assert parse(build.run("digests", env={"FEWHUE_SIMD": level})) == (level, reference)


@pytest.mark.proof("quick")
def test_under_the_thread_sanitizer(reference):
    assert parse(THREAD.run("digests"))[1] == reference


@pytest.mark.proof("quick")
def test_neon_on_an_emulated_aarch64(reference):
    assert parse(AARCH64.run("digests", env={"FEWHUE_SIMD": ""})) == ("neon", reference)


@x86_linux_only
@pytest.mark.proof("quick")
def test_an_emulated_x86_without_avx(reference):
    require(shutil.which("qemu-x86_64"), "qemu-x86_64")
    # The first x86-64 CPUs: nothing after SSE2.
    command = ["qemu-x86_64", "-cpu", "qemu64,-sse3", NATIVE.program("digests")]
    assert parse(run(*command, env={"FEWHUE_SIMD": ""})) == ("sse2", reference)
    forced = subprocess.run(["env", "FEWHUE_SIMD=avx2", *command], capture_output=True, text=True)
    assert forced.returncode == 2
    assert "this CPU runs only scalar, sse2" in forced.stderr


@x86_linux_only
@pytest.mark.proof("quick")
def test_avx512_on_emulated_intrinsics(reference):
    require(supports("clang++", "#include <simde/simde-common.h>", "-E"), "Clang and SIMDe")
    small = [one for one in reference if not one.threads]
    assert parse(ADDRESS.run("digests_emulated_avx512", "small")) == ("avx512", small)
