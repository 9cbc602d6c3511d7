"""Each way of installing works in a new environment outside the checkout."""

import os
import platform
import re
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from proofs import ROOT, require, run

pytestmark = [
    pytest.mark.proof("long"),
    pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux"),
]


def environment_with(folder, *requirements, env=None):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", *requirements, cwd=folder, env=env)
    return folder / "venv/bin/python"


def assert_works(python):
    assert "works" in run(python, "-I", ROOT / "tests" / "smoke.py", cwd=python.parent)


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, ROOT)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, sdist)
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run(sys.executable, "-m", "auditwheel", "repair", *folder.glob("*.whl"), cwd=folder, env=tools)
    return next(folder.glob(f"wheelhouse/*manylinux*{platform.machine()}.whl"))


def test_the_sdist_holds_sources_alone(sdist):
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"CMakeLists.txt", "LICENSE", "cmake/install.cmake", "tests/smoke.py"} <= names
    assert not [name for name in names if re.search(r"^(build|\.venv|\.ci)/|\.(so|pyc)$", name)]


def test_the_wheel_is_small_and_needs_no_compiler(wheel, tmp_path):
    assert wheel.stat().st_size < 2_000_000
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if name.endswith((".hpp", ".a", ".cmake"))]
    assert_works(environment_with(tmp_path, "--only-binary=:all:", wheel, env={"CXX": "false"}))


def test_the_sdist_installs(sdist, tmp_path):
    assert_works(environment_with(tmp_path, sdist))


def test_a_git_url_installs(tmp_path):
    require((ROOT / ".git").exists(), "a git checkout")
    assert_works(environment_with(tmp_path, f"git+{ROOT.as_uri()}"))
