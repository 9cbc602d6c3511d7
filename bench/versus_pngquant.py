"""The colour of `fewhue quantize` against pngquant 3's, both on their defaults."""

import itertools
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from common import image_paths, load, print_table, program, run_sections
from scoring import over, ssimulacra2


class Contest:
    """Copies of a folder's images, and both programs' outputs for them."""

    def __init__(self, name: str, scratch: str) -> None:
        self.folder, self.ours = Path(scratch, "in"), Path(scratch, "out")
        self.folder.mkdir()
        self.inputs = [Path(shutil.copyfile(p, self.folder / p.name)) for p in image_paths(name)]

    def run_ours(self, colors: int = 256, dither: bool = True) -> None:
        options = ["-c", str(colors), "--force", *([] if dither else ["--dither", "none"])]
        command = [program("fewhue"), "quantize", self.folder, "-o", self.ours, *options]
        subprocess.run(command, check=True, capture_output=True)

    def run_theirs(self, colors: int = 256, dither: bool = True) -> None:
        options = ["--force", "--ext", ".theirs", *([] if dither else ["--nofs"]), str(colors)]
        subprocess.run([program("pngquant"), *options, *self.inputs], check=True)

    def measure(self, colors: int, dither: bool) -> np.ndarray:
        """Return [ours or theirs, image, score or MSE over black or MSE over white or bytes]."""
        self.run_ours(colors, dither)
        self.run_theirs(colors, dither)
        ours = [self.ours / path.name for path in self.inputs]
        theirs = [path.with_suffix(".theirs") for path in self.inputs]
        with ProcessPoolExecutor() as pool:
            return np.array([list(pool.map(judge, self.inputs, side)) for side in (ours, theirs)])


def judge(source: Path, output: Path) -> list[float]:
    original, shown = load(source, "RGBA"), load(output, "RGBA")
    errors = (((over(original, b) - over(shown, b)) ** 2).sum(-1).mean() for b in (0, 255))
    return [ssimulacra2(original, shown), *errors, output.stat().st_size]


def quality() -> None:
    def row(name: str, colors: int, dither: bool) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            ours, theirs = Contest(name, scratch).measure(colors, dither).mean(1)
        score = f"{ours[0]:.2f} ({ours[0] - theirs[0]:+.2f})"
        ratios = (f"{ratio:.3f}" for ratio in ours[1:] / theirs[1:])
        return [name, str(colors), "yes" if dither else "no", score, *ratios]

    cases = [("kodak", colors, dither) for colors in (256, 32) for dither in (True, False)]
    cases += [("paper", 32, True), ("screens", 256, True), ("rgba", 256, False)]
    cases += itertools.product(("paper", "kodak", "wallpapers"), (16, 8, 4), (True, False))
    header = ["SSIMULACRA2 (lead)", "MSE over black", "MSE over white", "size"]
    print_table(["images", "colours", "dithered", *header], (row(*case) for case in cases))


if __name__ == "__main__":
    run_sections({"quality": quality})
