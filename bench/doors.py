"""The time of every public call and command, through each interface that users call.

`ratios` sets them beside the peer that a user would otherwise take. `table` gives plain times for
small and large inputs, and builds doors.cpp for the C++ column.
"""

import io
import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import fewhue
from common import (
    Call,
    Pixels,
    children_cpu,
    corpus,
    fast_octree,
    image_paths,
    least_times,
    libimagequant,
    load,
    load_folder,
    print_table,
    program,
    run_sections,
)

ROOT = Path(__file__).parent.parent
DIFFUSION = "floyd-steinberg"
BLACK_WHITE = [(0, 0, 0), (255, 255, 255)]
INKS = [*BLACK_WHITE, (255, 0, 0), (255, 255, 0), (0, 0, 255), (0, 255, 0), (255, 128, 0)]
SLOWEST_METHODS = ["art2", "tasom", "adu", "fuzzy-cmeans", "kmeans", "sort-means"]

Maker = Callable[[Pixels], Call]


def quantizing(threads: int | None = 1, **options: object) -> Maker:
    return lambda pixels: partial(fewhue.quantize, pixels, threads=threads, **options)


def remapping(
    inks: list[tuple[int, int, int]], dither: str | None, threads: int | None = 1
) -> Maker:
    return lambda pixels: partial(fewhue.remap, pixels, inks, dither=dither, threads=threads)


def pillow_to_inks(dither: Image.Dither) -> Maker:
    inks = Image.new("P", (1, 1))
    inks.putpalette(np.array(INKS, np.uint8).tobytes())
    return lambda pixels: partial(Image.fromarray(pixels).quantize, palette=inks, dither=dither)


def pillow_to_black_and_white(pixels: Pixels) -> Call:
    return partial(Image.fromarray(pixels).convert, "1")


def of_result(make: Callable[[fewhue.Result, Pixels], Call]) -> Maker:
    return lambda pixels: make(fewhue.quantize(pixels, dither=DIFFUSION), pixels)


def saving(kind: str) -> tuple[Maker, Maker]:
    def pillow(result: fewhue.Result, _: Pixels) -> Call:
        image = result.to_pil()
        return lambda: image.save(io.BytesIO(), kind)

    return of_result(lambda r, _: partial(r.to_bytes, kind, threads=1)), of_result(pillow)


def numpy_psnr(a: Pixels, b: Pixels) -> float:
    return 10 * np.log10(255**2 / np.mean((a.astype(np.float32) - b) ** 2))


def call_rows() -> Iterator[tuple[str, str, list[Pixels], Maker, Maker, float]]:
    """Yield the work, the peer, the images, both calls and the target."""
    kodak, paper = list(load_folder("kodak").values()), load_folder("paper")
    some, screens = kodak[::3], list(load_folder("screens").values())
    large, colourful = [load(corpus() / "large" / "louvre.jpg")], list(paper.values())
    greys = [np.asarray(Image.fromarray(pixels).convert("L")) for pixels in some]
    octree, diffused = "Pillow's fast octree", quantizing(dither=DIFFUSION)

    for name, images, target in [("Kodak", kodak, 0.5), ("`paper`", colourful, 0.95)]:
        yield f"`quantize`, {name}", octree, images, quantizing(), fast_octree, target
        yield f"`quantize`, {name}, both cores", octree, images, quantizing(None), fast_octree, 0.5
    yield (
        "`quantize` with Floyd-Steinberg",
        "libimagequant",
        some,
        diffused,
        partial(libimagequant, dither=1),
        1 / 40,
    )
    for dither in ("bayer", "blue-noise"):
        for size, images in [("", some), (", 24 MP", large)]:
            yield (
                f"`quantize` with {dither}{size}",
                "our Floyd-Steinberg",
                images,
                quantizing(dither=dither),
                diffused,
                1,
            )
    plain, dithered = pillow_to_inks(Image.Dither.NONE), pillow_to_inks(Image.Dither.FLOYDSTEINBERG)
    for dither, threads in itertools.product((None, "bayer", DIFFUSION), (1, None)):
        work = (
            f"`remap` of `paper` to 7 inks, {dither or 'plain'}{'' if threads else ', both cores'}"
        )
        peer = ("Pillow's diffusion", dithered) if dither else ("Pillow's", plain)
        yield work, peer[0], colourful, remapping(INKS, dither, threads), peer[1], 0.5
    for kind, images in [("colour", some), ("grey", greys)]:
        ours = remapping(BLACK_WHITE, DIFFUSION)
        yield (
            f"Diffusion of {kind} to black and white",
            '`convert("1")`',
            images,
            ours,
            pillow_to_black_and_white,
            1,
        )
    yield (
        "`dominant_colors`",
        octree,
        some,
        lambda a: partial(fewhue.dominant_colors, a),
        fast_octree,
        1,
    )
    yield (
        "`to_array`",
        "Pillow's P to RGB",
        some,
        of_result(lambda r, _: r.to_array),
        of_result(lambda r, _: partial(r.to_pil().convert, "RGB")),
        1,
    )
    measuring = (
        of_result(lambda r, a, f=f: partial(f, a, r.to_array()))
        for f in (fewhue.metrics.psnr, numpy_psnr)
    )
    yield "`metrics.psnr`", "the NumPy one-liner", some, *measuring, 0.5
    yield "`save` as PNG, photos", "Pillow's", some, *saving("png"), 0.5
    yield "`save` as PNG, screenshots", "Pillow's", screens, *saving("png"), 1
    yield "`save` as GIF", "Pillow's", some, *saving("gif"), 0.5
    yield "`importance-som`", octree, some, quantizing(method="importance-som"), fast_octree, 2
    for method in SLOWEST_METHODS:
        yield f"`{method}`", "libimagequant", some[::2], quantizing(method=method), libimagequant, 1


