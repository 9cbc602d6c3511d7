import numpy as np
import pytest
from PIL import Image, ImageSequence

pytest.importorskip("matplotlib")
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure

from fewhue.mpl import Writer


def animation(colors):
    figure = Figure(figsize=(0.57, 0.29), dpi=100)
    patch = figure.add_axes((0, 0, 1, 1)).patch
    return FuncAnimation(figure, patch.set_color, colors, interval=50)


@pytest.mark.parametrize(("name", "options"), [("a.gif", None), ("a.png", {"width": 20})])
def test_the_writer_keeps_colors_and_times(tmp_path, name, options):
    writer = Writer(20, **options) if options else "fewhue"
    animation(["#ff0000", "#0000ff"]).save(tmp_path / name, writer=writer)
    with Image.open(tmp_path / name) as image:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]
    assert [frame.info["duration"] for frame in frames] == [50, 50]
    assert options is None or frames[0].width == 20
    middles = [frame.getpixel((10, frame.height // 2)) for frame in frames]
    np.testing.assert_allclose(middles, [(255, 0, 0), (0, 0, 255)], atol=2)


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
def test_matplotlibs_own_keywords_are_taken(tmp_path, name):
    keywords = {"metadata": {"artist": "Zoë"}, "bitrate": 1800, "codec": "gif"}
    animation(["red", "blue"]).save(tmp_path / name, writer="fewhue", **keywords)
    with Image.open(tmp_path / name) as image:
        assert image.n_frames == 2
        assert (image.info.get("Author") or image.info["comment"].decode()) == "Zoë"


@pytest.mark.parametrize(("name", "alpha"), [("a.gif", 0), ("a.png", 0), ("a.png", 102)])
def test_transparency_is_kept(tmp_path, name, alpha):
    colors = [(1, 0, 0, alpha / 255), (0, 0, 1, alpha / 255)]
    animation(colors).save(tmp_path / name, writer="fewhue", savefig_kwargs={"facecolor": "none"})
    with Image.open(tmp_path / name) as image:
        assert image.convert("RGBA").getpixel((20, 14))[3] == alpha


def test_a_failure_while_drawing_leaves_no_file(tmp_path):
    with pytest.raises(ValueError, match="no such"):
        animation(["red", "no such"]).save(tmp_path / "a.gif", writer="fewhue")
    assert not (tmp_path / "a.gif").exists()
