"""What holds for all fifteen, beyond the contract of the method table."""

import csv
import statistics

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import assert_well_formed, noise, over, soft_disc, squared_error, with_alpha

METHODS = {name: method for name, method in fewhue.methods().items() if name != "auto"}
pytestmark = pytest.mark.parametrize("method", METHODS)

# The most MSE, as a multiple of a column of the published table.
BOUNDS = {
    "importance-som": (1.07, "PM"),
    "dekker-som": (1.05, "SOM"),
    "popularity": (1.00, "POP"),
    "median-cut": (1.00, "MC"),
    "octree": (1.00, "OCT"),
    "wu": (1.00, "GOB"),
    "adu": (1.00, "ADU"),
    "kmeans": (1.00, "KM"),
    "sort-means": (1.10, "best_known"),
    "fuzzy-cmeans": (1.00, "FCM"),
    "art2": (1.00, "ART2"),
    "cheng": (1.35, "best_known"),
    "pei-lo-som": (1.08, "best_known"),
    "fs-som": (1.08, "best_known"),
    "tasom": (1.25, "best_known"),
}
# These are far inside their bounds, so they get two counts an image and not four.
SLOW = {"adu", "kmeans", "sort-means", "fuzzy-cmeans", "art2"}


def test_the_error_is_within_its_bound(method, corpus):
    bound, column = BOUNDS[method]
    ratios = []
    with (corpus.parent / "papers" / "mse.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for name in dict.fromkeys(row["image"] for row in rows):
        with Image.open(corpus / "paper" / f"{name}.png") as opened:
            image = np.asarray(opened.convert("RGB"))
        for row in rows:
            colors = int(row["colors"])
            if row["image"] == name and (colors <= 64 or method not in SLOW):
                result = fewhue.quantize(image, colors, method=method)
                picture = result.palette.take(result.indices, 0)
                ratios.append(fewhue.metrics.mse(image, picture) / float(row[column]))
    assert statistics.geometric_mean(ratios) <= bound


def test_alpha_is_an_axis_like_the_others(method):
    # Over mid grey these pixels look alike, so only the fourth axis tells them apart.
    image = with_alpha(noise(64, 200) // 128 + 129, np.arange(20, 220))
    picture = fewhue.quantize(image, 16, method=method).to_array()
    assert np.abs(picture[..., 3] - image[..., 3].astype(float)).mean() < 8
    assert squared_error(over(picture, 0), over(image, 0)).mean() < 100


def test_the_extremes_of_the_options_work_together(method, thumbnail):
    options = {
        name: (option["minimum"], option["maximum"])
        for name, option in METHODS[method]["options"].items()
        if name not in ("tolerance", "max_iterations")
    }
    limit = {"max_iterations": 3} if options else {}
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
