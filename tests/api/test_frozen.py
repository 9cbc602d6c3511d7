"""Results change only on purpose, and the default's quality has a floor."""

import numpy as np
import pytest
from skimage import data

import fewhue
from digests import digest_of, frozen_cases
from pictures import block_means


def test_every_method_dither_and_writer_is_frozen():
    cases = frozen_cases()
    assert {case.method for case in cases} == set(fewhue.methods())
    assert {case.dither for case in cases} == {
        "none",
        "floyd-steinberg",
        "atkinson",
        "bayer",
        "blue-noise",
    }
    assert {case.operation for case in cases} >= {"gif", "apng", "save.png", "save.gif", "save.bmp"}


@pytest.mark.parametrize("operation", sorted({case.operation for case in frozen_cases()}))
def test_the_digests_hold(operation, tmp_path):
    cases = [case for case in frozen_cases() if case.operation == operation]
    assert [case for case in cases if digest_of(case, tmp_path) != case.digest] == []


def psnr(error):
    return 10 * np.log10(255**2 / np.mean(np.square(error)))


# In dB, as means over three photos: of the pixels, and of 4x4 blocks, where bands and tints show.
@pytest.mark.parametrize(
    ("colors", "dither", "of_pixels", "of_blocks"),
    [
        (256, None, 39.1, 45.2),
        (256, "floyd-steinberg", 38.7, 46.4),
        (32, None, 31.7, 35.4),
        (32, "floyd-steinberg", 31.1, 36.6),
        (8, "floyd-steinberg", 24.2, 28.3),
    ],
)
def test_the_default_keeps_its_quality(colors, dither, of_pixels, of_blocks):
    photos = [photo[:300, :448] for photo in (data.astronaut(), data.coffee(), data.chelsea())]
    errors = [
        fewhue.quantize(p, colors, dither=dither).to_array() - p.astype(float) for p in photos
    ]
    assert np.mean([psnr(error) for error in errors]) > of_pixels
    assert np.mean([psnr(block_means(error, 4)) for error in errors]) > of_blocks
