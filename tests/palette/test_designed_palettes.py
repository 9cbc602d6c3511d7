"""A palette designed for some images serves those images as it is."""

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import with_alpha


def with_one_pixel(photo, alpha):
    image = with_alpha(photo, 255)
    image[301, 77, 3] = alpha
    return image


@pytest.mark.parametrize("alpha", [0, 1, 100, 127, 128, 254])
@pytest.mark.parametrize("colors", [2, 32, 256])
@pytest.mark.parametrize(
    "options", [{}, {"method": "wu"}, {"bits": (5, 5, 5, 1)}, {"effort": "fast"}], ids=str
)
def test_remap_neither_refuses_nor_grows_it(photo, alpha, colors, options):
    image = with_one_pixel(photo, alpha)
    palette = fewhue.design_palette([photo, image], colors, **options)
    result = fewhue.remap(image, palette)
    assert np.array_equal(result.palette, palette)
    assert len(palette) <= colors
    assert np.array_equal(result.to_array()[..., 3] < 128, image[..., 3] < 128)


def test_quantize_keeps_a_faint_pixel_only_if_it_can_spare_an_entry(photo):
    image = with_one_pixel(photo, 100)
    assert np.array_equal(fewhue.quantize(image).to_array()[301, 77], image[301, 77])
    assert (fewhue.quantize(image, 2).palette[:, 3] == 255).all()


def test_an_apng_keeps_one_faint_pixel(photo, tmp_path):
    fewhue.save_animation([photo, with_one_pixel(photo, 100)], tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        image.seek(1)
        assert image.convert("RGBA").getpixel((77, 301))[3] == 100
