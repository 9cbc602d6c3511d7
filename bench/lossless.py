"""Lossless PNGs against oxipng's at level 2: bytes, and processor time on one thread.

FEWHUE_REAL_FILES names a folder of folders of PNG files. It needs pyoxipng.
"""

import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fewhue
from common import least_times, print_table, real_files, run_sections
from fewhue._files.image import png

PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
MOST_BYTES, MOST_TIME = 1.01, 0.5


def bare_stills(folder: Path) -> Iterator[bytes]:
    """Yield each still PNG without its metadata, so that both programs keep the same."""
    for path in sorted(folder.rglob("*.png")):
        chunks = list(png.read_chunks(io.BytesIO(path.read_bytes())))
        if b"acTL" not in dict(chunks):
            kept = (png.chunk(kind, data) for kind, data in chunks if kind in PIXEL_CHUNKS)
            yield b"".join([png.SIGNATURE, *kept, png.chunk(b"IEND")])


def measured(data: bytes) -> list[float]:
    """Return 1 for the file, our bytes and oxipng's, and our seconds and oxipng's."""
    import oxipng

    sizes: list[float] = []
    calls = [
        lambda: sizes.append(len(fewhue.compress(data, lossless=True, threads=1))),
        lambda: sizes.append(len(oxipng.optimize_from_memory(data, level=2))),
    ]
    seconds = least_times(calls, 1, time.process_time)
    return [1, *sizes, *seconds]


def versus_oxipng() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"

    def row(name: str, files: list[list[float]]) -> list[str]:
        count, ours, theirs, our_time, their_time = np.sum(files, axis=0)
        ratios = f"{ours / theirs:.3f}", f"{our_time / their_time:.2f}"
        return [name, f"{count:.0f}", f"{theirs:,.0f}", f"{their_time:.1f}", *ratios]

    def rows() -> Iterator[list[str]]:
        everything = []
        for folder in sorted(real_files().iterdir()):
            if files := [measured(data) for data in bare_stills(folder)]:
                everything += files
                yield row(folder.name, files)
        yield row("all", everything)
        yield ["at most", "", "", "", str(MOST_BYTES), str(MOST_TIME)]

    print_table(
        ["folder", "files", "oxipng's bytes", "its seconds", "our bytes", "our time"], rows()
    )


if __name__ == "__main__":
    run_sections({"oxipng": versus_oxipng})
