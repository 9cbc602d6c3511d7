"""What holds for all fifteen, beyond the contract of the method table."""

import csv
import statistics
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import assert_well_formed, noise, soft_disc, with_alpha

METHODS = {name: method for name, method in fewhue.methods().items() if name != "auto"}
pytestmark = pytest.mark.parametrize("method", METHODS)

# These are far inside their bounds, so they run at 32 colours alone.
SLOW = {"adu", "kmeans", "sort-means", "fuzzy-cmeans", "art2"}


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_error_is_within_its_bound(method, corpus):
    bounds = {row["method"]: row for row in read_csv(Path(__file__).with_name("mse_bounds.csv"))}
    bound, column = float(bounds[method]["bound"]), bounds[method]["column"]
    rows = read_csv(corpus.parent / "papers" / "mse.csv")
    ratios = []
    for name in dict.fromkeys(row["image"] for row in rows):
        with Image.open(corpus / "paper" / f"{name}.png") as opened:
            image = np.asarray(opened.convert("RGB"))
        for row in rows:
            colors = int(row["colors"])
            if row["image"] == name and (colors == 32 or method not in SLOW):
                result = fewhue.quantize(image, colors, method=method)
                picture = result.palette.take(result.indices, 0)
                ratios.append(fewhue.metrics.mse(image, picture) / float(row[column]))
    assert statistics.geometric_mean(ratios) <= bound


def test_alpha_is_an_axis_like_the_others(method):
    alpha = np.where(np.arange(64) % 2, 90, 200)
    image = with_alpha(noise(64, 64) // 8 + 112, alpha)
    picture = fewhue.quantize(image, 64, method=method).to_array()
    # One alpha for all would be 55 out.
    assert np.abs(picture[..., 3] - alpha).mean() < 12


def test_the_extremes_of_the_options_work_together(method, thumbnail):
    options = {
        name: option["choices"][-2:] or (option["minimum"], option["maximum"])
        for name, option in METHODS[method]["options"].items()
        if name not in ("tolerance", "max_iterations")
    }
    limit = {"max_iterations": 3} if "max_iterations" in METHODS[method]["options"] else {}
    rng = np.random.default_rng(0)
    for image in (thumbnail, soft_disc(thumbnail), noise(20, 20) // 64):
        for colors in (1, 3, 60):
            chosen = {name: ends[rng.integers(2)] for name, ends in options.items()}
            result = fewhue.quantize(image, colors, method=method, **chosen, **limit)
            assert_well_formed(result, colors)


@pytest.mark.parametrize("shape", [(1, 100_000), (100_000, 1), (1100, 1000)])
def test_the_far_end_of_a_strip_or_a_sampled_image_is_learnt(method, shape):
    image = np.resize(noise(1, 997) // 32, (shape[0] * shape[1], 3))
    image[len(image) // 2 :] += 200
    result = fewhue.quantize(image.reshape(*shape, 3), 2, method=method)
    assert np.abs(np.sort(result.palette, 0) - [[3.5], [203.5]]).max() < 25


def test_bits_only_round_the_methods_own_palette(method, thumbnail):
    own = fewhue.design_palette(thumbnail, 12, method=method)
    rounded = np.round(own / 17).astype(int) * 17
    on_grid = fewhue.design_palette(thumbnail, 12, method=method, bits=4)
    assert set(map(tuple, on_grid.tolist())) <= set(map(tuple, rounded.tolist()))
