"""keep, bits, target_psnr, weights, shared palettes and dominant colours."""

import numpy as np
import pytest

import fewhue
from pictures import (
    assert_well_formed,
    distances,
    distinct,
    gradient,
    noise,
    squared_error,
    with_alpha,
)


@pytest.mark.parametrize("dither", [None, "floyd-steinberg", "bayer"])
def test_a_kept_colour_is_there_once_and_its_patch_maps_to_it(dither):
    image = gradient()
    image[10:30, 10:30] = (0xE3, 0x06, 0x13)
    result = fewhue.quantize(image, 8, keep=[(0, 255, 0), "#E30613", "#e30613"], dither=dither)
    assert result.palette[:2].tolist() == [[0, 255, 0], [0xE3, 0x06, 0x13]]
    assert len(distinct(result.palette)) == len(result.palette) == 8
    assert dither or result.counts[0] == 0
    assert (result.indices[10:30, 10:30] == 1).all()


def test_keep_cannot_crowd_out_transparency():
    image = with_alpha(gradient(), np.arange(256) // 128 * 255)
    with pytest.raises(ValueError, match="raise colors to 3"):
        fewhue.quantize(image, 2, keep=["red", "blue"])
    assert fewhue.quantize(image, 2, keep=[(9, 9, 9, 0)]).palette[0].tolist() == [9, 9, 9, 0]


@pytest.mark.parametrize("bits", [(5, 6, 5), (3, 3, 2), (4, 4, 4)])
def test_every_entry_lies_on_the_grid(photo, bits):
    steps = 2 ** np.array(bits) - 1
    for image in (gradient(), photo):
        result = fewhue.quantize(image, 16, bits=bits)
        assert np.array_equal(
            np.round(np.round(result.palette / 255 * steps) * 255 / steps), result.palette
        )
        assert_well_formed(result, 16)
    assert len(result.palette) == 16


@pytest.mark.parametrize("dither", [None, "floyd-steinberg"])
def test_a_target_is_reached_with_no_colour_to_spare(photo, dither):
    image = photo[100:300, 100:300]
    result = fewhue.quantize(image, target_psnr=32, dither=dither)
    assert result.target_reached
    assert 32 <= fewhue.metrics.psnr(image, result) < 32.5


def test_a_target_out_of_reach_is_reported(photo):
    with pytest.warns(fewhue.TargetNotReachedWarning, match="60"):
        result = fewhue.quantize(photo, 16, target_psnr=60)
    assert result.target_reached is False
    assert len(result.palette) == 16


def test_a_flat_background_does_not_hide_the_subjects_error(photo):
    subject = photo[::8, ::8]
    canvas = np.full((512, 512, 3), 255, np.uint8)
    canvas[200:264, 200:264] = subject
    alone = fewhue.quantize(subject, target_psnr=30)
    placed = fewhue.quantize(canvas, target_psnr=30).to_array()[200:264, 200:264]
    assert fewhue.metrics.psnr(subject, placed) == pytest.approx(
        fewhue.metrics.psnr(subject, alone), abs=0.6
    )


@pytest.mark.parametrize("method", ["auto", "wu", "importance-som"])
def test_weights_move_the_palette(photo, method):
    weights = np.ones(photo.shape[:2])
    weights[100:140, 200:240] = 2000
    plain, weighted = (
        squared_error(photo, fewhue.quantize(photo, 16, method=method, weights=w).to_array())
        for w in (None, weights)
    )
    assert weighted[100:140, 200:240].mean() < 0.5 * plain[100:140, 200:240].mean()


def test_pixels_without_weight_get_no_entry():
    image = gradient()
    image[:20, :20] = (255, 255, 0)
    palette = fewhue.design_palette(image, 32, weights=image[..., 2] > 0)
    assert palette[:, 2].min() >= 140


def test_one_palette_serves_many_images_like_their_union(photo):
    parts = [photo[:100], photo[100:400, :50], photo[100:400, 50:], photo[400:]]
    shared = fewhue.design_palette(iter(parts), 32, space="rgb")
    error = fewhue.metrics.mse(photo, fewhue.remap(photo, shared, space="rgb"))
    assert error < 1.06 * fewhue.metrics.mse(photo, fewhue.quantize(photo, 32, space="rgb"))


def test_early_images_still_count_after_many_more(photo):
    images = [gradient()] * 40 + [gradient()[..., ::-1]] * 40
    shared = fewhue.design_palette(images, 64, space="rgb")
    first, last = (
        fewhue.metrics.mse(i, fewhue.remap(i, shared, space="rgb")) for i in images[::79]
    )
    assert first == pytest.approx(last, rel=0.2)


def test_a_shared_palette_is_exact_for_few_colours_of_mixed_kinds():
    images = [noise(3, 3), noise(2, 5, 4) | 1, noise(4, 2, 1)]
    shared = fewhue.design_palette(images)
    assert all(fewhue.metrics.mse(i, fewhue.remap(i, shared)) == 0 for i in images)


def test_dominant_colours_have_their_shares():
    colors = np.array([(220, 30, 30), (30, 30, 220), (230, 220, 30)])
    image = np.repeat(colors, [140, 50, 10], 0) + noise(150, 200) % 9 - 4
    found = fewhue.dominant_colors(image.astype(np.uint8), 3)
    assert np.abs([c.rgb for c in found] - colors).max() <= 1
    assert [c.share for c in found] == pytest.approx([0.7, 0.25, 0.05])


def test_one_colour_has_the_whole_share():
    white = np.full((20, 20, 3), 255, np.uint8)
    for image in (
        white,
        with_alpha(white, np.arange(20) * 13) * (np.arange(20) > 4)[:, None].astype(np.uint8),
    ):
        [only] = fewhue.dominant_colors(image)
        assert (only.rgb, only.hex, only.share) == ((255, 255, 255), "#ffffff", 1)
    assert fewhue.dominant_colors(with_alpha(white, 0)) == []


@pytest.mark.parametrize("colors", [1, 7, 256])
def test_there_are_exactly_as_many_dominant_colours_as_asked(colors):
    nearly_flat = np.full((700, 700, 3), 100, np.uint8)
    nearly_flat[0] += noise(1, 700)[0] // 32
    for image in (nearly_flat, noise(700, 700)):
        found = fewhue.dominant_colors(image, colors)
        assert len({c.rgb for c in found}) == colors
        assert sum(c.share for c in found) == pytest.approx(1)
        assert found[-1].share > 0


def test_a_low_target_still_keeps_clear_pixels_clear():
    smoke = with_alpha(noise(20, 20), np.arange(20) * 3)
    assert not fewhue.quantize(smoke, target_psnr=1).to_array()[:, 0].any()


@pytest.mark.parametrize("then", [None, "opaque", "faint"])
def test_a_share_is_the_mass_of_the_pixels_nearest_to_its_colour(photo, then):
    images = [with_alpha(photo[:100], 255)]
    if then:
        images.append(with_alpha(photo[300:400], 255 if then == "opaque" else 50))
    found = fewhue.dominant_colors(images, 6)
    pixels = np.concatenate(images).reshape(-1, 4)
    nearest = distances(pixels[:, :3], [c.rgb for c in found]).argmin(1)
    shares = np.bincount(nearest, pixels[:, 3]) / pixels[:, 3].sum()
    assert [c.share for c in found] == pytest.approx(shares, abs=0.002)  # ties may go either way
