"""What already fits comes through with the samples that it has."""

import numpy as np
import pytest
from cli_support import entries, files, opened, photo, save, succeed
from PIL import Image

import fewhue

RNG = np.random.default_rng(0)
IDS = np.uint8([0, 7, 8, 11, 26, 255])[RNG.integers(0, 6, (8, 8))].repeat(6, 0).repeat(6, 1)
INDICES = RNG.choice(np.uint8([0, 1, 2, 5, 9]), (40, 30))
PALETTE = RNG.integers(0, 256, (12, 3), np.uint8)
PALETTE[5] = PALETTE[1]


def tile():
    image = Image.fromarray(INDICES)
    image.putpalette(PALETTE.tobytes())
    return image


@pytest.mark.parametrize(("colors", "size"), [(256, 12), (10, 10)])
def test_an_indexed_image_keeps_its_indices_and_palette(colors, size):
    result = fewhue.quantize(tile(), colors, dither="floyd-steinberg")
    assert np.array_equal(result.indices, INDICES)
    assert np.array_equal(result.palette, PALETTE[:size])
    assert np.array_equal(result.counts, np.bincount(INDICES.ravel(), minlength=size))


def test_indices_keep_their_alpha_and_are_turned_upright():
    turn = Image.Exif()
    turn[0x0112] = 6
    tile().save("a.png", transparency=bytes([255, 0, 90]), exif=turn)
    result = fewhue.quantize("a.png")
    assert np.array_equal(result.indices, np.rot90(INDICES, -1))
    assert np.array_equal(result.palette, np.c_[PALETTE, [255, 0, 90] + [255] * 9])
    succeed("quantize a.png -o b.png")
    assert np.array_equal(opened("b.png"), result.indices)


def test_options_that_prescribe_the_palette_come_first():
    assert fewhue.quantize(tile(), keep=["red"]).palette[0].tolist() == [255, 0, 0]
    assert not (fewhue.quantize(tile(), bits=2).palette % 85).any()
    assert len(fewhue.quantize(tile(), target_psnr=5).palette) < 4
    few = fewhue.quantize(tile(), 4)
    assert (len(few.palette), few.to_array().tolist()) == (4, PALETTE[INDICES].tolist())


@pytest.mark.parametrize("given", ["png", "gif", "bmp", "tiff"])
@pytest.mark.parametrize("written", ["png", "gif", "bmp", "tiff"])
def test_the_command_keeps_indices_and_grey_values(given, written):
    tile().save(f"tile.{given}", optimize=False)
    save(f"mask.{given}", IDS, optimize=False)
    succeed(f"quantize . -o out -c 16 --format {written}" + " -c 256" * (given == "gif"))
    assert np.array_equal(opened(f"out/tile.{written}"), INDICES)
    assert entries(f"out/tile.{written}")[:12] == PALETTE.tolist()
    assert np.array_equal(opened(f"out/mask.{written}"), IDS)
    succeed(f"quantize mask.{given} tile.{given} --in-place")
    assert np.array_equal(opened(f"mask.{given}"), IDS)
    assert np.array_equal(opened(f"tile.{given}"), INDICES)


@pytest.mark.parametrize("options", [{}, {"transparency": 7}, {"dpi": (72, 72)}])
def test_a_grey_png_does_not_grow(options):
    grey = photo(0, 200, 200)[..., 0]
    save("a.png", grey, optimize=True, **options)
    succeed("quantize a.png -o b.png")
    assert len(files()["b.png"]) <= len(files()["a.png"])
    assert np.array_equal(opened("b.png"), grey)
    assert opened("b.png").info == opened("a.png").info


def test_grey_that_does_not_fit_is_reduced():
    save("a.png", IDS)
    succeed("quantize a.png -c 4 -o b.png")
    assert len(entries("b.png")) == 4


def test_a_one_bit_png_stays_one_bit():
    Image.fromarray(IDS > 9).save("a.png")
    succeed("quantize a.png -o b.png")
    assert (opened("b.png").mode, opened("b.png").tobytes()) == ("1", opened("a.png").tobytes())
