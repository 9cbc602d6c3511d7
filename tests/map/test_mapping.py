"""Each pixel gets its nearest entry."""

import numpy as np
import pytest

import fewhue
from pictures import assert_same, distances, noise, over, soft_disc, with_alpha


def palettes():
    yield from (noise(1, size, seed=size)[0] for size in (1, 2, 8, 9, 16, 17, 33, 65, 100, 256))
    yield noise(1, 256)[0] // 32 + 100  # dense, with duplicates, and far from most pixels
    yield np.stack(np.meshgrid(*[np.arange(0, 256, 50)] * 3), -1).reshape(-1, 3)  # many ties


@pytest.mark.parametrize("palette", list(palettes()), ids=len)
@pytest.mark.parametrize("side", [50, 300])
def test_rgb_mapping_is_brute_force(palette, side, photo):
    image = np.concatenate([noise(side // 2, side), photo[: side // 2, :side]])
    result = fewhue.remap(image, palette, space="rgb")
    assert np.array_equal(result.palette, palette)
    assert np.array_equal(result.indices, distances(image, palette).argmin(-1))
    assert np.array_equal(result.counts, np.bincount(result.indices.ravel(), None, len(palette)))


def perceptual(rgb):
    """The space as docs/architecture.md defines it."""
    level = np.asarray(rgb, float)
    tone = level * (1 - 12 * (255 - level) / 16384)
    return tone @ np.transpose([[0.58, 1.19, 0.23], [0.66, -0.66, 0], [-0.17, -0.59, 0.76]])


@pytest.mark.parametrize("palette", list(palettes()), ids=len)
def test_perceptual_mapping_is_brute_force_to_within_rounding(palette):
    image = noise(200, 200)
    image = image[np.ptp(image, axis=-1) > 10][:, None]  # greys avoid coloured entries
    lengths = np.sqrt(np.abs(distances(perceptual(image), perceptual(palette))))
    chosen = np.take_along_axis(lengths, fewhue.remap(image, palette).indices[..., None], -1)
    assert (chosen[..., 0] - lengths.min(-1)).max() < 0.75


@pytest.mark.parametrize("side", [40, 200])
def test_alpha_mapping_is_nearest_as_seen_over_black_and_white(side):
    image, palette = noise(side, side, 4), noise(1, 200, 4, seed=1)[0]
    palette[0], palette[100:, 3] = 0, 255
    errors = sum(distances(over(image, b), over(palette, b)) for b in (0, 255)) / 2
    errors[(image[..., 3:] == 255) & (palette[:, 3] < 255)] = np.inf
    lengths = np.sqrt(np.abs(errors))
    indices = fewhue.remap(image, palette, space="rgb").indices
    assert (np.take_along_axis(lengths, indices[..., None], -1)[..., 0] - lengths.min(-1)).max() < 1


@pytest.mark.parametrize("space", ["rgb", "perceptual"])
@pytest.mark.parametrize("dither", [None, "floyd-steinberg", "atkinson", "bayer", "blue-noise"])
def test_a_palette_colour_gets_its_own_entry(space, dither):
    greys = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, 1)
    darkest = np.stack(np.meshgrid(range(6), range(6), range(7)), -1).reshape(-1, 3)
    faint = with_alpha(greys[None], 1)[0]
    for palette in (greys, darkest.astype(np.uint8), faint):
        result = fewhue.remap(np.stack([palette] * 5), palette, space=space, dither=dither)
        assert (result.indices == np.arange(len(palette))).all()


def test_a_palette_without_alpha_keeps_a_sprite_clear_and_free_of_fringes():
    sprite = soft_disc(np.full((64, 64, 3), 250, np.uint8))
    result = fewhue.remap(sprite, ["#808080", "#ffffff", "#000000"])
    assert result.palette.tolist() == [[128] * 3 + [255], [255] * 4, [0, 0, 0, 255], [0] * 4]
    assert np.array_equal(result.indices, np.where(sprite[..., 3] < 128, 3, 1))
    with pytest.raises(ValueError, match="no clear entry"):
        fewhue.remap(sprite, noise(1, 256)[0])


@pytest.mark.parametrize("dither", [None, "floyd-steinberg", "atkinson", "blue-noise"])
@pytest.mark.parametrize("alpha", [False, True])
def test_threads_change_nothing(photo, dither, alpha):
    image = np.tile(photo, (3, 3, 1))[:1301, :1103]
    image = soft_disc(image) if alpha else image
    assert_same(*(fewhue.quantize(image, dither=dither, threads=count) for count in (1, 3)))


@pytest.mark.parametrize("colors", [6, 40, 256])
def test_flat_and_busy_parts_in_turn_are_brute_force(colors, photo):
    """The search takes up and drops its cache as the picture changes."""
    flat = np.repeat(noise(60, 2), 256, 1)
    image = np.concatenate([flat, noise(100, 512), photo[:60], flat])
    palette = photo[::32, ::32].reshape(-1, 3)[:colors]
    result = fewhue.remap(image, palette, space="rgb")
    assert np.array_equal(result.indices, distances(image, palette).argmin(-1))
    assert np.array_equal(result.counts, np.bincount(result.indices.ravel(), None, colors))
