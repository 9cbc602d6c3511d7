"""The --proofs option, which adds the checks that need more tools and time, and their helpers."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LEVELS = ("none", "quick", "long")


def pytest_addoption(parser):
    parser.addoption(
        "--proofs", choices=LEVELS, default="none", help="see docs/development.md (default: none)"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "proof(level): runs from this level of --proofs")


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        asked = LEVELS.index(config.getoption("proofs"))
        return all(LEVELS.index(mark.args[0]) <= asked for mark in item.iter_markers("proof"))

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def require(present, tool):
    """Skip without a tool, unless this machine is meant to have them all."""
    if not present:
        (pytest.fail if os.environ.get("FEWHUE_REQUIRE_TOOLS") else pytest.skip)(f"needs {tool}")


def run(*command, env=None, cwd=None, timeout=1800):
    """Return the output of a command that must succeed."""
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=timeout,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
    return done.stdout


def last_release(name):
    """Return the text that a file had in release 0.2.0."""
    require((ROOT / ".git").exists(), "a git checkout")
    return run("git", "show", f"a4e4341:{name}", cwd=ROOT)
