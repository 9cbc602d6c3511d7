"""Linux wheels keep to their policy, install with no compiler in reach, and give the same bytes."""

import pytest
import wheels
from toolchains import (
    VERSION,
    arm_python,
    host_python,
    musl_loader,
    musl_python,
    pip_install,
    script,
    tool,
)

from proofs import ROOT, run

pytestmark = pytest.mark.proof("long")


def smoke_test(wheel, platforms, home, command, folder):
    """Install a wheel for the interpreter that `command` starts, and run it with an empty PATH."""
    pip_install(folder, wheel, platforms=platforms)
    python = script(folder / "bin/python", *command)
    entry = folder / "bin/fewhue"  # pip has named its own interpreter there
    entry.write_text(f"#!{python}\n" + entry.read_text().partition("\n")[2])
    env = {"PATH": "", "PYTHONHOME": str(home), "PYTHONPATH": str(folder), "FEWHUE_SIMD": ""}
    env["PYTHONEXECUTABLE"] = str(python)
    return run(python, ROOT / "tests/smoke.py", cwd=folder, env=env)


def glibc_platforms(machine):
    return [f"manylinux_2_{minor}_{machine}" for minor in range(17, 29)]


def test_manylinux(tmp_path):
    python, platforms = host_python(VERSION), glibc_platforms("x86_64")
    wheel = wheels.manylinux(VERSION)
    assert "works" in smoke_test(wheel, platforms, python.parents[1], [python], tmp_path)


def test_musllinux(tmp_path):
    home = musl_python()
    command = [musl_loader(), home / f"bin/python{VERSION}"]
    wheel = wheels.musllinux()
    assert "works" in smoke_test(wheel, ["musllinux_1_2_x86_64"], home, command, tmp_path)


def test_aarch64_under_emulation(tmp_path):
    home = arm_python()
    emulator = tool("qemu-aarch64", "qemu-user"), "-L", home / "aarch64-conda-linux-gnu/sysroot"
    command = *emulator, home / f"bin/python{VERSION}"
    output = smoke_test(wheels.manylinux_arm(), glibc_platforms("aarch64"), home, command, tmp_path)
    assert "works, with neon" in output
