"""The hooks work with the real pre-commit, in a local repository."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from proofs import ROOT, require, run

GIT = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"


@pytest.mark.parametrize(
    "is_built",
    [
        pytest.param(False, marks=pytest.mark.proof("quick"), id="installed"),
        pytest.param(True, marks=pytest.mark.proof("long"), id="built"),
    ],
)
def test_the_hooks_check_and_compress_what_is_staged(is_built, photo, tmp_path, monkeypatch):
    require((ROOT / ".git").exists(), "a git checkout")
    require(find_spec("pre_commit"), "pre-commit")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    if is_built:
        monkeypatch.delenv("PYTHONPATH", raising=False)
    else:
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    run("git", "clone", "-q", ROOT, hooks := tmp_path / "hooks")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    run(*GIT, "commit", "-qam", "The hooks as they are now", "--allow-empty", cwd=hooks)

    run("git", "init", "-q", site := tmp_path / "site")
    monkeypatch.chdir(site)
    own = {"args": ["--exclude", "logo*"]} | ({} if is_built else {"language": "system"})
    repository = {"repo": str(hooks), "rev": run("git", "rev-parse", "HEAD", cwd=hooks).strip()}
    repository["hooks"] = [{"id": name, **own} for name in ("fewhue-check", "fewhue")]
    Path(".pre-commit-config.yaml").write_text(json.dumps({"repos": [repository]}))
    os.mkdir("docs")
    pictures = [Path("-dash.png"), Path("docs/with space.PNG"), Path("docs/b.gif")]
    others = [Path("docs/logo.png"), Path("docs/photo.jpg")]
    for path in pictures + others:
        Image.fromarray(photo[::4, ::4]).save(path)
    before = {path: path.read_bytes() for path in pictures + others}

    def hook(name):
        run("git", "add", ".")
        command = [sys.executable, "-m", "pre_commit", "run", name]
        done = subprocess.run(command, capture_output=True, text=True)
        changed = [path for path in before if path.read_bytes() != before[path]]
        return done.returncode, changed, done.stdout

    status, changed, output = hook("fewhue-check")
    assert (status, changed) == (1, []), output
    assert [path.name in output for path in pictures[:2] + others] == [True, True, False, False]
    assert hook("fewhue")[:2] == (1, pictures)
    assert hook("fewhue")[0] == hook("fewhue-check")[0] == 0
