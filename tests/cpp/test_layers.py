"""Each layer of the core includes only those before it."""

import re

import pytest

from proofs import ROOT

LAYERS = [
    *("base", "simd", "image", "formats", "map", "survey", "methods", "palette", "tiles"),
    *("compress", "animation", "api", "c"),
]
# What the order allows, but a part must still do without: (the includer, the included).
KEPT_APART = [
    ("map/dither/", "map/remap"),
    ("palette/entries", "palette/request"),
    ("animation/screen", "palette/"),
    ("animation/frame_mapper", "palette/"),
]


def faults_in(sources):
    for path, text in sources.items():
        layer = path.partition("/")[0]
        if layer not in LAYERS:
            yield f"{path} is in no layer"
            continue
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        for quote, header in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', text, re.M):
            folder = header.partition("/")[0]
            if quote == "<" and folder not in LAYERS:
                continue
            apart = any(path.startswith(a) and header.startswith(b) for a, b in KEPT_APART)
            if folder not in allowed or ".." in header or apart:
                yield f"{path} includes {header}"


def test_includes_follow_the_layers():
    root = ROOT / "cpp" / "src"
    files = [path for path in root.rglob("*") if path.is_file()]
    sources = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in files}
    assert "base/color.hpp" in sources
    assert list(faults_in(sources)) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("image/a.cpp", '#include "base/job.hpp"\n#include "map/nearest.hpp"'),
        ("simd/kernels/a.inl", "  # include <image/image.hpp>"),
        ("map/a.hpp", '#include "base/../api/b.hpp"'),
        ("map/a.hpp", '#include "b.hpp"'),
        ("map/dither/a.cpp", '#include "map/remap.hpp"'),
        ("loose.cpp", ""),
    ],
)
def test_a_wrong_include_is_found(path, text):
    assert len(list(faults_in({path: text}))) == 1
