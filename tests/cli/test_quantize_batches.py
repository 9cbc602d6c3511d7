import importlib
import json
import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, opened, photo, run, save, shown, succeed
from PIL import Image

from fewhue._cli.batch import PIXELS_AT_ONCE, run_batch


def test_a_folder_is_mirrored():
    for name in ("in/a.png", "in/deep/er/b.JPG", "in/c.gif", "in/.cache/d.png", "in/._a.png"):
        save(name)
    Path("in/notes.txt").write_text("not an image")
    before = files()
    succeed("quantize in -o out")
    assert files().keys() - before == {"out/a.png", "out/deep/er/b.png", "out/c.gif"}
    assert opened("out/deep/er/b.png").mode == "P"


def test_a_batch_gives_the_same_bytes_as_single_files():
    for seed in range(5):
        save(f"in/{seed}.png", photo(seed))
        succeed(f"quantize in/{seed}.png -o single --threads 1")
    succeed("quantize in -o batch --threads 3")
    for seed in range(5):
        assert files()[f"batch/{seed}.png"] == files()[f"single/{seed}.png"]


def test_nothing_is_overwritten_without_force():
    save("a.png")
    Path("b.png").write_bytes(b"precious")
    before = files()
    for output in ("a.png", "b.png"):
        result = run(f"quantize a.png -o {output}")
        assert result == (1, "", f"fewhue: {output} exists; use --force to overwrite it\n")
    assert files() == before
    succeed("quantize a.png -o b.png --force")
    assert opened("b.png").mode == "P"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in", "would both be written"),
        ("in/0.png other/0.png -o out --force", "would both be written"),
        ("other -o . --force", "also an input"),
        ("in/0.png in/a.png -o out.png", "must be a folder"),
        ("in/0.png in/a.png -o -", "must be a folder"),
        ("in/0.png -", "only input"),
        ("empty", "no images"),
    ],
)
def test_conflicts_are_caught_before_any_work(arguments, cause):
    for name in ("in/0.png", "in/a.png", "in/a.jpg", "other/0.png", "other/other/0.png"):
        save(name)
    Path("empty").mkdir()
    before = files()
    result = run(f"quantize {arguments}")
    assert (result.status, files()) == (2, before)
    assert cause in result.err


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (".", "."),
        (". -o out", ". -o out"),
        ("a.png", "a-fewhue.png a.png ./a.png"),
        ("a.png -o out", "a.png out -o out"),
    ],
)
def test_a_rerun_does_not_process_its_own_outputs(first, again):
    save("a.png")
    succeed(f"quantize {first}")
    after_first = files()
    succeed(f"quantize {again} --force")
    assert files() == after_first
    assert len(after_first) == 2


def test_in_place_shrinks_a_file_or_leaves_it():
    save("big.png")
    save("lossy.webp", quality=5)
    save("photo.jpg")
    before = files()
    report = json.loads(succeed("quantize . --in-place --json"))
    after = files()
    assert [file["status"] for file in report["files"]] == ["written", "kept"]
    assert len(after.pop("big.png")) < len(before.pop("big.png"))
    assert after == before


@pytest.mark.parametrize("flags", ["", "--target-psnr 25"])
def test_repeating_a_run_in_place_does_not_wear_files_down(flags):
    save("a.png")
    if not flags:
        first, *rest = (Image.fromarray(photo(seed) // 8 + photo() // 2) for seed in range(5))
        first.save("b.png", save_all=True, append_images=rest, duration=40)
    succeed(f"quantize . --in-place {flags}")
    still, animation = shown("a.png"), files().get("b.png")
    succeed(f"quantize . --in-place {flags}")
    assert np.array_equal(shown("a.png"), still)
    assert files().get("b.png") == animation


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("a.jpg", "cannot hold a palette"), ("a.tif", "2 pages"), ("a.webp --bits 4", "would grow")],
)
def test_in_place_says_what_it_cannot_do(arguments, cause):
    save("a.jpg")
    save("a.tif", save_all=True, append_images=[Image.new("L", (4, 4))])
    save("a.webp", quality=5)
    before = files()
    result = run(f"quantize {arguments} --in-place")
    assert (result.status, files()) == (int(cause == "would grow"), before)
    assert cause in result.err


