import csv
import json

import numpy as np
import pytest
from cli_support import opened, photo, run, save, shown, succeed

import fewhue


def test_every_method_and_count_is_scored_as_numpy_would():
    save("a.png")
    rows = json.loads(succeed("compare a.png -c 4 16 --json"))
    assert [(row["method"], row["colors"]) for row in rows] == [
        (method, colors) for method in fewhue.methods() for colors in (4, 16)
    ]
    for row in rows:
        result = fewhue.quantize(photo(), row["colors"], method=row["method"])
        error = result.to_array().astype(float) - photo()
        assert row["mae"] == pytest.approx(np.abs(error).sum(axis=2).mean())
        assert row["mse"] == pytest.approx((error**2).sum(axis=2).mean())
        assert row["milliseconds"] > 0
        assert row["ssimulacra2"] == fewhue.metrics.ssimulacra2(photo(), result)


def test_the_table_and_csv_show_the_same_figures():
    save("a.png")
    [row] = csv.DictReader(succeed("compare a.png -c 8 --methods auto --csv").splitlines())
    _, line = succeed("compare --methods auto -c 8 a.png").splitlines()
    assert line.split()[:2] == ["auto", "8"]
    assert float(line.split()[4]) == pytest.approx(float(row["mse"]), abs=0.01)


def test_colour_hidden_under_clear_pixels_is_not_error():
    pixels = np.dstack([photo(), np.zeros((48, 64))])
    pixels[:10] = (9, 99, 199, 255)
    save("a.png", pixels)
    [row] = json.loads(succeed("compare a.png -c 4 --methods auto --json"))
    assert (row["mse"], row["psnr"]) == (0, None)


def test_the_sheet_zooms_in_where_it_is_told():
    pixels = photo(0, 900, 600) // 2
    pixels[500, 700] = (255, 0, 255)
    save("a.bmp", pixels)
    succeed("compare a.bmp -c 2 --methods importance-som --crop 700,500 -o sheet.png")
    assert (shown("sheet.png") == (255, 0, 255)).all(axis=2).sum() == 4 * 4


@pytest.mark.parametrize("shape", [(1, 1), (1, 700, 2), (700, 1, 3), (30, 30, 4)])
def test_the_sheet_grows_with_the_results_for_any_image(shape):
    save("a.png", np.random.default_rng(0).integers(0, 256, shape))
    succeed("compare a.png -c 2 --methods auto -o one.png")
    succeed("compare a.png -c 2 4 --methods auto importance-som -o four.png")
    assert (np.array(opened("four.png").size) > opened("one.png").size).all()


def test_the_sheet_overwrites_nothing():
    save("a.png")
    assert run("compare a.png -o a.png").status == 1
    assert np.array_equal(shown("a.png"), photo())


def test_seeds_are_averaged_and_each_method_gets_its_own_options():
    images = {"a.png": photo(), "b.png": photo() // 2}
    for name, pixels in images.items():
        save(name, pixels)
    options = "--seeds 2 --seed 3 --interval 7 --json --history --methods wu importance-som -c 8"
    rows = json.loads(succeed(f"compare {options} a.png b.png"))
    assert sorted(row["image"] for row in rows) == ["a.png", "a.png", "b.png", "b.png"]
    for row in rows:
        image, own = images[row["image"]], {} if row["method"] == "wu" else {"interval": 7}
        runs = [
            fewhue.quantize(image, 8, method=row["method"], seed=seed, history=True, **own)
            for seed in (3, 4)
        ]
        for name in ("mse", "delta_e"):
            each = [getattr(fewhue.metrics, name)(image, result) for result in runs]
            assert row[name] == pytest.approx(np.mean(each))
        assert row["history"] == list(runs[0].history)


def test_several_images_give_the_papers_three_tables_and_a_plot():
    save("a.png")
    save("b.png", photo() // 2)
    printed = succeed("compare a.png b.png -c 4 8 --methods wu octree --plot plot.png")
    _, mse, _ = ([line.split() for line in t.splitlines()] for t in printed.strip().split("\n\n"))
    error = fewhue.metrics.mse(photo() // 2, fewhue.quantize(photo() // 2, 8, method="octree"))
    assert mse[0] == ["MSE", "colours", "wu", "octree"]
    assert [mse[4][i] for i in (0, 1, 3)] == ["b.png", "8", f"{error:.2f}"]
    assert opened("plot.png").size == (850, 550)


@pytest.mark.parametrize(
    "options", ["--methods wu --interval 3", "--history", "b.png -o c.png", "--importance no.npy"]
)
def test_an_option_that_cannot_apply_is_a_usage_error(options):
    save("a.png")
    assert run(f"compare a.png {options}").status == 2


def test_importance_goes_out_to_a_file_and_comes_in_from_one():
    save("a.png")
    succeed("compare a.png -c 2 --methods wu --save-importance map.npy")
    assert np.array_equal(np.load("map.npy"), fewhue.importance(photo()))
    save("map.png", photo()[..., 0])
    np.save("map.npy", photo()[..., 0] / 255)
    expected = fewhue.quantize(photo(), 9, method="importance-som", importance=np.load("map.npy"))
    for name in ("map.png", "map.npy"):
        options = f"-c 9 --method importance-som --dither none --importance {name} --force"
        succeed(f"quantize a.png {options} -o out.png")
        assert np.array_equal(shown("out.png")[..., :3], expected.to_array())
