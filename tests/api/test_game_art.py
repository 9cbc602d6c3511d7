"""Alpha for sprites and textures, palettes in order, and palettes that sprites share."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from skimage import color, data

import fewhue


@pytest.fixture(scope="module")
def texture(photo):
    y, x = np.mgrid[-64:64, -64:64]
    alpha = np.clip((44 - np.hypot(x, y)) * 80, 0, 255).astype(np.uint8)
    return np.dstack([photo[::4, ::4], alpha])


@pytest.mark.parametrize("dither", [False, True])
def test_binary_alpha_has_clear_at_index_0(texture, dither):
    given = {"alpha": "binary", "dither": dither}
    shared = fewhue.design_palette([texture], 16, alpha="binary")
    for result in (
        fewhue.quantize(texture, 16, keep="red", **given),
        fewhue.remap(texture, shared, **given),
        fewhue.remap(texture, "#000,#fff,#ff00ff00", **given),
        fewhue.remap(texture, "gray4", **given).sorted("count"),
    ):
        assert result.palette_size <= 16
        assert result.palette[:, 3].tolist() == [0] + [255] * (result.palette_size - 1)
        assert np.array_equal(result.indices == 0, texture[..., 3] < 128)
    assert fewhue.quantize(texture[..., :3], 16, **given).indices.min() == 1


def filtered(rgba):
    """What a GPU shows over white, halfway between texels."""
    mean = (rgba[1:, 1:] / 4 + rgba[:-1, 1:] / 4 + rgba[1:, :-1] / 4 + rgba[:-1, :-1] / 4) / 255
    return 255 * (mean[..., :3] * mean[..., 3:] + 1 - mean[..., 3:])


@pytest.mark.parametrize("dither", [False, True])
def test_independent_alpha_leaves_no_halo(texture, dither):
    hard = texture.copy()
    hard[..., 3] = hard[..., 3] // 128 * 255
    rim = np.abs(filtered(hard * [0, 0, 0, 1])[..., 0] - 128) < 100

    def darkening(alpha):
        file = fewhue.quantize(hard, 64, alpha=alpha, dither=dither).to_bytes()
        shown = np.asarray(Image.open(io.BytesIO(file)).convert("RGBA"))
        return (filtered(hard) - filtered(shown))[rim].mean()

    assert darkening("blend") > 15
    assert abs(darkening("independent")) < 1


@pytest.mark.parametrize("colors", [3, 64, 256])
def test_independent_alpha_keeps_its_ends_in_every_call(texture, colors):
    given = {"alpha": "independent"}
    palette = fewhue.design_palette([texture[:64], texture[64:]], colors, **given)
    for result in (
        fewhue.quantize(texture, colors, **given),
        fewhue.remap(Image.fromarray(texture), palette, **given),
    ):
        shown = result.to_array()
        assert result.palette_size == colors
        assert np.array_equal(result.counts, np.bincount(result.indices.flat, minlength=colors))
        for end in (0, 255):
            assert np.array_equal(shown[..., 3] == end, texture[..., 3] == end)
        assert colors == 3 or np.abs(shown - texture.astype(int)).mean() < 7


def test_independent_alpha_is_exact_where_the_colours_fit():
    few = np.random.default_rng(0).choice(np.uint8([0, 1, 90, 255]), (60, 60, 4))
    assert np.array_equal(fewhue.quantize(few, alpha="independent").to_array(), few)
    ends = few // 255 * 255
    corners = np.unique(ends[..., :3].reshape(-1, 3), axis=0)
    assert np.array_equal(fewhue.remap(ends, corners, alpha="independent").to_array(), ends)
    with pytest.raises(ValueError, match="raise colors to 3"):
        fewhue.quantize(few, 2, alpha="independent")


def test_sorting_keeps_the_picture(photo):
    result = fewhue.quantize(photo[::4, ::4, ::-1], 40, channels="bgr")
    for by, key, slack in (
        ("lightness", lambda r: color.rgb2lab(r.palette[:, ::-1])[:, 0], 0.2),
        ("hue", lambda r: color.rgb2hsv(r.palette[:, ::-1])[:, 0], 1e-9),
        ("count", lambda r: -np.bincount(r.indices.flat), 0),
    ):
        ordered = result.sorted(by)
        assert np.array_equal(ordered.to_array(), result.to_array())
        assert np.array_equal(ordered.counts, np.bincount(ordered.indices.flat))
        assert np.diff(key(ordered)).min() >= -slack


@pytest.mark.parametrize("count", [1, 5, 17, 256])
def test_swatches_and_json_hold_the_palette(tmp_path, count):
    palette = np.random.default_rng(count).integers(0, 255, (count, 4), np.uint8)
    fewhue.save_palette(palette, tmp_path / "a.png", swatch=8)
    fewhue.save_palette(tmp_path / "a.png", tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == [f"#{bytes(c).hex()}" for c in palette]
    assert np.array_equal(fewhue.load_palette(tmp_path / "a.json"), palette)
    with Image.open(tmp_path / "a.png") as swatch:
        squares = np.asarray(swatch.convert("RGBA"))[7::8, 7::8]
    assert np.array_equal(squares.reshape(-1, 4)[:count], palette)


def test_equal_weights_give_a_sprite_its_share(photo):
    sprite, scenery = photo[280:344:2, 150:214:2], data.rocket()

    def psnr(images, **keywords):
        palette = fewhue.design_palette(images, 32, **keywords)
        return fewhue.metrics.psnr(sprite, fewhue.remap(sprite, palette))

    equal = psnr([sprite, scenery], weights="equal")
    assert equal > psnr([sprite, scenery]) + 4
    assert equal > psnr([sprite]) - 4  # Half of the entries cost about 3 dB.


@pytest.mark.parametrize(
    ("text", "cause"),
    [('["#000",]', "trailing commas"), ("{}", "a list"), ('["#000", [0.5, 0, 0]]', "colour 2")],
)
def test_a_bad_json_palette_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        fewhue.load_palette(tmp_path / "a.json")
