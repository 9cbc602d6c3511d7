"""Every instruction set, compiler, machine and thread count gives the bytes that Python gets."""

import platform
import shutil
import subprocess
from collections import defaultdict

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
from digests import frozen_cases, parse_case, with_new_cases
from proofs import require, run

LEVELS = ["scalar", "sse2", "avx2", "avx512"]
if platform.machine().lower() not in ("x86_64", "amd64"):
    LEVELS = ["scalar", "neon"]
x86_linux_only = pytest.mark.skipif(not HOST_IS_X86_LINUX, reason="needs Linux on x86-64")


def parse(output):
    level, *lines = output.splitlines()
    return level, [parse_case(line) for line in lines]


@pytest.fixture(scope="module")
def reference():
    level, cases = parse(NATIVE.run("digests", env={"FEWHUE_SIMD": "scalar"}))
    assert level == "scalar"
    assert {case.method for case in cases} == set(fewhue.methods())
    return cases


def test_the_core_gives_the_frozen_digests(reference):
    assert set(reference) <= set(frozen_cases())


def test_freezing_again_takes_up_new_cases(reference):
    frozen = frozen_cases()
    known = with_new_cases(frozen, [])
    assert with_new_cases(frozen, reference) == known
    assert with_new_cases(frozen[1:], reference) == [*known[1:], known[0]]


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
def test_neon_on_an_emulated_aarch64():
    level, cases = parse(AARCH64.run("digests", env={"FEWHUE_SIMD": ""}))
    assert level == "neon"
    assert {case.method for case in cases} == set(fewhue.methods())
    assert set(cases) <= set(frozen_cases())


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
