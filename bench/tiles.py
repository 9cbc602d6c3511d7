"""Tile palettes on photos of a console's size, with black shared and no dither.

tiledpalettequant runs only in a browser, so its figures are recorded here. They are means over the
four Kodak photos, and its times are from another machine.
"""

import functools
import itertools

import numpy as np
from PIL import Image, ImageOps

import fewhue
from common import Pixels, image_paths, least_times, print_table, run_sections

KODAK = ("kodim03", "kodim05", "kodim15", "kodim23")
# By palettes, colours and bits: the score, the MSE and the seconds.
PEER = {(8, 16, 5): (58.5, 134, 9.5), (8, 4, 5): (-5.6, 586, 3.6), (4, 16, 3): (13.4, 419, 3.0)}


def screens(folder: str) -> list[Pixels]:
    paths = [path for path in image_paths(folder) if folder != "kodak" or path.stem in KODAK]
    photos = (Image.open(path).convert("RGB") for path in paths)
    return [np.asarray(ImageOps.fit(p, (256, 224), Image.Resampling.LANCZOS)) for p in photos]


def measured(image: Pixels, palettes: int | None, colors: int, bits: int) -> list[float]:
    call = functools.partial(
        fewhue.quantize, image, colors, palettes=palettes, bits=bits, keep=["black"], threads=1
    )
    result = call()
    errors = fewhue.metrics.ssimulacra2(image, result), fewhue.metrics.mse(image, result)
    return [*errors, *least_times([call], 5)]


def tiles() -> None:
    def row(folder: str, terms: tuple[int, int, int]) -> list[str]:
        images = screens(folder)
        score, mse, seconds = np.mean([measured(image, *terms) for image in images], 0)
        alone = np.mean([measured(image, None, *terms[1:])[0] for image in images])
        cells = [folder, "{} x {}, {}".format(*terms), f"{score:.1f}", f"{alone:.1f}"]
        cells += [f"{mse:.0f}", f"{1000 * seconds:.0f}"]
        if folder != "kodak":
            return [*cells, "", "", ""]
        peer = PEER[terms]
        return [
            *cells,
            f"{score - peer[0]:+.1f}",
            f"{mse / peer[1]:.2f}",
            f"{seconds / peer[2]:.4f}",
        ]

    header = ["images", "palettes x colours, bits", "score", "with one palette", "MSE", "ms"]
    header += ["lead over the peer", "MSE / its", "time / its"]
    cases = itertools.product(("kodak", "wallpapers"), PEER)
    print_table(header, itertools.starmap(row, cases))


if __name__ == "__main__":
    run_sections({"tiles": tiles})
