"""The first paper's method against a plain transcription, with its options and a user's own map."""

import itertools

import numpy as np
import pytest
from transcribing import assert_palette_is, nearest, rows_of, split_mix

import fewhue
from pictures import assert_same, noise, soft_disc, squared_error

METHOD = "importance-som"
PAPER = {"histogram_bits": 5, "importance_power": 0.5, "radius": 0.5, "cooling": 0.25}
PAPER |= {"base_importance": 0.25, "importance_of": "winner", "spending": "subtract", "cost": 1}


def algorithm_1(pixels, colors, interval, seed, importance=None, **given):
    options = PAPER | given
    power = options["importance_power"]

    def bin_of(color):
        return tuple(color.astype(int) >> 8 - options["histogram_bits"])

    frequency, totals = np.zeros((2, 64, 64, 64))
    for i, x in enumerate(pixels):
        frequency[bin_of(x)] += 1
        totals[bin_of(x)] += 0 if importance is None else importance.flat[i]
    largest = frequency.max()
    if importance is not None:
        frequency = largest * (totals / np.maximum(frequency, 1)) ** (1 / power)
    words = np.fromiter(split_mix(seed), "<u8", colors)
    w = words.view(np.uint8).reshape(-1, 8)[:, :3].astype(float)
    for t in itertools.count(1):
        before = w.copy()
        for x in pixels[(t - 1) % interval :: interval]:
            winner = nearest(w, x)
            own = bin_of(w[winner] if options["importance_of"] == "winner" else x)
            i = (frequency[own] / largest) ** power
            rate = np.exp(-options["cooling"] * t) * np.sqrt(i + options["base_importance"])
            d = np.abs(np.arange(colors) - winner)
            inside = d <= colors * options["radius"] * np.sqrt(i)
            w += (rate * inside / (1 + d**2))[:, None] * (x - w)
            if options["spending"] == "subtract":
                frequency[own] = max(frequency[own] - options["cost"] * interval, 0)
            elif options["spending"] == "halve":
                frequency[own] *= 0.5 ** (1 / power)
        if np.linalg.norm(w - before, axis=1).mean() < 0.01:
            return w, t


@pytest.mark.parametrize(
    ("colors", "interval", "options"),
    [
        (4, 10, {}),
        (19, 3, {}),
        (70, 7, {}),
        (200, 2, {}),
        (19, 3, {"histogram_bits": 3, "importance_power": 1.3, "cost": 0.25}),
        (19, 3, {"radius": 0.2, "cooling": 0.4, "base_importance": 0.1}),
        (19, 3, {"spending": "halve"}),
        (19, 3, {"spending": "never", "importance_of": "pixel"}),
        (19, 3, {"importance": np.linspace(0, 1, 24 * 31).reshape(24, 31)}),
        (19, 3, {"importance": np.zeros((24, 31))}),
    ],
)
def test_the_method_is_algorithm_1(thumbnail, colors, interval, options):
    options = options | {"interval": interval, "seed": colors % 3}
    weights, iterations = algorithm_1(rows_of(thumbnail), colors, **options)
    assert_palette_is(weights, thumbnail, colors, METHOD, **options)
    result = fewhue.quantize(thumbnail, colors, method=METHOD, **options)
    assert (result.iterations, result.converged) == (iterations, True)


@pytest.mark.parametrize("interval", [1, 2, 5])
def test_a_short_interval_learns_until_it_settles(photo, interval):
    image = photo[::4, ::4]
    usual, short = (fewhue.quantize(image, 32, method=METHOD, interval=n) for n in (25, interval))
    assert short.converged
    assert fewhue.metrics.mse(image, short) < 1.25 * fewhue.metrics.mse(image, usual)


def test_every_column_is_learnt_when_the_interval_divides_the_width():
    image = noise(800, 300) // 32
    image[:, np.arange(300) % 100 >= 50] += 200
    result = fewhue.quantize(image, 8, method=METHOD, interval=100)
    assert squared_error(image, result.to_array()).mean() < 30


@pytest.mark.parametrize(("bits", "power"), [(5, 0.5), (3, 2.5)])
def test_importance_is_a_power_of_relative_frequency(photo, bits, power):
    bins = (photo >> 8 - bits).astype(int) @ [1, 64, 4096]
    counts = np.bincount(bins.ravel())
    found = fewhue.importance(photo, histogram_bits=bits, importance_power=power)
    assert found == pytest.approx((counts[bins] / counts.max()) ** power, rel=1e-5)


def test_the_methods_own_map_changes_nothing(photo):
    for image in (photo, soft_disc(photo[::3, ::3])):
        given = fewhue.quantize(image, 40, method=METHOD, importance=fewhue.importance(image))
        assert_same(given, fewhue.quantize(image, 40, method=METHOD))


def test_a_map_counts_in_a_large_image_and_beside_a_start(photo):
    large = np.tile(photo, (3, 3, 1))
    for image, options in (large, {}), (photo, {"start": fewhue.design_palette(photo, 20)}):
        none, full = (
            fewhue.design_palette(image, 20, method=METHOD, importance=each, **options)
            for each in (np.zeros(image.shape[:2]), np.ones(image.shape[:2]))
        )
        assert not np.array_equal(none, full)


def test_clear_pixels_have_no_importance(thumbnail):
    image = soft_disc(thumbnail)
    assert np.array_equal(fewhue.importance(image) == 0, image[..., 3] == 0)
    assert not fewhue.importance(np.zeros((5, 5, 4), np.uint8)).any()


@pytest.mark.parametrize(
    ("method", "values", "cause"),
    [
        (METHOD, np.full((24, 31), 1.5), "importance must lie in 0..1"),
        (METHOD, np.full((24, 31), np.nan), "importance must lie in 0..1"),
        (METHOD, np.ones((31, 24)), "importance must have the image's shape"),
        ("wu", np.ones((24, 31)), "takes no importance map"),
    ],
)
def test_a_map_that_cannot_be_used_is_refused(thumbnail, method, values, cause):
    with pytest.raises(ValueError, match=cause):
        fewhue.quantize(thumbnail, 8, method=method, importance=values)
