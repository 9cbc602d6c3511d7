"""`fewhue.compress` against pngquant 3: sizes, times, memory, and the curve of size against score.

It needs libjxl's `butteraugli_main`, and scores with its `ssimulacra2` if that is installed.
"""

import io
import statistics
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import fewhue
from common import (
    Pixels,
    corpus,
    geomean,
    image_paths,
    in_new_process,
    least_times,
    load,
    print_table,
    program,
    run_sections,
)
from scoring import butteraugli, ssimulacra2

# The eye tells nothing past these.
FLAWLESS_SCORE, FLAWLESS_BUTTERAUGLI = 90, 0.5
SIZE_TARGETS = {"paper": 0.55, "kodak": 0.60, "screens": 0.65, "rgba": 0.55}
CURVE = Path(__file__).parent.parent / "docs" / "images" / "size-against-score.png"


class Look(NamedTuple):
    size: int
    score: float
    butteraugli: float


def pixels_of(data: bytes, mode: str) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(data)).convert(mode))


def original_of(path: Path) -> Pixels:
    rgba = load(path, "RGBA")
    return rgba if rgba[..., 3].min() < 255 else np.ascontiguousarray(rgba[..., :3])


def pngquant(path: Path, *options: str) -> bytes | None:
    """Return None where it gives up on the quality."""
    with path.open("rb") as file:
        done = subprocess.run([program("pngquant"), *options, "-"], stdin=file, capture_output=True)
    return None if done.returncode else done.stdout


def look_of(original: Pixels, data: bytes, *, both: bool = False) -> Look:
    shown = pixels_of(data, "RGBA"[: original.shape[2]])
    distance = max(butteraugli(original, shown), FLAWLESS_BUTTERAUGLI) if both else 0
    return Look(len(data), ssimulacra2(original, shown), distance)


def on_defaults(path: Path) -> tuple[Look, Look]:
    original = original_of(path)
    ours, theirs = fewhue.compress(path), pngquant(path)
    assert theirs is not None
    return look_of(original, ours, both=True), look_of(original, theirs, both=True)


def at_its_quality(path: Path) -> tuple[Look, Look] | None:
    theirs = pngquant(path, "--quality", "65-80")
    if theirs is None:
        return None
    original = original_of(path)
    their_look = look_of(original, theirs)
    return look_of(original, fewhue.compress(path, quality=their_look.score)), their_look


def at_best_effort(path: Path) -> tuple[Look, Look]:
    original = original_of(path)
    return tuple(look_of(original, fewhue.compress(path, effort=e)) for e in ("best", "normal"))


def summary(name: str, pairs: list[tuple[Look, Look]], target: float) -> list[str]:
    leads = [min(a.score, FLAWLESS_SCORE) - min(b.score, FLAWLESS_SCORE) for a, b in pairs]
    size = geomean(a.size / b.size for a, b in pairs)
    both = pairs[0][0].butteraugli > 0
    distance = f"{geomean(a.butteraugli / b.butteraugli for a, b in pairs):.2f}" if both else ""
    lead = f"{statistics.mean(leads):+.2f}"
    return [name, f"{size:.3f}", lead, f"{min(leads):+.1f}", distance, f"{target:.2f}"]


def sizes() -> None:
    def rows() -> Iterator[list[str]]:
        with ProcessPoolExecutor() as pool:
            for name, target in SIZE_TARGETS.items():
                yield summary(name, list(pool.map(on_defaults, image_paths(name))), target)
            paths = [path for name in SIZE_TARGETS for path in image_paths(name)]
            pairs = [pair for pair in pool.map(at_its_quality, paths) if pair]
            yield summary("all, at the score of `--quality 65-80`", pairs, 0.60)
            yield summary(
                "all, best effort against ours", list(pool.map(at_best_effort, paths)), 0.95
            )

    header = ["images", "size", "mean score", "worst score", "Butteraugli", "size target"]
    print_table(header, rows())


def speed() -> None:
    """Ours from pixels to bytes on one thread, against pngquant's whole run."""
    totals = np.zeros(4)
    for path in image_paths("kodak"):
        pixels = load(path)
        budget = len(fewhue.compress(pixels)) * 2 // 3
        settings = [{}, {"quality": 70}, {"max_bytes": budget}]
        calls = [lambda s=s, p=pixels: fewhue.compress(p, threads=1, **s) for s in settings]
        totals += least_times([*calls, lambda path=path: pngquant(path)], 3)
    each = 1000 * totals / len(image_paths("kodak"))
    work = [("default", 0.25), ("quality=70", 1), ("max_bytes, two thirds of the default", 1)]
    rows = [
        [w, f"{ms:.1f}", f"{ms / each[3]:.2f}", t] for (w, t), ms in zip(work, each, strict=False)
    ]
    print_table(["Kodak", "ms", "time / pngquant", "target"], rows)


def bytes_a_pixel(copies: int, quality: float | None) -> float:
    photo = load(corpus() / "large" / "louvre.jpg")
    pixels = np.tile(photo, (copies, 1, 1))
    # Loading left a peak of its own, which the resident size after it does not have.
    Path("/proc/self/clear_refs").write_text("5")
    before = status_kilobytes("VmRSS")
    fewhue.compress(pixels, quality=quality)
    return 1024 * (status_kilobytes("VmHWM") - before) / (pixels.size // 3)


def status_kilobytes(field: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def memory() -> None:
    cases = [("24 MP", 1, None), ("24 MP, quality=70", 1, 70), ("240 MP", 10, None)]
    rows = ([name, f"{in_new_process(bytes_a_pixel, *how):.2f}", 4] for name, *how in cases)
    print_table(["work", "bytes a pixel beyond the input", "target"], rows)


def curves_of(path: Path) -> dict[str, list[Look]]:
    import oxipng

    original = original_of(path)
    theirs = [pngquant(path, str(colors)) or b"" for colors in (32, 64, 128, 256)]
    looks = [look_of(original, data) for data in theirs]
    squeezed = [len(oxipng.optimize_from_memory(data, level=2)) for data in theirs]
    ours = [fewhue.compress(original, quality=quality) for quality in (50, 60, 70, 76)]
    ours += [fewhue.compress(original), fewhue.compress(original, quality=100)]
    return {
        "pngquant, 32 to 256 colours": looks,
        "pngquant and oxipng": [a._replace(size=n) for a, n in zip(looks, squeezed, strict=True)],
        "fewhue compress": [look_of(original, data) for data in ours],
    }


def curve() -> None:
    import matplotlib.pyplot as plt

    with ProcessPoolExecutor() as pool:
        images = list(pool.map(curves_of, image_paths("kodak")))
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    rows = []
    for name in images[0]:
        points = list(zip(*(image[name] for image in images), strict=True))
        scores = [statistics.mean(look.score for look in point) for point in points]
        kilobytes = [geomean(look.size for look in point) / 1000 for point in points]
        axes.plot(scores, kilobytes, "o-", label=name)
        rows += [[name, f"{s:.1f}", f"{k:.0f}"] for s, k in zip(scores, kilobytes, strict=True)]
    axes.set(xlabel="Mean SSIMULACRA2", ylabel="kB a photo", ylim=0, title="Kodak's 24 photos")
    axes.grid(alpha=0.3)
    axes.legend()
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png")
    CURVE.write_bytes(fewhue.compress(drawn.getvalue()))
    print_table(["program", "score", "kB"], rows)


if __name__ == "__main__":
    run_sections({"sizes": sizes, "speed": speed, "memory": memory, "curve": curve})
