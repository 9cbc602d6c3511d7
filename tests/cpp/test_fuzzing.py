"""Runs the targets in tests/fuzz: briefly from a fixed seed, or for ten minutes from a new one."""

import importlib.util
import sys

import pytest
from builds import ADDRESS, require_libpng

from proofs import ROOT, require, run

RUNS = [
    pytest.param(["-max_total_time=20", "-seed=1"], id="brief", marks=pytest.mark.proof("quick")),
    pytest.param(["-max_total_time=600"], id="ten-minutes", marks=pytest.mark.proof("long")),
]


def arguments_for(target):
    """The corpus grows from run to run, and an input that fails is left beside it."""
    folder = ROOT / "build" / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    return [folder / "corpus", f"-artifact_prefix={folder}/", "-timeout=60"]


@pytest.mark.parametrize("length", RUNS)
def test_the_cpp_api(length):
    require_libpng()
    tuning = ["-max_len=400", "-len_control=0", "-entropic_scale_per_exec_time=1"]
    ADDRESS.run("fuzz_api", *arguments_for("api"), *tuning, *length)


@pytest.mark.parametrize("length", RUNS)
def test_the_palette_readers(length):
    require(importlib.util.find_spec("atheris"), "atheris")
    target = ROOT / "tests" / "fuzz" / "fuzz_palette_files.py"
    run(sys.executable, target, *arguments_for("palette_files"), *length)
