import numpy as np
import pytest
from cli_support import files, opened, photo, run, save, save_flashes, succeed, timeline
from PIL import Image


def save_greys(**levels):
    for name, level in levels.items():
        save(f"in/{name}.png", np.full((6, 8, 3), level))


def greys(name):
    return [pixel[0] for pixel, _ in timeline(name)]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("in", [0, 100, 200]),
        ("in/f1.png in/f10.png in/f2.png", [0, 100, 200]),
        ("in/f10.png in/f2.png in/f1.png", [200, 100, 0]),
        ("in/f1.png in/f2.png in/f10.png in/f2.png", [0, 100, 200, 100]),
        ("in/f1.png in/f10.png in/f2.png --keep-order", [0, 200, 100]),
    ],
)
def test_numbered_frames_play_in_natural_order_unless_ordered_on_purpose(inputs, expected):
    save_greys(f1=0, f2=100, f10=200)
    succeed(f"animate {inputs} -o a.gif")
    assert greys("a.gif") == expected


def test_named_frames_play_as_typed():
    save_greys(light=200, dark=0, middle=100)
    succeed("animate in/light.png in/dark.png in/middle.png -o a.png")
    assert greys("a.png") == [200, 0, 100]


@pytest.mark.parametrize(
    ("flags", "total"), [("", 240), ("--fps 30", 200), ("--fps 15/2", 800), ("--duration 70", 420)]
)
def test_the_rate_sets_the_length(flags, total):
    save_greys(**{f"f{number}": 50 * number for number in range(6)})
    succeed(f"animate in -o a.gif {flags}")
    assert sum(duration for _, duration in timeline("a.gif")) == total
    assert opened("a.gif").info["loop"] == 0


@pytest.mark.parametrize(
    ("flags", "loop"), [("", 2), ("--loop once", None), ("--loop forever", 0), ("--loop 5", 5)]
)
def test_an_animation_keeps_its_timing_and_loop_unless_told(flags, loop):
    save_flashes("a.webp", duration=[30, 50, 70], loop=3)
    succeed(f"animate a.webp -o b.gif {flags}")
    assert [duration for _, duration in timeline("b.gif")] == [30, 50, 70]
    assert opened("b.gif").info.get("loop") == loop


@pytest.mark.parametrize("inputs", ["in", "in/a.png in/b.png in/out.png"])
def test_a_rerun_does_not_take_its_output_for_a_frame(inputs):
    save_greys(a=0, b=100)
    succeed("animate in -o in/out.png")
    succeed(f"animate {inputs} -o in/out.png --force")
    assert greys("in/out.png") == [0, 100]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("in small.png -o b.gif", 1, "small.png is 2x2, but"),
        ("in a.gif -o b.gif", 1, "a.gif is an animation"),
        ("in absent.png -o a.gif --force", 1, "absent.png"),
        ("in -o a.gif", 1, "--force"),
        ("in -o b.mp4", 2, "must end in"),
        ("in -o b.gif --fps 0", 2, "above 0"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(arguments, status, cause):
    save_greys(a=0, b=100)
    save("small.png", np.zeros((2, 2)))
    save_flashes("a.gif")
    before = files()
    result = run(f"animate {arguments}")
    assert (result.status, files()) == (status, before)
    assert cause in result.err


@pytest.mark.parametrize("command", ["animate", "quantize"])
def test_more_slack_gives_a_smaller_file(command):
    first, *rest = (Image.fromarray(photo(seed) // 8 + photo() // 2) for seed in range(4))
    first.save("a.png", save_all=True, append_images=rest, duration=40)
    succeed(f"{command} a.png -o tight.gif --slack 0")
    succeed(f"{command} a.png -o loose.gif --slack 400")
    assert len(files()["loose.gif"]) < 0.8 * len(files()["tight.gif"])
