"""Every Python and shell example in the manual runs, in order, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from proofs import last_release

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=lambda p: p.name
)
def test_the_examples_run(page, photo, tmp_path, monkeypatch):
    run_examples(text_of(page), photo, tmp_path, monkeypatch)


@pytest.mark.proof("long")
@pytest.mark.parametrize(
    "page", ["README", "docs/cli", "docs/files", "docs/how-to", "docs/methods", "docs/python"]
)
def test_the_examples_of_the_last_release_still_run(page, photo, tmp_path, monkeypatch):
    run_examples(last_release(f"{page}.md"), photo, tmp_path, monkeypatch)


def run_examples(text, photo, tmp_path, monkeypatch):
    assert EXAMPLE.search(text)
    if os.name == "nt" or not shutil.which("sh"):
        pytest.skip("the examples need a POSIX shell")
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo[::2, ::2]).save("photo.png")
    command = f'fewhue() {{ "{sys.executable}" -m fewhue "$@"; }}\n'
    command += f'python() {{ "{sys.executable}" "$@"; }}\n'
    names = {}
    for language, code in EXAMPLE.findall(text):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["sh", "-ec", command + code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
