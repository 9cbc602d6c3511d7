"""Runs each test in the C++ files here, plainly and under the sanitizers."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from builds import ADDRESS, GCC_STATIC, NATIVE, THREAD, case, require_libpng

from fewhue import _core

BUILDS = [case(NATIVE), case(ADDRESS, "quick"), case(THREAD, "quick")]


def checks_in(*sources):
    text = "".join(Path(__file__).with_name(source).read_text() for source in sources)
    return re.findall(r"^CHECK\((\w+)\)", text, re.M)


@pytest.mark.parametrize("name", checks_in("checks.cpp"))
@pytest.mark.parametrize("build", BUILDS)
def test_check(build, name):
    build.run("checks", name, timeout=600)


@pytest.mark.parametrize("build", [case(ADDRESS, "quick"), case(GCC_STATIC, "long")])
def test_a_plain_background_does_not_raise_the_subject_score(build):
    build.run("subject_score")


@pytest.mark.parametrize("name", checks_in("writers.cpp", "compressing.cpp", "tagging.cpp"))
@pytest.mark.parametrize("build", BUILDS[:2])
def test_writer(build, name):
    require_libpng()
    build.run("writers", name, timeout=600)


@pytest.mark.parametrize("build", BUILDS[1:])
def test_the_sanitizer_builds_check_preconditions(build):
    done = subprocess.run([build.program("broken_precondition")], capture_output=True, text=True)
    assert done.returncode != 0
    assert re.search(r"Assertion.*isfinite", done.stderr)


@pytest.mark.skipif(sys.platform != "linux", reason="names a function of Linux's C libraries")
def test_the_extension_has_no_assertions():
    assert b"__assert_fail" in NATIVE.library("fewhue").read_bytes()
    assert b"__assert_fail" not in Path(_core.__file__).read_bytes()
