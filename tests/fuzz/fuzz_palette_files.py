"""An atheris target: a palette file is either refused with ValueError, or survives a round trip."""

import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["fewhue"]):
    import fewhue
    import fewhue._files.palette.files  # It is otherwise imported later, on first use.

EXTENSIONS = (".gpl", ".hex", ".act", ".pal", ".png")
SEEDS = [
    b"\x00GIMP Palette\nName: x\nColumns: 4\nChannels: RGBA\n# note\n 1 2 3 4\tname\n",
    b"\x01; note\n#abc\nred, blue\nrgb(1, 2, 3)\n0xff8800 orange // note\nhsl(10, 20%, 30%)\n1 2 3",
]


def write_seeds(corpus, scratch):
    """The first byte of an input picks the format."""
    seeds = list(SEEDS)
    for kind, extension in enumerate(EXTENSIONS):
        for palette in (["#102030", "#ffeedd"], ["#10203000", "#ffeedd"]):
            fewhue.save_palette(palette, scratch / f"seed{extension}")
            seeds.append(bytes([kind]) + (scratch / f"seed{extension}").read_bytes())
    for number, seed in enumerate(seeds):
        (corpus / f"seed{number}").write_bytes(seed)


def check(data, scratch):
    path = scratch / f"palette{EXTENSIONS[data[0] % len(EXTENSIONS)]}"
    path.write_bytes(data[1:])
    try:
        palette = fewhue.load_palette(path)
    except ValueError as error:
        message = str(error)
    else:
        assert palette.dtype == np.uint8
        assert 1 <= len(palette) <= 256
        assert palette.shape[1] == 3 or palette[:, 3].min() < 255
        fewhue.save_palette(palette, path)
        assert np.array_equal(fewhue.load_palette(path), palette)
        return
    assert path.name in message


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(Path(sys.argv[1]), Path(folder))
        atheris.Setup(sys.argv, lambda data: check(data, Path(folder)) if data else None)
        atheris.Fuzz()
