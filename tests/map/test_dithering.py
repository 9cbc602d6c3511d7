import numpy as np
import pytest

import fewhue
from pictures import assert_well_formed, noise, soft_disc, with_alpha

DIFFUSED = ["floyd-steinberg", "atkinson"]
KINDS = [*DIFFUSED, "bayer", "blue-noise"]
# Atkinson's kernel drops a quarter of the error by design, so it keeps no tone exactly.
TONE_KEEPING = [kind for kind in KINDS if kind != "atkinson"]
BLACK_WHITE = [(0, 0, 0), (255, 255, 255)]


def plain_diffusion(grey, kind):
    """A loop over the pixels, in sixteenths of a level, to black and white."""
    errors = np.zeros((grey.shape[0] + 2, grey.shape[1] + 3), int)
    white = np.zeros(grey.shape, bool)
    for y, x in np.ndindex(grey.shape):
        (_, _, two_up, _), (_, up_left, up, up_right), (two_left, left, _, _) = errors[
            y : y + 3, x : x + 4
        ].tolist()
        if kind == "atkinson":
            eighths = two_up + up_left + up + up_right + two_left + left
        else:
            eighths = (7 * left + up_left) // 2 + (3 * up_right + 5 * up) // 2
        wanted = 16 * int(grey[y, x]) + (eighths + 4) // 8
        white[y, x] = (wanted + 8) // 16 >= 128
        errors[y + 2, x + 2] = wanted - 4080 * white[y, x]
    return white


@pytest.mark.parametrize("kind", DIFFUSED)
@pytest.mark.parametrize("shape", [(1, 50), (70, 1), (33, 3), (100, 300)])
def test_the_wavefront_equals_a_plain_loop(kind, shape):
    grey = noise(*shape, 1)[..., 0].clip(1, 254)
    result = fewhue.remap(grey[..., None], BLACK_WHITE, space="rgb", dither=kind, dither_strength=1)
    assert np.array_equal(result.indices, plain_diffusion(grey, kind))


def test_bayer_follows_its_matrix():
    matrix = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    for sixteenths in range(1, 16):
        grey = np.full((8, 8), 10 * sixteenths, np.uint8)
        result = fewhue.remap(grey, [(0, 0, 0), (160,) * 3], dither="bayer", dither_strength=1)
        light = np.tile(matrix, (2, 2)) >= 16 - sixteenths
        assert np.array_equal(result.indices, light), sixteenths


def test_blue_noise_has_little_power_at_low_frequencies():
    pattern = fewhue.remap(
        np.full((64, 64), 70, np.uint8), BLACK_WHITE, dither="blue-noise"
    ).indices
    power = np.abs(np.fft.fft2(pattern - pattern.mean())) ** 2
    low = np.hypot(*np.meshgrid(*[np.fft.fftfreq(64)] * 2)) < 0.12
    assert power[low].mean() < 0.1 * power.mean()
    assert power.max() < 0.02 * power.sum()


@pytest.mark.parametrize("kind", TONE_KEEPING)
@pytest.mark.parametrize(("linear_light", "share"), [(False, 0.502), (True, 0.216)])
def test_mid_grey_keeps_its_brightness(kind, linear_light, share):
    grey = np.full((128, 128), 128, np.uint8)
    result = fewhue.remap(grey, BLACK_WHITE, dither=kind, linear_light=linear_light)
    assert result.indices.mean() == pytest.approx(share, abs=0.008)


@pytest.mark.parametrize("kind", KINDS)
def test_a_smooth_ramp_loses_its_bands(kind):
    ramp = np.tile(np.linspace(40, 200, 512).astype(np.uint8), (128, 1))

    def banding(dither):
        shown = fewhue.quantize(ramp, 12, dither=dither).to_array()[..., 0]
        means = (shown.astype(float) - ramp).mean(0).reshape(-1, 4).mean(1)
        return means[8:-8].std()

    assert banding(kind) < (0.7 if kind == "atkinson" else 0.35) * banding(None)