def running(*command: object) -> Call:
    return partial(subprocess.run, [str(word) for word in command], check=True, capture_output=True)


def our_command(verb: str, source: Path, output: Path) -> Call:
    return running(program("fewhue"), verb, source, "-o", output, "--force")


RATIO_HEADER = ["work", "peer", "ms", "time / the peer's", "target"]


def ratio_row(work: str, peer: str, times: Iterable[list[float]], target: float) -> list[str]:
    ours, theirs = np.mean(list(times), axis=0)
    return [work, peer, f"{1000 * ours:.2f}", f"{ours / theirs:.3f}", f"{target:g}"]


def command_rows(scratch: Path) -> Iterator[list[str]]:
    folder, out = scratch / "in", scratch / "out.png"
    folder.mkdir()
    paths = image_paths("kodak")[::3] + image_paths("screens")[::2] + image_paths("rgba")[::2]
    copies = [shutil.copyfile(path, folder / path.name) for path in paths]
    icon = scratch / "icon.png"
    Image.fromarray(load(image_paths("rgba")[-1], "RGBA")).resize((64, 64)).save(icon)
    start = running(sys.executable, "-c", "import PIL.PngImagePlugin")
    for verb in ("quantize", "compress"):
        pairs = (
            [our_command(verb, path, out), running(program("pngquant"), "-f", "-o", out, path)]
            for path in copies[:8]
        )
        yield ratio_row(
            f"`fewhue {verb}`, one photo",
            "pngquant 3",
            (least_times(pair, 3) for pair in pairs),
            0.7,
        )
        times = least_times([our_command(verb, icon, out), start], 20)
        yield ratio_row(f"`fewhue {verb}`, one icon", "importing Pillow's PNG reader", [times], 1.5)
    theirs = running(program("pngquant"), "-f", "--ext", ".theirs", *copies)
    ours = running(program("fewhue"), "quantize", *copies, "-o", scratch / "out", "--force")
    times = least_times([ours, theirs], 2, children_cpu)
    yield ratio_row("`fewhue quantize`, 24 mixed files, CPU time", "pngquant 3", [times], 0.3)


def times_of(ours: Call, theirs: Call, repeats: int) -> list[float]:
    """The peer also runs alone, as Pillow is a third slower just after a call with threads."""
    alone, (mine, in_turns) = least_times([theirs], repeats), least_times([ours, theirs], repeats)
    return [mine, min(in_turns, *alone)]


def ratios() -> None:
    def rows() -> Iterator[list[str]]:
        for work, peer, images, ours, theirs, target in call_rows():
            repeats = 2 if peer == "libimagequant" or images[0].size > 4e6 else 10
            times = (times_of(ours(pixels), theirs(pixels), repeats) for pixels in images)
            yield ratio_row(work, peer, times, target)

    print_table(RATIO_HEADER, rows())


def commands() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(RATIO_HEADER, command_rows(Path(scratch)))


def cpp_program() -> Path:
    build = ROOT / "build" / "bench"
    running(program("cmake"), "-S", ROOT / "bench", "-B", build, "-DCMAKE_BUILD_TYPE=Release")()
    running(program("cmake"), "--build", build, "--parallel", 2)()
    return build / "doors"


def table() -> None:
    doors = cpp_program()
    works = [("quantize", colors, 0) for colors in (2, 16, 256)]
    works += [("quantize", 16, 8), ("compress", 256, 0)]  # The last number is of tile palettes.
    inputs = {
        "64x64 icon": Image.open(corpus() / "rgba" / "oxygen_kmag.png").resize((64, 64)),
        "768x512 photo": Image.open(corpus() / "kodak" / "kodim22.png"),
        "4 MP screenshot": Image.open(corpus() / "screens" / "windows.png").convert("RGB"),
        "24 MP photo": Image.open(corpus() / "large" / "louvre.jpg"),
    }

    def rows(scratch: Path) -> Iterator[list[str]]:
        for name, image in inputs.items():
            pixels, path = np.asarray(image), scratch / "in.png"
            image.save(path, compress_level=1)
            for verb, colors, palettes in works:
                repeats = 7 if pixels.size < 5e7 else 4 if verb == "quantize" else 2
                call, options = (
                    partial(getattr(fewhue, verb), threads=1),
                    ["--threads=1", "--force"],
                )
                if verb == "quantize":  # For compress, a count of colours is not the default.
                    call = partial(call, colors=colors)
                    options += [f"--colors={colors}", "--dither=none"]
                if palettes:
                    call = partial(call, palettes=palettes)
                    options += [f"--palettes={palettes}"]
                command = running(
                    program("fewhue"), verb, path, "-o", scratch / "out.png", *options
                )
                seconds = least_times(
                    [*(partial(call, door) for door in (pixels, image, path)), command], repeats
                )
                line = [
                    str(word) for word in (doors, verb, colors, palettes, repeats, *pixels.shape)
                ]
                in_cpp = float(subprocess.check_output(line, input=pixels.tobytes()))
                yield [
                    name,
                    f"`{verb}`",
                    f"{palettes} x {colors}" if palettes else str(colors),
                    *(
                        f"{1000 * s:.3g}" if s < 1 else f"{1000 * s:.0f}"
                        for s in (in_cpp, *seconds)
                    ),
                ]

    with tempfile.TemporaryDirectory() as scratch:
        header = [
            "input (ms)",
            "work",
            "colours",
            "C++",
            "array",
            "Pillow image",
            "PNG file",
            "command",
        ]
        print_table(header, rows(Path(scratch)))


if __name__ == "__main__":
    run_sections({"ratios": ratios, "commands": commands, "table": table})
