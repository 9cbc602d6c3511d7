"""Imports go one way through the layers, and a plain run imports nothing slow."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest
from PIL import Image

import fewhue
from pictures import noise, soft_disc

PACKAGE = Path(fewhue.__file__).parent
FILES = ["_files.base", "_files.color", "_files.image", "_files.animation", "_files.palette"]
LAYERS = ["_core", *FILES, "_api", "public", "_cli", "__main__"]
# The commands get pixels and palettes made, and encoded, by the public calls alone.
HIDDEN_FROM_COMMANDS = ("fewhue._core", "fewhue._api", "fewhue._files.image.write")


def rank(module):
    name = f"{module}.".removeprefix("fewhue.")
    found = [layer for layer in LAYERS if name.startswith(f"{layer}.")]
    assert found or not name.startswith("_") or name.startswith("__"), f"{module} is in no layer"
    return LAYERS.index(found[0] if found else "public")


def wrong_imports(module, source):
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names = [f"{base}.{alias.name}" for alias in node.names]
        for name in (name for name in names if name.split(".")[0] == "fewhue"):
            hidden = module.startswith("fewhue._cli") and name.startswith(HIDDEN_FROM_COMMANDS)
            if hidden or rank(name) > rank(module):
                yield name


def test_each_layer_uses_only_those_before_it():
    paths = list(PACKAGE.rglob("*.py"))
    assert len(paths) > len(LAYERS)
    for path in paths:
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        assert list(wrong_imports(module, path.read_text("utf-8"))) == [], module


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("fewhue._files.base.x", "from ..color.metadata import Metadata"),
        ("fewhue._files.image.x", "def f():\n from .. import animation"),
        ("fewhue._files.palette.x", "import fewhue._api.result"),
        ("fewhue._api.x", "import fewhue"),
        ("fewhue._cli.x", "from .. import _core"),
        ("fewhue._cli.x", "from .._files.image.write import encode_image"),
    ],
)
def test_a_wrong_import_is_found(module, source):
    assert list(wrong_imports(module, source))


def test_a_plain_run_imports_nothing_slow(tmp_path):
    photo = Image.fromarray(noise(40, 40))
    images = {"a.png": photo, "b.jpg": photo, "c.png": photo.convert("P")}
    images |= {"d.png": photo.convert("L"), "e.png": Image.fromarray(soft_disc(noise(40, 40)))}
    images["f.png"] = Image.new("RGB", (9, 9), "red")
    for name, image in images.items():
        image.save(tmp_path / name)
    program = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import PIL.PngImagePlugin, PIL.JpegImagePlugin
before = set(sys.modules)
from fewhue._cli import main
assert main(["quantize", ".", "-q", "-o", "out"]) == 0
assert main(["compress", "out", "-q", "-o", "small"]) == 0
assert main(["a.png", "b.jpg", "d.png", "-q", "--quality", "70"]) == 0
print(*(set(sys.modules) - before))
"""
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert len(list((tmp_path / "out").iterdir())) == len(images)
    imported = set(run.stdout.split())
    assert "fewhue._core" in imported
    assert not imported & {"numpy", "tqdm", "dataclasses", "json", "shutil", "PIL.GifImagePlugin"}
    assert not imported & {"fewhue._cli.exclude", "fewhue._cli.page", "fewhue._cli.spot", "html"}
