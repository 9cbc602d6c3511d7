"""CIEDE2000 against Sharma's published pairs and scikit-image."""

from pathlib import Path

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

import fewhue
from fewhue import _core
from fewhue.metrics import delta_e
from pictures import noise, soft_disc


def reference(a, b):
    return deltaE_ciede2000(rgb2lab(a), rgb2lab(b)).mean()


def test_sharmas_pairs_come_out_in_both_orders():
    pairs = np.loadtxt(Path(__file__).with_name("sharma_pairs.txt")).tolist()
    assert len(pairs) == 34
    for *labs, published in pairs:
        for a, b in (labs[:3], labs[3:]), (labs[3:], labs[:3]):
            assert _core.ciede2000(a, b) == pytest.approx(published, abs=1e-4)


def test_any_two_colours_differ_as_scikit_image_says():
    a, b = rgb2lab(noise(2, 3000))
    ours = [_core.ciede2000(*pair) for pair in zip(a.tolist(), b.tolist(), strict=True)]
    assert ours == pytest.approx(deltaE_ciede2000(a, b), abs=1e-3)


def test_the_mean_over_an_image_is_that_of_scikit_image(photo):
    for a in (photo[::3, ::5], noise(33, 35), noise(9, 9) // 16):
        for b in (a & 0xF8, a[::-1]):
            assert delta_e(a, b) == pytest.approx(reference(a, b), rel=1e-3)
        assert delta_e(a, a) == 0


def test_alpha_is_seen_over_black_and_over_white(photo):
    a = soft_disc(photo[::8, ::8]) / 255
    b = np.roll(a, 5, 0)
    seen = [[x[..., :3] * x[..., 3:] + grey * (1 - x[..., 3:]) for x in (a, b)] for grey in (0, 1)]
    assert delta_e(a, b) == pytest.approx(np.mean([reference(*pair) for pair in seen]), rel=1e-3)


def test_images_of_two_sizes_are_refused():
    with pytest.raises(ValueError, match="differ in size"):
        delta_e(noise(5, 5), noise(5, 6))


@pytest.mark.parametrize("metric", [fewhue.metrics.delta_e, fewhue.metrics.ssimulacra2])
def test_a_result_says_that_its_array_has_blue_first(photo, metric):
    rgb = photo[:64, :64]
    result = fewhue.quantize(rgb[..., ::-1], 8, channels="bgr")
    assert metric(rgb[..., ::-1], result) == metric(rgb, result.to_array()[..., ::-1])
