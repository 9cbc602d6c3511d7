"""`fewhue.compress` against pngquant 3: sizes, times, memory, and the curve of size against score.

It needs libjxl's `butteraugli_main`, and scores with its `ssimulacra2` if that is installed.
"""

import io
import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import fewhue
from common import (
    Pixels,
    children_cpu,
    corpus,
    geomean,
    image_paths,
    in_new_process,
    least_times,
    load,
    print_table,
    program,
    real_files,
    run_sections,
)
from scoring import butteraugli, ssimulacra2, streaks

# The eye tells nothing past these.
FLAWLESS_SCORE, FLAWLESS_BUTTERAUGLI = 90, 0.5
PHOTOS = ("paper", "kodak", "wallpapers")
# Each setting, and its targets for size.
SETTINGS: list[tuple[dict[str, Any], dict[str, float]]] = [
    ({}, {"paper": 0.50, "kodak": 0.56}),
    ({"effort": "best"}, {"paper": 0.45, "kodak": 0.51}),
    ({"quality": 90}, {"paper": 1.2, "kodak": 0.9}),
    ({"quality": 90, "effort": "best"}, {"paper": 1.05, "kodak": 0.8}),
]
CURVE = Path(__file__).parent.parent / "docs" / "images" / "size-against-score.png"


class Look(NamedTuple):
    size: int
    score: float
    butteraugli: float
    streaks: float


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


def look_of(original: Pixels, data: bytes, *, fully: bool = False) -> Look:
    shown = pixels_of(data, "RGBA"[: original.shape[2]])
    if not fully:
        return Look(len(data), ssimulacra2(original, shown), 0, 0)
    distance = max(butteraugli(original, shown), FLAWLESS_BUTTERAUGLI)
    return Look(len(data), ssimulacra2(original, shown), distance, streaks(original, shown))


def at_each_setting(path: Path) -> list[Look]:
    """pngquant's default comes first."""
    ours = (fewhue.compress(path, threads=1, **setting) for setting, _ in SETTINGS)
    look = partial(look_of, original_of(path), fully=True)
    return [look(data) for data in (pngquant(path), *ours)]


def summary(pairs: list[tuple[Look, Look]]) -> list[str]:
    leads = [min(a.score, FLAWLESS_SCORE) - min(b.score, FLAWLESS_SCORE) for a, b in pairs]
    return [
        f"{geomean(a.size / b.size for a, b in pairs):.3f}",
        f"{statistics.mean(leads):+.2f}",
        f"{min(leads):+.1f}",
        f"{geomean(a.butteraugli / b.butteraugli for a, b in pairs):.2f}",
        f"{geomean(a.streaks / b.streaks for a, b in pairs if b.streaks):.2f}",
    ]


def sizes() -> None:
    def rows() -> Iterator[list[object]]:
        with ProcessPoolExecutor() as pool:
            for name in PHOTOS:
                images = list(pool.map(at_each_setting, image_paths(name)))
                for i, (setting, targets) in enumerate(SETTINGS, 1):
                    pairs = [(looks[i], looks[0]) for looks in images]
                    yield [name, setting, *summary(pairs), targets.get(name, "")]

    figures = ["size", "mean lead", "worst lead", "Butteraugli", "streaks", "size target"]
    print_table(["images", "setting", *figures], rows())


def on_defaults(files: list[Path], scratch: Path) -> list[float]:
    """Return the files, those kept exact, three totals of bytes, and both commands' seconds."""
    given, out = Path(tempfile.mkdtemp(dir=scratch)), scratch / "out"
    copies = [Path(shutil.copyfile(path, given / path.name)) for path in files]
    command = [program("fewhue"), "compress", *copies, "-o", out, "--force", "--json"]
    ours = partial(subprocess.run, command, check=True, capture_output=True)
    theirs = partial(subprocess.run, [program("pngquant"), "-f", "--ext", ".theirs", *copies])
    seconds = least_times([ours, theirs], 2, children_cpu)
    exact = sum(entry["lossless"] for entry in json.loads(ours().stdout)["files"])
    sizes = np.array(
        [[p.stat().st_size for p in (c, out / c.name, c.with_suffix(".theirs"))] for c in copies]
    )
    sizes[:, 2] = sizes[:, ::2].min(1)  # Nobody would keep a result that is larger than its input.
    return [len(files), exact, *sizes.sum(0), *seconds]


def still_pngs(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*.png")):
        with Image.open(path) as image:
            if image.format == "PNG" and not image.is_animated:
                yield path


def real() -> None:
    """Whole command against whole command, on each folder and then on all at once."""
    folders = {folder.name: list(still_pngs(folder)) for folder in sorted(real_files().iterdir())}
    folders["all of those"] = [path for files in folders.values() for path in files]
    folders |= {name: image_paths(name) for name in ("wallpapers", "kodak")}

    def row(name: str) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            count, exact, given, ours, theirs, *seconds = on_defaults(folders[name], Path(scratch))
        ratios = ours / given, ours / theirs, seconds[0] / seconds[1]
        return [name, f"{count}", f"{exact}", *(f"{ratio:.2f}" for ratio in ratios)]

    figures = ["bytes / the input's", "/ pngquant's", "processor time / pngquant's"]
    print_table(["folder", "files", "lossless", *figures], map(row, filter(folders.get, folders)))


def speed() -> None:
    """Ours from pixels to bytes on one thread, against pngquant's whole run."""
    work = [
        ("default", 0.25),
        ("quality=70", 1),
        ("quality=90", 1.5),
        ("max_bytes, two thirds of the default", 1),
    ]
    totals = np.zeros(len(work) + 1)
    for path in image_paths("kodak"):
        pixels = load(path)
        budget = len(fewhue.compress(pixels)) * 2 // 3
        settings = [{}, {"quality": 70}, {"quality": 90}, {"max_bytes": budget}]
        calls = [lambda s=s, p=pixels: fewhue.compress(p, threads=1, **s) for s in settings]
        totals += least_times([*calls, lambda path=path: pngquant(path)], 3)
    each = 1000 * totals / len(image_paths("kodak"))
    rows = [
        [w, f"{ms:.1f}", f"{ms / each[-1]:.2f}", t] for (w, t), ms in zip(work, each, strict=False)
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
    cases = [
        ("24 MP", 4, 1, None),
        ("24 MP, quality=70", 4, 1, 70),
        ("24 MP, quality=90", 8, 1, 90),
        ("240 MP", 4, 10, None),
    ]
    rows = (
        [name, f"{in_new_process(bytes_a_pixel, *how):.2f}", most] for name, most, *how in cases
    )
    print_table(["work", "bytes a pixel beyond the input", "target"], rows)


def curves_of(path: Path) -> dict[str, list[Look]]:
    import oxipng

    original = original_of(path)
    theirs = [pngquant(path, str(colors)) or b"" for colors in (32, 64, 128, 256)]
    looks = [look_of(original, data) for data in theirs]
    squeezed = [len(oxipng.optimize_from_memory(data, level=2)) for data in theirs]
    qualities = (50, 60, 70, 76, None, 86, 90, 93, 100)
    ours = [fewhue.compress(original, quality=quality, threads=1) for quality in qualities]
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
    run_sections({"sizes": sizes, "real": real, "speed": speed, "memory": memory, "curve": curve})