def test_skip_if_larger_copies_what_would_grow_under_a_name_that_fits():
    save("in/a.png")
    save("in/b.webp", quality=5)
    save("in/c.png", [[[1, 2, 3]]])
    save("in/d.png", format="JPEG", quality=5)
    for earlier in ("out/b.png", "out/c.png"):
        save(earlier)
    report = json.loads(succeed("quantize in -o out --skip-if-larger --force --json"))
    names = ["out/a.png", "out/b.webp", "out/c.png", "out/d.jpeg"]
    pairs = [(Path(file["input"]), Path(file["output"])) for file in report["files"]]
    assert [output.as_posix() for _, output in pairs] == names
    assert sorted(name for name in files() if name.startswith("out")) == names
    assert all(output.read_bytes() == source.read_bytes() for source, output in pairs[1:])


def test_a_copy_does_not_overwrite_unasked():
    save("in/b.webp", quality=5)
    save("out/b.webp")
    before = files()
    assert (run("quantize in -o out --skip-if-larger").status, files()) == (1, before)


@pytest.mark.parametrize(
    "stage", ["job.read_header", "quantize.frames_of", "convert.read_image", "deliver.open_output"]
)
def test_an_error_of_any_type_stops_only_its_own_file(stage, monkeypatch):
    module, name = stage.split(".")
    module = importlib.import_module(f"fewhue._cli.{module}")
    original = getattr(module, name)

    def faulty(path, *arguments, **keywords):
        if path.endswith("a.png"):
            raise KeyError("surprise")
        return original(path, *arguments, **keywords)

    monkeypatch.setattr(module, name, faulty)
    save("in/a.png")
    save("in/b.png")
    result = run("quantize in -o out --shared-palette")
    assert opened("out/b.png").mode == "P"
    if name != "frames_of":  # A file that the design cannot read may still be mapped.
        assert result[::2] == (1, f"fewhue: {Path('in/a.png')}: unexpected KeyError('surprise')\n")


def test_bad_files_get_a_line_each_and_do_not_stop_the_rest():
    save("good.png")
    save("huge.png", np.zeros((100, 100)))
    Path("cut.png").write_bytes(Path("good.png").read_bytes()[:900])
    result = run("quantize absent.png cut.png huge.png good.png -o out --max-pixels 5000 --json")
    report = json.loads(result.out)
    assert (result.status, os.listdir("out")) == (1, ["good.png"])
    assert [file["status"] for file in report["files"]] == ["failed"] * 3 + ["written"]
    named = sorted(line.split(": ")[1] for line in result.err.splitlines())
    assert named == ["absent.png", "cut.png", "huge.png"]
    assert report["saved_bytes"] == os.path.getsize("good.png") - os.path.getsize("out/good.png")


def test_the_summary_tells_the_bytes_saved():
    save("in/a.png")
    save("in/b.png", photo(1))
    summary = succeed("quantize in -o out")
    saved = sum(len(data) * (1 if name[0] == "i" else -1) for name, data in files().items())
    assert summary.startswith("2 files written")
    assert f"{saved / 1000:.1f} kB saved" in summary
    assert succeed("quantize in -o out --force --quiet") == ""


def test_small_files_run_side_by_side():
    meeting = threading.Barrier(3, timeout=10)
    batch = run_batch(range(6), lambda task, threads: meeting.wait(), lambda task: 1, 3)
    assert sorted(outcome() for _, outcome in batch) == [0, 0, 1, 1, 2, 2]


def test_large_files_run_one_at_a_time_on_all_threads():
    active = []

    def work(task, threads):
        active.append(task)
        time.sleep(0.01)
        together = len(active)
        active.remove(task)
        return together, threads

    batch = run_batch(range(4), work, lambda task: PIXELS_AT_ONCE * 2, 4)
    assert [outcome() for _, outcome in batch] == [(1, 4)] * 4


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
def test_a_fifo_in_a_folder_is_passed_over():
    save("in/a.png")
    os.mkfifo("in/b.png")
    succeed("quantize in -o out")
    assert os.listdir("out") == ["a.png"]
