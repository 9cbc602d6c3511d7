"""The error after each iteration."""

import pytest

import fewhue
from pictures import assert_same, soft_disc, squared_error

METHODS = fewhue.methods()


@pytest.mark.parametrize("method", METHODS)
def test_history_is_the_error_of_stopping_at_each_iteration(thumbnail, method):
    options = {"method": method, "keep": ["#ff0000"]}
    result = fewhue.quantize(thumbnail, 12, history=True, **options)
    plain = fewhue.quantize(thumbnail, 12, **options)
    assert_same(result, plain)
    assert (len(result.history), plain.history) == (result.iterations, ())
    if "max_iterations" not in METHODS[method]["options"]:
        return
    assert result.history[-1] == pytest.approx(squared_error(thumbnail, result.to_array()).mean())
    for stop in (1, 2) if method != "auto" else ():
        early = fewhue.quantize(thumbnail, 12, max_iterations=stop, **options).to_array()
        assert result.history[stop - 1] == pytest.approx(squared_error(thumbnail, early).mean())


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_history_is_undithered_and_in_the_units_of_mse(photo, method):
    for image in (soft_disc(photo[::8, ::8]), photo[::8, ::8, 0]):
        history = fewhue.quantize(image, 8, method=method, dither="bayer", history=True).history
        plain = fewhue.quantize(image, 8, method=method)
        assert history[-1] == pytest.approx(fewhue.metrics.mse(image, plain))