@pytest.mark.parametrize("kind", DIFFUSED)
@pytest.mark.parametrize("grey", [128, 130])
def test_error_from_outside_the_gamut_dies_out(kind, grey):
    image = np.full((64, 64, 3), grey, np.uint8)
    image[:32] = (0, 0, 255)
    palette = [(64,) * 3, (128,) * 3, (192,) * 3]
    result = fewhue.remap(image, palette, dither=kind)
    assert (result.indices[35:] == 1).mean() >= (1 if grey == 128 else 0.95)


@pytest.mark.parametrize("kind", KINDS)
def test_hard_edges_stay_clean_by_default(kind):
    text = np.where(noise(64, 64, 1)[..., 0] > 128, 230, 25).astype(np.uint8)
    checks = np.where(np.indices((64, 64)).sum(0) % 2, text, 255 - text)
    for image in (text, checks):
        result = fewhue.remap(image, BLACK_WHITE, dither=kind)
        assert (result.indices != (image > 128)).mean() < 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_strength_zero_is_no_dither(kind, photo):
    plain = fewhue.quantize(photo[:64], 8)
    assert np.array_equal(
        fewhue.quantize(photo[:64], 8, dither=kind, dither_strength=0).indices, plain.indices
    )
    assert not np.array_equal(fewhue.quantize(photo[:64], 8, dither=kind).indices, plain.indices)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linear_light", [False, True])
def test_a_pale_disc_gets_no_dark_fringe(kind, linear_light):
    disc = soft_disc(230 + noise(96, 96) // 16)
    black_under = np.where(disc[..., 3:] == 0, 0, disc)
    results = [
        fewhue.quantize(image, 16, dither=kind, linear_light=linear_light)
        for image in (disc, black_under)
    ]
    shown = results[0].to_array()
    assert np.array_equal(shown, results[1].to_array())
    assert shown[shown[..., 3] > 0].min(0)[:3].min() > 215
    for end in (0, 255):
        assert (shown[..., 3][disc[..., 3] == end] == end).all()
    assert_well_formed(results[0], 16)


@pytest.mark.parametrize("kind", TONE_KEEPING)
def test_a_soft_shadow_keeps_its_opacity(kind):
    shadow = with_alpha(np.zeros((64, 64, 3), np.uint8), 100)
    result = fewhue.remap(shadow, [(0, 0, 0, 64), (0, 0, 0, 192)], dither=kind, dither_strength=1)
    assert result.to_array()[..., 3].mean() == pytest.approx(100, abs=1)


@pytest.mark.parametrize("kind", DIFFUSED)
@pytest.mark.parametrize("colors", [2, 5, 40])
def test_one_grey_channel_diffuses_as_three_do(kind, colors, photo):
    grey = photo[:150, :200, 1]
    one, three = (fewhue.quantize(g, colors, dither=kind) for g in (grey, np.dstack([grey] * 3)))
    assert np.array_equal(one.indices, three.indices)


@pytest.mark.parametrize("kind", ["bayer", "blue-noise"])
@pytest.mark.parametrize("gap", [12, 85])
def test_a_flat_colour_keeps_its_mean_and_its_pattern_repeats(kind, gap):
    """Close entries are mixed as shades, and distant ones as inks. No colour is near the hull."""
    palette = 85 + gap * np.stack(np.meshgrid(*[range(3)] * 3), -1).reshape(-1, 3)
    for color in 85 + np.random.default_rng(0).integers(gap // 4, 2 * gap - gap // 4, (8, 3)):
        flat = np.full((128, 1088, 3), color, np.uint8)
        shown = fewhue.remap(flat, palette, dither=kind, dither_strength=1).to_array()
        assert abs(shown.mean((0, 1)) - color).max() < (3 if np.ptp(color) > 10 else 7)
        assert np.array_equal(shown, np.tile(shown[:64, :64], (2, 17, 1)))
