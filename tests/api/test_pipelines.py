"""Tensors in, errors that say which image, and surveys that travel between processes."""

import io
import pickle
import tracemalloc

import numpy as np
import pytest

import fewhue


class Tensor:
    """Offers its memory by DLPack alone."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def test_every_form_of_the_same_pixels_gives_the_same_result_without_a_copy(photo):
    expected = fewhue.quantize(photo, 8).to_bytes()
    planes = np.ascontiguousarray(photo.transpose(2, 0, 1))
    for image, axis in (
        (planes, 0),
        (Tensor(planes), -3),
        (planes.astype(np.int64), 0),
        (photo.astype(np.int32), 2),
        (planes / np.float32(255), 0),
        (photo / 255 * (1 + 2e-6) - 1e-6, -1),
    ):
        tracemalloc.start()
        result = fewhue.quantize(image, 8, channel_axis=axis)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.to_bytes() == expected
        assert peak < photo.nbytes / 2
    for axis in (0, 1, -3):
        palette = fewhue.design_palette(planes[None], 8, channel_axis=axis)
        assert np.array_equal(palette, fewhue.design_palette(photo, 8))
    assert fewhue.compress(planes[:, :40, :40], channel_axis=0) == fewhue.compress(photo[:40, :40])
    with pytest.raises(ValueError, match="channel_axis=0"):
        fewhue.quantize(planes)


@pytest.mark.parametrize("value", [256, -1, 2**32, 1.01, -0.01])
def test_values_out_of_range_are_refused(value):
    with pytest.raises(ValueError, match=r"must lie in 0\.\.(255|1), but row 0"):
        fewhue.quantize(np.full((2, 2, 3), value))
    planes = np.zeros((3, 5, 5), type(value))
    planes[2, 4, 3] = value
    with pytest.raises(ValueError, match="row 4, column 3"):
        fewhue.quantize(planes, channel_axis=0)


def test_an_error_says_which_image_and_keeps_its_class(photo):
    def animate(images):
        fewhue.save_animation(images, io.BytesIO(), format="gif")

    good = photo[:8, :8]
    for call in (fewhue.design_palette, fewhue.dominant_colors, animate):
        with pytest.raises(fewhue.DecodeError, match="index 2") as caught:
            call([good, good, b"no image"])
        assert pickle.loads(pickle.dumps(caught.value)).index == 2
    with pytest.raises(ValueError, match=r"index 1.*0\.\.1"):
        fewhue.design_palette([good, good * 1.0])


def test_results_indexed_images_and_dominant_colours_are_palettes(photo, tmp_path):
    small = photo[::8, ::8]
    result = fewhue.quantize(small[..., ::-1], 6, channels="bgr")
    rgb, main = result.palette[:, ::-1], fewhue.dominant_colors(small, 6)
    for given, colors in ((result, rgb), (result.to_pil(), rgb), (main, [c.rgb for c in main])):
        assert np.array_equal(fewhue.remap(small, given).palette, colors)
        assert np.array_equal(fewhue.remap(small, given, channels="bgr").palette[:, ::-1], colors)
        assert np.array_equal(fewhue.quantize(small, 8, keep=given).palette[:6], colors)
        fewhue.save_palette(given, tmp_path / "a.hex")
        assert np.array_equal(fewhue.load_palette(tmp_path / "a.hex"), colors)
    for flag, name in ((True, "floyd-steinberg"), (False, None)):
        a, b = (fewhue.remap(small, "bw", dither=each).to_bytes() for each in (flag, name))
        assert a == b


@pytest.mark.parametrize(
    "keywords", [{}, {"method": "wu"}, {"weights": "equal"}, {"alpha": "independent"}]
)
def test_merged_surveys_are_as_good_as_one_and_survive_pickling(photo, keywords):
    tiles = np.split(photo, 4)
    parts = [fewhue.PaletteDesigner(32, keep=iter(["red"]), **keywords).add(t) for t in tiles]
    copies = pickle.loads(pickle.dumps(parts))
    merged, again = (
        each[0].merge(*each[1:]).add(tiles[0][:9]).palette() for each in (parts, copies)
    )
    assert np.array_equal(merged, again)
    assert merged[0].tolist() == [255, 0, 0]
    whole = fewhue.design_palette([*tiles, tiles[0][:9]], 32, keep="red", **keywords)
    apart, together = (fewhue.metrics.psnr(photo, fewhue.remap(photo, p)) for p in (merged, whole))
    assert apart > together - 0.4


def test_surveys_that_are_damaged_or_differ_are_refused(photo):
    designer = fewhue.PaletteDesigner(8).add(photo)
    saved = bytearray(pickle.dumps(designer))
    assert len(saved) < photo.nbytes / 4
    saved[len(saved) // 2] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(saved)
    with pytest.raises(ValueError, match="different options"):
        designer.merge(fewhue.PaletteDesigner(8, method="wu"))
