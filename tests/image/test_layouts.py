"""Each way of holding pixels has its own quick reader, and all must read the same."""

import numpy as np
import pytest

import fewhue
from pictures import noise

FORMS = {
    "packed": lambda a: a,
    "planes": lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy(), 0, -1),
    "every-other": lambda a: np.repeat(a, 2, 1)[:, ::2],
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "float32": lambda a: a.astype(np.float32) / 255,
    "float64": lambda a: a / 255,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_the_error_is_numpys_in_every_layout(form, channels):
    a, b = noise(5, 301, channels), noise(5, 301, channels, seed=1)
    if channels in (1, 3):
        errors = [a - b.astype(float)]
    else:
        seen = [[(x[..., :-1] - g) * (x[..., -1:] / 255) for x in (a, b)] for g in (0.0, 255.0)]
        errors = [x - y for x, y in seen]
    assert fewhue.metrics.mse(FORMS[form](a), b) == pytest.approx(np.square(errors).sum(-1).mean())
    assert fewhue.metrics.mae(FORMS[form](a), b) == pytest.approx(np.abs(errors).sum(-1).mean())
