"""Stacks of slices that a TIFF holds in one directory."""

import numpy as np
import pytest

import fewhue

tifffile = pytest.importorskip("tifffile")

STACK = np.random.default_rng(0).integers(0, 200, (5, 16, 16), np.uint8)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (STACK, {"imagej": True, "truncate": True}),
        (STACK, {"truncate": True}),
        (STACK[0], {"metadata": None, "description": '{"truncated": true, "shape": [5, 16, 16]}'}),
        (STACK[0], {"metadata": None, "extratags": [(33629, 5, 5, [1] * 10)]}),  # MetaMorph
    ],
)
def test_the_first_slice_is_read_with_a_warning(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    with pytest.warns(UserWarning, match=r"a\.tif is a stack of slices"):
        result = fewhue.quantize(tmp_path / "a.tif")
    assert np.array_equal(result.to_pil().convert("L"), STACK[0])


def test_one_slice_is_no_stack(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK[:1], imagej=True)
    assert np.array_equal(fewhue.quantize(tmp_path / "a.tif").to_pil().convert("L"), STACK[0])


def test_a_volume_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK, volumetric=True)
    with pytest.raises(fewhue.DecodeError, match="a volume of 5 slices"):
        fewhue.quantize(tmp_path / "a.tif")
