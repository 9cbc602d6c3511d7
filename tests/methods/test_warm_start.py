"""Going on from a palette: on the next frame, and after a scene cut."""

import pytest
from skimage import data

import fewhue
from pictures import squared_error

MAPS = ["importance-som", "dekker-som", "pei-lo-som", "fs-som", "tasom"]
WARM = [*MAPS, "kmeans", "sort-means", "fuzzy-cmeans"]


def run(image, method, **options):
    result = fewhue.quantize(image, 48, method=method, **options)
    return result, squared_error(image, result.to_array()).mean()


@pytest.fixture(scope="module")
def frames(photo):
    """A camera pan."""
    return photo[::3, :-8:3], photo[::3, 8::3]


def test_the_maps_and_the_kmeans_family_take_a_start():
    takers = {name for name, method in fewhue.methods().items() if method["warm_start"]}
    assert takers == {"auto", *WARM}


@pytest.mark.parametrize("method", WARM)
def test_one_warm_iteration_is_nearly_as_good_as_a_cold_run(frames, method):
    start = run(frames[0], method)[0].palette
    warm = run(frames[1], method, start=start, max_iterations=1)[1]
    assert warm < 1.15 * run(frames[1], method)[1]
    # With no schedule to wait for, a cold TASOM is almost settled after one sweep.
    assert warm < (1 if method == "tasom" else 0.9) * run(frames[1], method, max_iterations=1)[1]


def test_warm_importance_som_needs_a_quarter_of_the_iterations(frames):
    ratios = []
    for seed in range(5):
        start = run(frames[0], "importance-som", seed=seed)[0].palette
        cold, cold_error = run(frames[1], "importance-som", seed=seed)
        warm, warm_error = run(frames[1], "importance-som", start=start)
        assert warm.converged
        assert warm.iterations <= cold.iterations / 4
        ratios.append(warm_error / cold_error)
    assert sum(ratios) / len(ratios) <= 1.03


@pytest.mark.parametrize("method", WARM)
def test_after_a_scene_cut_it_recovers_and_strands_no_entry(frames, method):
    scenes = frames[0], data.rocket()[::3, ::3]
    for before, after in (scenes, scenes[::-1]):
        warm, error = run(after, method, start=run(before, method)[0].palette)
        assert len(warm.palette) == 48
        # A map orders itself afresh, while k-means only finds the nearest optimum.
        assert error < (1.1 if method in MAPS else 1.3) * run(after, method)[1]
