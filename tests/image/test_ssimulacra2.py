"""SSIMULACRA2 against its definition, and against the reference program's scores."""

import numpy as np
import pytest
from plain_ssimulacra2 import plain_ssimulacra2

import fewhue
from fewhue.metrics import ssimulacra2
from pictures import gradient, noise, soft_disc, with_alpha


def textured(height, width, channels=3):
    """Detail at every scale, from integers alone."""
    y, x, c = np.ogrid[:height, :width, :channels]
    grain = (x * 7919 + y * 104729 + c * 31) ** 2 % 1009 % 48
    return (abs((x * (2 + c) + y * (5 - c)) % 400 - 200) + grain).astype(np.uint8)


def posterized(pixels, step):
    return pixels // step * step


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "size", [(1, 1), (3, 40), (7, 7), (8, 8), (12, 15), (13, 28), (29, 32), (61, 57), (113, 131)]
)
def test_it_follows_the_definition_at_each_number_of_scales(size, channels):
    original = textured(*size, channels)
    shown = posterized(original, 23)
    # A grey picture's X and B hold nothing but single precision's rounding, which doubles lack.
    expected = pytest.approx(plain_ssimulacra2(original, shown), abs=0.3 if channels < 3 else 0.05)
    assert ssimulacra2(original, shown) == expected


@pytest.mark.parametrize(
    ("size", "damaged"),
    [
        ((530, 1043), np.s_[506:518, 1018:1030]),
        ((513, 1025), np.s_[-3:, -3:]),
        ((1030, 120), np.s_[505:512]),
        ((9, 16400), np.s_[:, 1020:1030]),
    ],
    ids=["corner of four tiles", "last tile of one pixel", "beside an exact tile", "ribbon"],
)
def test_tiles_leave_no_seams(size, damaged):
    original = noise(*size) // 2
    shown = original.copy()
    shown[damaged] = 140
    assert ssimulacra2(original, shown) == pytest.approx(
        plain_ssimulacra2(original, shown), abs=0.05
    )


# Printed by `ssimulacra2` of libjxl 0.11.2, on x86-64.
REFERENCE = {
    "colour": (textured(200, 300), 16, 78.079),
    "grey": (textured(131, 77, 1)[..., 0], 40, 52.366),
    "smallest": (textured(8, 8), 64, 87.752),
    "few scales": (textured(31, 50), 32, -12.390),
    "alpha": (soft_disc(textured(150, 150)), 15, 72.282),
    "banding": (gradient(), 6, 74.249),
    "bright and smooth": (gradient(700) // 3 + 170, 2, 85.894),
}


@pytest.mark.parametrize("name", REFERENCE)
def test_it_agrees_with_the_reference_program(name):
    original, step, score = REFERENCE[name]
    assert ssimulacra2(original, posterized(original, step)) == pytest.approx(score, abs=0.3)


def test_pictures_that_look_the_same_score_100():
    assert ssimulacra2(*[textured(600, 1100)] * 2) == 100
    assert ssimulacra2(with_alpha(noise(20, 20), 0), with_alpha(textured(20, 20), 0)) == 100


def test_the_originals_channels_choose_the_backgrounds():
    original = textured(40, 40)
    shown, opaque = with_alpha(original, 200), with_alpha(original, 255)
    for one in (original, opaque):
        assert ssimulacra2(one, shown) == pytest.approx(plain_ssimulacra2(one, shown), abs=0.05)
    assert ssimulacra2(opaque, shown) < ssimulacra2(original, shown) - 1


def test_the_form_of_the_pixels_does_not_matter(photo):
    result = fewhue.quantize(photo, 32)
    score = ssimulacra2(photo, result)
    assert ssimulacra2(with_alpha(photo, 255), result.to_array() / 255) == score
    assert ssimulacra2(np.asfortranarray(photo), result) == score


def test_sizes_must_match():
    with pytest.raises(ValueError, match="differ in size: 9x8 and 8x9"):
        ssimulacra2(noise(8, 9), noise(9, 8))
