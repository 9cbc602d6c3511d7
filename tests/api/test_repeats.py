"""Pixels that repeat exactly get the same indices again, so that they are one copy."""

import numpy as np

import fewhue
from pictures import noise


def line_of(glyphs):
    page = np.full((40, 40 * len(glyphs), 3), 255, np.uint8)
    for i, glyph in enumerate(glyphs):
        page[4:36, 40 * i : 40 * i + 20] = glyph
    return page


def test_a_repeated_glyph_costs_little():
    glyphs = [noise(32, 20, seed=seed) // 4 + 96 for seed in range(3)]
    once, often = (fewhue.compress(line_of(glyphs * n), colors=64, quality=60) for n in (1, 8))
    assert len(often) < 1.6 * len(once)
