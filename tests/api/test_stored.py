"""What users made with earlier releases. `tests/stored` holds it, made from generated pictures."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue

STORED = Path(__file__).parents[1] / "stored"


def frames_of(data):
    return [
        np.asarray(f.convert("RGB")) for f in ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    ]


@pytest.mark.parametrize("name", ["quality-72", "moving-quality-72"])
@pytest.mark.parametrize("format", ["png", "gif"])
def test_a_file_marked_by_0_2_0_is_finished_work_unless_the_request_is_stricter(name, format):
    file = (STORED / f"0.2.0-{name}.{format}").read_bytes()
    for request in ({}, {"quality": 72}, {"quality": 80}):
        assert np.array_equal(frames_of(fewhue.compress(file, **request)), frames_of(file))
    assert len(fewhue.compress(file, quality=40)) < 0.9 * len(file)


@pytest.mark.parametrize("protocol", [0, 5])
def test_a_result_pickled_by_0_2_0_is_whole(protocol):
    pytest.importorskip("numpy._core", reason="old NumPy cannot read the arrays of NumPy 2")
    result = pickle.loads((STORED / f"0.2.0-result-{protocol}.pickle").read_bytes())
    saved = Image.open(io.BytesIO(result.to_bytes()))
    assert (saved.text, round(saved.info["dpi"][0])) == ({"Copyright": "Ada"}, 300)
    assert np.array_equal(saved.convert("RGB"), result.palette[result.indices])
    assert result.palette.shape == (3, 3)
