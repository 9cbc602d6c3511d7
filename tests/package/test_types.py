"""A type checker catches a wrong call."""

import ast
import re
from pathlib import Path

import pytest

import fewhue

PACKAGE = Path(fewhue.__file__).parent
RIGHT = [
    'fewhue.quantize("a.png", 8, dither="bayer", space="rgb", effort="best").to_bytes("gif")',
    'fewhue.save_animation([b""], "a.gif", slack=3, max_iterations=4)',
]
WRONG = [
    f"fewhue.{call}, {keyword})"
    for call in ('quantize("a"', 'design_palette("a"', 'remap("a", "b"', 'save_animation("a", "b"')
    for keyword in ('dither="floyd"', 'space="lab"', "colours=8")
]


def test_the_stub_lists_every_option_of_the_methods():
    stub = ast.parse((PACKAGE / "_core.pyi").read_text())
    listed = [node for node in stub.body if getattr(node, "name", "").startswith("MethodOptions")]
    declared = {name for method in fewhue.methods().values() for name in method["options"]}
    assert {field.target.id for node in listed for field in node.body} == declared


def test_mypy_refuses_each_wrong_call_and_no_right_one(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    monkeypatch.chdir(tmp_path)
    lines = ["import fewhue", *RIGHT, *WRONG]
    Path("calls.py").write_text("\n".join(lines))
    Path("fewhue").symlink_to(PACKAGE)
    report = mypy.run(["--follow-imports=silent", "calls.py"])[0]
    refused = {lines[int(n) - 1] for n in re.findall(r"calls.py:(\d+): error", report)}
    assert refused == set(WRONG), report
