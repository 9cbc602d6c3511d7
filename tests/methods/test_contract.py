"""What holds for every row of the method table."""

import numpy as np
import pytest

import fewhue
from pictures import (
    assert_same,
    assert_well_formed,
    distances,
    distinct,
    noise,
    soft_disc,
    squared_error,
    with_alpha,
)

METHODS = fewhue.methods()
pytestmark = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def small(photo):
    return photo[::8, ::8]


def test_random_images_give_well_formed_palettes_and_nearest_entries(method):
    rng = np.random.default_rng(1)
    for seed in range(12):
        height, width = rng.integers(1, 40, 2)
        span = int(rng.choice([3, 20, 256]))
        image = noise(height, width, seed=seed) // (256 // span)
        colors = int(rng.choice([1, 2, 3, 7, 16, 100, 256]))
        result = fewhue.quantize(image, colors, method=method, space="rgb", seed=seed)
        assert_well_formed(result, colors)
        assert np.array_equal(result.indices, distances(image, result.palette).argmin(-1))


@pytest.mark.parametrize("channels", [3, 4])
def test_an_image_with_few_enough_colours_is_unchanged(method, channels):
    for count in (1, 2, 17, 256):
        colors = noise(1, count, channels, seed=count)[0]
        colors[:, 3:] |= 1
        image = colors[np.random.default_rng(0).integers(0, count, (40, 50))]
        result = fewhue.quantize(image, count, method=method, dither="floyd-steinberg")
        assert np.array_equal(result.to_array(), image)
        assert_well_formed(result, count)


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 1), (2, 2)])
@pytest.mark.parametrize("colors", [1, 2, 256])
def test_thin_images_work(method, shape, colors):
    result = fewhue.quantize(noise(*shape), colors, method=method)
    assert result.indices.shape == shape
    assert_well_formed(result, colors)


@pytest.mark.parametrize("space", ["rgb", "perceptual"])
def test_more_colours_give_less_error(method, space, small):
    results = [fewhue.quantize(small, k, method=method, space=space) for k in (1, 16, 128)]
    errors = [squared_error(small, result.to_array()).mean() for result in results]
    assert errors[2] < errors[1] / 1.5 < errors[0] / 4


def test_a_seed_gives_the_same_bytes_again(method, small):
    assert_same(*(fewhue.quantize(small, 24, method=method, seed=7) for _ in range(2)))


def test_design_then_remap_is_quantize(method, small):
    palette = fewhue.design_palette(small, 24, method=method, space="rgb")
    assert_same(
        fewhue.remap(small, palette, space="rgb"),
        fewhue.quantize(small, 24, method=method, space="rgb"),
    )


@pytest.mark.parametrize("colors", [2, 4, 16, 200])
def test_the_ends_of_alpha_survive(method, colors, small):
    image = soft_disc(small)
    result = fewhue.quantize(image, colors, method=method)
    assert_well_formed(result, colors)
    for end in (0, 255):
        assert (result.to_array()[..., 3][image[..., 3] == end] == end).all()
    assert (result.palette[:, 3] == 0).sum() == 1


def test_hidden_colour_changes_nothing(method, small):
    image = soft_disc(small)
    other = np.where(image[..., 3:] == 0, with_alpha(noise(64, 64), 0), image)
    assert_same(*(fewhue.quantize(each, 32, method=method) for each in (image, other)))


def test_opaque_rgba_is_rgb(method, small):
    rgb = fewhue.quantize(small, 32, method=method)
    rgba = fewhue.quantize(with_alpha(small, 255), 32, method=method)
    assert np.array_equal(rgba.to_array(), with_alpha(rgb.to_array(), 255))
    assert np.array_equal(rgba.indices, rgb.indices)


def test_kept_colours_come_first_on_the_grid(method, small):
    keep = [(255, 0, 255), (0, 255, 0)]
    palette = fewhue.quantize(small, 12, method=method, keep=keep, bits=4).palette
    assert np.array_equal(palette[:2], keep)
    assert len(distinct(palette)) == len(palette) <= 12
    assert len(palette) > 6
    assert not (palette % 17).any()


def test_start_is_taken_or_refused_as_the_table_says(method, small):
    start = fewhue.design_palette(small, 16, space="rgb")
    if METHODS[method]["warm_start"]:
        result = fewhue.quantize(small, 16, method=method, start=start, space="rgb")
        assert_well_formed(result, 16)
        error = squared_error(small, result.to_array()).mean()
        assert error < 1.3 * distances(small, start).min(-1).mean()
        cold = fewhue.quantize(small, 16, method=method, space="rgb")
        assert not np.array_equal(result.palette, cold.palette)
        crowded = fewhue.design_palette(small, method=method, start=noise(1, 256)[0], keep=["red"])
        assert crowded[0].tolist() == [255, 0, 0]
        assert 128 < len(distinct(crowded)) == len(crowded) <= 256
    else:
        with pytest.raises(ValueError, match=f"{method}.*start"):
            fewhue.quantize(small, 16, method=method, start=start)


def test_options_are_checked_against_the_table(method, small):
    with pytest.raises(ValueError, match="no option 'speed'"):
        fewhue.quantize(small, method=method, speed=3)
    for name, option in METHODS[method]["options"].items():
        bad = ["nonsense", float("nan")]
        if not option["choices"]:
            bad += [option["minimum"] - 1, option["maximum"] * 2 + 1]
        for value in bad:
            with pytest.raises(ValueError, match=name):
                fewhue.quantize(small, method=method, **{name: value})


def test_the_least_value_of_each_option_works(method, small):
    for name, option in METHODS[method]["options"].items():
        for value in option["choices"] or [option["minimum"]]:
            assert_well_formed(fewhue.quantize(small[:24], 8, method=method, **{name: value}), 8)


def test_iterations_are_reported_and_limited(method, small):
    if "max_iterations" in METHODS[method]["options"]:
        result = fewhue.quantize(small, 32, method=method, max_iterations=1, tolerance=0)
        assert (result.iterations, result.converged) == (1, False)
        assert fewhue.quantize(small, 32, method=method, tolerance=255).converged
    else:
        result = fewhue.quantize(small, 32, method=method)
        assert (result.iterations, result.converged) == (0, True)
