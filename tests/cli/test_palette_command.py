import json
from pathlib import Path

import numpy as np
import pytest
from cli_support import entries, files, photo, run, save, save_flashes, succeed

STRIPES = np.repeat([[[0, 0, 255], [255, 0, 0], [255, 255, 0]]], [25, 70, 5], axis=1)


def test_colours_are_listed_largest_first_with_their_shares():
    save("a.png", STRIPES)
    assert succeed("palette a.png").lower().split() == [
        "#ff0000",
        "70.0%",
        "#0000ff",
        "25.0%",
        "#ffff00",
        "5.0%",
    ]


def test_json_and_the_saved_file_agree():
    save("a.png", STRIPES)
    colors = json.loads(succeed("palette a.png --json -o a.hex"))
    assert Path("a.hex").read_text() == "ff0000\n0000ff\nffff00\n"
    assert [color["rgb"] for color in colors] == [[255, 0, 0], [0, 0, 255], [255, 255, 0]]
    assert [color["share"] for color in colors] == pytest.approx([0.7, 0.25, 0.05])


def test_every_image_and_every_frame_counts():
    save("in/a.png", np.full((6, 8, 3), 255))
    save_flashes("in/b.gif")
    shares = {c["hex"].lower(): c["share"] for c in json.loads(succeed("palette in --json"))}
    assert shares == pytest.approx(
        dict.fromkeys(["#ffffff", "#ff0000", "#00ff00", "#0000ff"], 0.25)
    )


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("a.png -o a.png", 1, "--force"),
        ("a.png -o a.txt", 2, ".gpl"),
        ("clear.png -o a.hex", 1, "clear"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(arguments, status, cause):
    save("a.png")
    save("clear.png", np.zeros((2, 2, 4)))
    before = files()
    result = run(f"palette {arguments}")
    assert (result.status, files()) == (status, before)
    assert cause in result.err


@pytest.mark.parametrize("extension", ["gpl", "hex", "pal", "act", "png"])
@pytest.mark.parametrize("alpha", [0, 100])
def test_a_saved_palette_serves_its_sprites_without_growing(extension, alpha):
    sprite = np.dstack([photo(), np.full((48, 64), 255)])
    sprite[5, 7, 3] = alpha
    save("in/a.png", photo(1))
    save("in/b.png", sprite)
    succeed(f"palette in -c 32 -o p.{extension}")
    succeed(f"quantize in -o given --palette p.{extension}")
    succeed("quantize in -o shared -c 32 --shared-palette")
    for folder in ("given", "shared"):
        assert entries(f"{folder}/a.png") == entries(f"{folder}/b.png")
        assert len(entries(f"{folder}/b.png")) == 32
