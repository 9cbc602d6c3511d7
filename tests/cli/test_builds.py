"""`compress` in a repository or a build: --exclude, --check, --update and --keep-time."""

import json
import os
from pathlib import Path

import pytest
from cli_support import files, opened, photo, run, save, save_flashes, succeed

from fewhue._cli import main

SITE = ["logo.png", "a/logo.png", "a/b/wall_normal.png", "luts/x[1].png", "luts/caf\xe9.PNG"]
LONG_AGO = 10**9


def statuses(command):
    report = json.loads(run(f"{command} --json").out)
    return {Path(file["input"]).as_posix(): file["status"] for file in report["files"]}


def times():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        ("logo.png", [0, 1]),
        ("LOGO.*", [0, 1]),
        ("'logo.png'", [0, 1]),
        ("logo", []),
        ("*_normal.png", [2]),
        ("a", [1, 2]),
        ("a/", [1, 2]),
        ("a/**", [1, 2]),
        ("a/*.png", [1]),
        ("a\\b\\*", [2]),
        ("a/**/*.png", [1, 2]),
        ("**/logo.png", [0, 1]),
        ("./site/logo.png", [0]),
        ("./logo.png", []),
        ("/luts", [3, 4]),
        ("HERE/site/a/logo.png", [1]),
        ("x[1].png", [3]),
        ("[w-x]*", [2, 3]),
        ("cafe\u0301.png", [4]),
        ("{logo,wall_*}.png", [0, 1, 2]),
        ("test_*", []),  # the folder in which the test runs
    ],
)
def test_a_glob_matches_alike_however_the_inputs_are_named(glob, matches, monkeypatch):
    for name in SITE:
        save(f"site/{name}", photo(width=4, height=4))
    here = os.getcwd()

    def excluded(inputs):
        found = statuses(f"{inputs} --check --exclude {glob.replace('HERE', here)}")
        return {name.partition("site/")[2] for name in found if found[name] == "excluded"}

    expected = {SITE[place] for place in matches}
    assert excluded("site") == excluded(" ".join(f"site/{name}" for name in SITE)) == expected
    if not glob.startswith("."):
        monkeypatch.chdir(Path(here).parent)
        assert excluded(os.path.join(here, "site")) == expected


@pytest.mark.parametrize("where", ["", "--in-place", "-o out", "-o out --format gif"])
def test_excluded_files_keep_every_byte_and_are_not_even_decoded(where):
    save("in/a.png")
    save("in/logo.png")
    Path("in/lut.png").write_text("not an image")
    before = files()
    assert "2 excluded" in succeed(f"in {where} --exclude logo.png --exclude lut.*")
    changed = {name for name, data in files().items() if data != before.get(name)}
    if "-o" in where:
        for name in ("logo.png", "lut.png"):
            assert files()[f"out/{name}"] == before[f"in/{name}"]
            changed.remove(f"out/{name}")
    assert [opened(name).mode for name in changed] == ["P"]


def test_an_excluded_file_with_a_named_output_is_copied_and_never_converted():
    save("logo.png")
    succeed("logo.png -o copy.png --exclude logo*")
    assert files()["copy.png"] == files()["logo.png"]
    assert run("logo.png -o copy.gif --exclude logo*").status == 2
    assert run("logo.png -o copy.png --exclude logo*").status == 1


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_does_not_lead_around_an_exclusion():
    save("logos/a.png")
    os.symlink("logos/a.png", "link.png")
    assert statuses("link.png --in-place --exclude logos") == {"link.png": "excluded"}


def test_a_glob_that_the_shell_expanded_is_refused_and_an_empty_one_matches_nothing():
    save("logo1.png")
    save("logo2.png")
    before = files()
    result = run(". --in-place --exclude logo1.png logo2.png")
    assert (result.status, "quotes" in result.err, files()) == (2, True, before)
    assert main([".", "--check", "--exclude", ""]) == 1


@pytest.mark.parametrize("options", ["", "--quality 70", "-c 16", "--max-bytes 2k"])
def test_check_writes_nothing_lists_what_would_shrink_and_passes_afterwards(options):
    save("in/a.png")
    save("in/b.jpg")
    save_flashes("in/tiny.gif")  # It can lose only a few bytes.
    before = files(), times()
    result = run(f"in --check -q {options}")
    assert (result.status, result.err, (files(), times())) == (1, "", before)
    succeed(f"in --in-place {options}")
    old, new = (len(each["in/a.png"]) / 1000 for each in (before[0], files()))
    assert result.out.startswith(f"{Path('in/a.png')}: {old:.1f} kB -> ")
    assert (result.out.count("\n"), new < old) == (1, True)
    assert succeed(f"in --check {options}") == "0 files would shrink, 2 would not\n"


