"""Runs each test in checks.cpp, plainly and under the sanitizers."""

import re
from pathlib import Path

import pytest
from builds import ADDRESS, GCC_STATIC, NATIVE, THREAD, case

CHECKS = re.findall(r"^CHECK\((\w+)\)", Path(__file__).with_name("checks.cpp").read_text(), re.M)


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize("build", [case(NATIVE), case(ADDRESS, "quick"), case(THREAD, "quick")])
def test_check(build, name):
    build.run("checks", name, timeout=600)


@pytest.mark.parametrize("build", [case(ADDRESS, "quick"), case(GCC_STATIC, "long")])
def test_a_plain_background_does_not_raise_the_subject_score(build):
    build.run("subject_score")
