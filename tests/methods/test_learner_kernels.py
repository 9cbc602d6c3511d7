"""The learners' floating-point kernels round alike on every instruction set."""

import os
import subprocess
import sys

import pytest

import fewhue

# Counts that end inside a vector, three and four axes, and the paths that only an option takes.
SCRIPT = """
import zlib, numpy as np, fewhue
runs = [(name, {}) for name, method in fewhue.methods().items() if "tolerance" in method["options"]]
runs += [("fuzzy-cmeans", {"fuzzifier": 1.3}), ("art2", {"vigilance": 9})]
for channels, colors in (3, 37), (4, 21), (3, 150):
    image = np.random.default_rng(0).integers(1, 256, (40, 45, channels), np.uint8)
    brief = {"max_iterations": 12} if colors > 100 else {}
    print(fewhue.metrics.delta_e(image, image[::-1]))
    for name, options in runs:
        palette = fewhue.design_palette(image, colors, method=name, **options, **brief)
        print(name, options, zlib.crc32(palette.tobytes()))
"""
X86 = ["scalar", "sse2", "avx2", "avx512"]


def palettes_on(level):
    environment = os.environ | {"FEWHUE_SIMD": level}
    return subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)


def test_every_vector_path_gives_the_scalar_palettes():
    best = fewhue.simd_level()
    levels = X86[1 : X86.index(best) + 1] if best in X86 else [best]
    if not levels:
        pytest.skip("no vector path is in use")
    expected = palettes_on("scalar")
    for level in levels:
        assert palettes_on(level) == expected, level