def test_check_passes_a_saving_that_is_small_beside_the_file():
    save("a.png", photo(0, 200, 200))
    succeed("a.png --in-place")
    data = files()["a.png"]
    for share, status in (0.03, 0), (0.08, 1):
        assert share * len(data) > 200
        Path("a.png").write_bytes(data + bytes(round(share * len(data))))
        assert run("a.png --check").status == status


def test_check_lists_a_file_that_is_only_just_over_its_budget():
    save("a.png")
    succeed("a.png --in-place")
    budget = len(files()["a.png"]) - 9
    assert statuses(f"a.png --check --max-bytes {budget}") == {"a.png": "shrinkable"}


def test_check_passes_an_empty_folder_and_fails_a_missing_or_damaged_file():
    os.mkdir("in")
    succeed("in --check")
    Path("in/a.png").write_text("not an image")
    assert run("in --check").status == run("absent.png --check").status == 1


@pytest.mark.parametrize(
    "options",
    [
        "--check -o out",
        "--check --format gif",
        "--check --update",
        "--update --in-place",
        "--update -o .",
        "--update -o a.png",
    ],
)
def test_flags_that_contradict_each_other_are_refused(options):
    save("a.png")
    before = files()
    assert (run(f"a.png {options}").status, files()) == (2, before)


@pytest.mark.parametrize("options", ["", "--keep-time", "--force"])
def test_update_redoes_only_what_is_newer(options):
    for name in ("a.png", "deep/b.png", "c.jpg"):
        save(f"in/{name}")
    command = f"in -o out --update {options}"
    succeed(command)
    before = times()
    assert succeed(command) == "0 files written, 3 up to date\n"
    assert times() == before

    save("in/a.png", photo(1))
    os.utime("out/a.png", (LONG_AGO, LONG_AGO))
    os.remove("out/c.jpg")
    expected = {"in/a.png": "written", "in/c.jpg": "kept", "in/deep/b.png": "up-to-date"}
    assert statuses(command) == expected
    succeed("in -o fresh")
    assert files()["out/a.png"] == files()["fresh/a.png"]


def test_update_restores_a_file_that_is_newly_excluded():
    save("in/logo.png")
    succeed("in -o out --update")
    assert statuses("in -o out --update --exclude logo.png") == {"in/logo.png": "excluded"}
    assert files()["out/logo.png"] == files()["in/logo.png"]
    assert statuses("in -o out --update --exclude logo.png") == {"in/logo.png": "up-to-date"}


def test_update_does_not_hide_a_failure_behind_its_copy():
    save("in/a.png")
    Path("in/b.png").write_text("not an image")
    assert [run("in -o out --update").status for _ in range(2)] == [1, 1]
    assert files()["out/b.png"] == files()["in/b.png"]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_update_replaces_a_link_that_has_become_a_file():
    save("in/a.png")
    os.symlink("a.png", "in/b.png")
    succeed("in -o out --update")
    assert set(statuses("in -o out --update").values()) == {"up-to-date"}
    os.replace("in/a.png", "in/b.png")
    assert statuses("in -o out --update") == {"in/b.png": "written"}
    assert not os.path.islink("out/b.png")


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_update_does_not_look_through_a_link_that_has_become_a_folder():
    save("in/v1/a.png")
    os.symlink("v1", "in/latest")
    succeed("in -o out --update")
    os.remove("in/latest")
    save("in/latest/a.png")
    os.utime("in/latest/a.png", (LONG_AGO, LONG_AGO))
    assert statuses("in -o out --update")["in/latest/a.png"] == "written"


@pytest.mark.parametrize(
    ("where", "output"),
    [("--in-place", "a.png"), ("", "a-fewhue.png"), ("-o b.gif", "b.gif"), ("-o out", "out/a.png")],
)
def test_keep_time_gives_a_result_the_time_of_its_input(where, output):
    save("a.png")
    os.utime("a.png", (LONG_AGO, LONG_AGO))
    succeed(f"a.png {where} --keep-time")
    assert (opened(output).mode, os.path.getmtime(output)) == ("P", LONG_AGO)
    if where != "--in-place":
        assert statuses(f"a.png {where} --update") == {"a.png": "up-to-date"}
