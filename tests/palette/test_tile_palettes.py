"""A few small palettes, one for each tile."""

import io
import pickle

import numpy as np
import pytest
from PIL import Image

import fewhue
from pictures import block_means, clouds, noise, with_alpha

DITHERS = [None, "floyd-steinberg", "atkinson", "bayer", "blue-noise"]


def for_each_pixel(tiles, tile, shape):
    width, height = tile
    return tiles.repeat(height, 0).repeat(width, 1)[: shape[0], : shape[1]]


def drawn_art(seed, palettes, colors, common, tiles=(28, 32)):
    """Each tile has some colours of one palette. The first `common` are in every palette."""
    rng = np.random.default_rng(seed)
    entries = rng.integers(0, 256, (palettes, colors, 3), np.uint8)
    entries[:, :common] = entries[0, :common]
    art = np.empty((tiles[0], tiles[1], 8, 8, 3), np.uint8)
    for at in np.ndindex(tiles):
        used = rng.permutation(colors)[: rng.integers(1, colors * 2 // 3 + 2)]
        art[at] = entries[rng.integers(palettes)][rng.choice(used, (8, 8))]
    return art.swapaxes(1, 2).reshape(8 * tiles[0], 8 * tiles[1], 3)


@pytest.mark.parametrize("dither", DITHERS)
@pytest.mark.parametrize("tile", [(8, 8), (16, 8), (1, 1), (5, 3), (8, 1), (40, 300)])
def test_each_tile_keeps_to_one_palette(photo, tile, dither):
    image = photo[:203:2, :250:2]
    result = fewhue.quantize(image, 6, tile=tile, palettes=5, keep=["black"], bits=4, dither=dither)
    assert result.tile_palettes.shape == (-(-102 // tile[1]), -(-125 // tile[0]))
    assert np.array_equal(
        result.indices // 6, for_each_pixel(result.tile_palettes, tile, (102, 125))
    )
    assert result.palette.shape == (30, 3)
    assert not result.palette[::6].any()
    assert not (result.palette % 17).any()
    assert np.array_equal(result.counts, np.bincount(result.indices.ravel(), minlength=30))


def test_several_palettes_are_far_better_than_one(photo):
    one, tiled = (fewhue.quantize(photo, 8, palettes=count) for count in (None, 8))
    assert fewhue.metrics.mse(photo, tiled) < 0.45 * fewhue.metrics.mse(photo, one)


def test_each_pixel_has_the_nearest_entry_of_a_palette_that_suits_its_tile(photo):
    image = photo[:128, 128:256]
    result = fewhue.quantize(image, 4, palettes=6, space="rgb")
    errors = ((image[:, :, None].astype(int) - result.palette) ** 2).sum(-1)
    own = np.take_along_axis(errors, result.indices[..., None], -1)[..., 0]
    least = errors.reshape(128, 128, 6, 4).min(-1)
    assert np.array_equal(
        own, np.take_along_axis(least, result.indices[..., None] // 4, -1)[..., 0]
    )
    assert own.sum() < 1.03 * least.reshape(16, 8, 16, 8, 6).sum((1, 3)).min(-1).sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("palettes", "colors", "common"),
    [(8, 16, 1), (8, 16, 5), (4, 16, 8), (8, 4, 0), (8, 4, 1), (16, 16, 2)],
)
def test_art_that_fits_comes_through_exactly(palettes, colors, common, seed):
    art = drawn_art(seed, palettes, colors, common)
    result = fewhue.quantize(art, colors, palettes=palettes, dither=DITHERS[seed])
    assert np.array_equal(result.to_array(), art)


@pytest.mark.parametrize(("palettes", "colors", "bits"), [(8, 16, 5), (8, 4, 5), (4, 16, 3)])
def test_a_result_fits_its_own_terms(photo, palettes, colors, bits):
    terms = {"palettes": palettes, "keep": ["black"], "bits": bits}
    first = fewhue.quantize(photo[::2, ::2], colors, **terms).to_array()
    assert np.array_equal(fewhue.quantize(first, colors, **terms).to_array(), first)


@pytest.mark.parametrize("alpha", ["blend", "binary"])
def test_entry_0_of_each_palette_is_clear(photo, alpha):
    sprite = with_alpha(photo[:96, 200:296], np.uint8(255 * clouds(96, 96, 20).clip(0, 1)))
    result = fewhue.quantize(sprite, 4, palettes=3, alpha=alpha, keep=["white"], dither=True)
    assert result.palette[:, 3].tolist() == [0, 255, 255, 255] * 3
    assert (result.palette[1::4] == 255).all()
    assert np.array_equal(result.indices % 4 == 0, sprite[..., 3] < 128)


@pytest.mark.parametrize("image", [np.zeros((9, 9, 4), np.uint8), noise(1, 1), noise(3, 200)])
@pytest.mark.parametrize(("palettes", "colors"), [(1, 256), (128, 2), (3, 2)])
def test_pictures_with_little_in_them(image, palettes, colors):
    result = fewhue.quantize(image, colors, palettes=palettes)
    assert len(result.palette) == palettes * colors
    assert (
        result.indices.astype(int) // colors
        == result.tile_palettes.repeat(8, 1)[0, : image.shape[1]]
    ).all()


def test_given_palettes_stay_and_each_tile_picks_one():
    reds, blues = ([np.roll((level, 0, 0), c) for level in (0, 100, 200)] for c in (0, 2))
    image = np.zeros((8, 20, 3), np.uint8)
    image[:, :8, 2], image[:, 8:, 0] = 190, 110
    result = fewhue.remap(image, np.uint8(reds + blues), palettes=2)
    assert np.array_equal(result.palette, reds + blues)
    assert result.tile_palettes.tolist() == [[1, 0, 0]]
    assert result.indices[0].tolist() == [5] * 8 + [1] * 12

    image = with_alpha(image, 255)
    image[0, 0, 3] = 0
    with pytest.raises(ValueError, match="no palette has the clear"):
        fewhue.remap(image, np.uint8(reds + blues), palettes=2)
    assert (
        fewhue.remap(image, np.uint8(reds + blues), palettes=2, alpha="binary").indices[0, 0] == 3
    )


@pytest.mark.parametrize("dither", ["floyd-steinberg", "bayer"])
def test_a_dither_makes_no_seams(dither):
    y, x = np.mgrid[:128, :256]
    sky = np.dstack([40 + 0.7 * x, 90 + 0.8 * y, 230 - 0.3 * x]).astype(np.uint8)
    error = fewhue.quantize(sky, 4, palettes=8, dither=dither).to_array() - sky.astype(float)
    by_place = abs(error.reshape(16, 8, 32, 8, 3).mean(1)).mean((0, 1, 3))  # in a tile's columns
    assert by_place.max() < 1.3 * by_place.mean()


@pytest.mark.parametrize("dither", DITHERS[1:])
@pytest.mark.parametrize("colors", [4, 16])
def test_a_dither_mends_tone_with_little_noise(photo, colors, dither):
    image = photo[::2, ::2]
    plain = fewhue.quantize(image, colors, palettes=8, keep=["black"])
    designed = fewhue.quantize(image, colors, palettes=8, keep=["black"], dither=dither)
    given = fewhue.remap(image, plain.palette, palettes=8, dither=dither)
    before = plain.to_array() - image.astype(float)
    for result in (designed, given):
        after = result.to_array() - image.astype(float)
        assert (block_means(after, 4) ** 2).mean() < (block_means(before, 4) ** 2).mean()
        assert (after**2).mean() < 1.7 * (before**2).mean()


@pytest.mark.parametrize("dither", DITHERS[1:])
@pytest.mark.parametrize("palettes", [None, 4])
def test_art_that_fits_is_rounded_to_the_bits_without_specks(palettes, dither):
    art = np.uint8([[0, 128, 192, 252]]).repeat(64, 0).repeat(60, 1)
    shown = fewhue.quantize(art, 4, palettes=palettes, bits=5, dither=dither).to_array()
    assert np.array_equal(shown[..., 0], np.round(np.round(art / 255 * 31) * 255 / 31))


def test_a_file_holds_the_palettes_in_order(photo):
    result = fewhue.quantize(photo[::4, ::4], 16, palettes=4, alpha="binary")
    with Image.open(io.BytesIO(result.to_bytes("png"))) as file:
        assert np.array_equal(file, result.indices)
        assert file.getpalette() == result.palette[:, :3].ravel().tolist()
        assert np.array_equal(file.convert("RGBA"), result.to_array())
    assert np.array_equal(pickle.loads(pickle.dumps(result)).tile_palettes, result.tile_palettes)
    assert fewhue.quantize(photo, 4).tile_palettes is None
    with pytest.raises(ValueError, match="mix the tile palettes"):
        result.sorted()


def test_weights_steer_the_design(photo):
    weights = np.full((512, 512), 0.01)
    weights[face := np.s_[64:192, 160:288]] = 1
    plain, steered = (fewhue.quantize(photo, 4, palettes=4, weights=w) for w in (None, weights))
    errors = [fewhue.metrics.mse(photo[face], r.to_array()[face]) for r in (plain, steered)]
    assert errors[1] < 0.8 * errors[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tile": 8}, "tile needs palettes"),
        ({"palettes": 17}, "more than 256 entries"),
        ({"palettes": 2, "tile": 0}, "tile must be from 1"),
        ({"palettes": 2, "tile": (8, 8, 8)}, "a width and a height"),
        ({"palettes": 2, "method": "wu"}, "method of their own"),
        ({"palettes": 2, "target_psnr": 30}, "method of their own"),
        ({"palettes": 2, "alpha": "independent"}, "binary alpha"),
        ({"palettes": 2, "keep": ["#ff000080"]}, "translucent"),
    ],
)
def test_refusals_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        fewhue.quantize(noise(9, 9), 16, **options)
