"""Pixels that repeat exactly get the same indices again, so that they are one copy."""

import numpy as np
from PIL import Image

import fewhue
from pictures import noise


def test_a_repeated_glyph_gets_the_same_pixels(tmp_path):
    """Each copy follows other noise, whose error and runs would lead the search another way."""
    glyph = noise(40, 24) // 4 + 96
    words = [np.hstack([noise(40, 6, seed=1 + i) // 4 + 96, glyph]) for i in range(8)]
    page = np.pad(np.hstack(words), ((0, 0), (0, 240), (0, 0)), constant_values=255)
    path = tmp_path / "page.png"
    path.write_bytes(fewhue.compress(page, colors=256, quality=70))
    with Image.open(path) as file:
        copies = np.asarray(file)[:, :240].reshape(40, 8, 30)[..., 6:]
    assert (copies[:, 1:] == copies[:, :-1]).mean() > 0.98
