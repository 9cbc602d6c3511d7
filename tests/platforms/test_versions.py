"""The tests pass on the oldest and the newest versions that we admit, and without the GIL."""

import re

import pytest
import wheels
from toolchains import host_python, requirements

from proofs import ROOT, run

pytestmark = pytest.mark.proof("long")
PROJECT = (ROOT / "pyproject.toml").read_text()
PYTHONS = [f"3.{minor}" for minor in re.findall(r'"cp3(\d+)-\*"', PROJECT)]


def installed(version, folder, *pins):
    run(host_python(version), "-m", "venv", folder)
    wheel = f"{wheels.manylinux(version)}[test]"
    run(folder / "bin/pip", "install", "--only-binary=:all:", "--no-compile", wheel, *pins)
    print(run(folder / "bin/pip", "freeze"))
    return folder / "bin/python"


def run_tests(python, *arguments):
    print(run(python, "-I", "-m", "pytest", "-q", "-pno:cacheprovider", *arguments, cwd=ROOT))


def test_oldest(tmp_path):
    assert f'requires-python = ">={PYTHONS[0]}"' in PROJECT
    declared = requirements("dependencies", "video")
    assert all(">=" in requirement for requirement in declared)
    oldest = [requirement.replace(">=", "==") for requirement in declared]
    run_tests(installed(PYTHONS[0], tmp_path, *oldest), "--ignore=tests/cpp")


def test_newest(tmp_path):
    run_tests(installed(PYTHONS[-1], tmp_path), "--ignore=tests/cpp")


def test_free_threaded(tmp_path):
    python = installed("3.14t", tmp_path)  # conda-forge has no later one.
    run(python, "-I", "-c", "import sys, fewhue, numpy; assert not sys._is_gil_enabled()")
    run(python, "-I", ROOT / "tests/smoke.py")
    run_tests(python, "tests/api/test_concurrency.py", "tests/cli/test_quantize_batches.py")
