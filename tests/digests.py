"""Checksums of every method, dither and writer on generated images.

`frozen_digests.txt` holds a case on each line. After a change that is meant to alter results, run
this file to write their checksums anew, and say why in the commit. It also takes up the cases that
are new in `cpp/digests.cpp`, each of which needs its operation in `output_in_python`.
"""

import sys
import tempfile
import warnings
import zlib
from collections import namedtuple
from pathlib import Path

import numpy as np
from PIL import Image

import fewhue
from fewhue import _core
from fewhue._files.color.metadata import Metadata, Note

FROZEN = Path(__file__).with_name("frozen_digests.txt")
INKS = ["#000", "#fff", "#f00", "#ff0", "#00f", "#0f0"]
Case = namedtuple(
    "Case", "operation width height alpha colors method space dither linear_light threads digest"
)


def parse_case(line):
    *words, digest = line.split()
    return Case(*(int(word) if word.isdigit() else word for word in words), digest)


def frozen_cases():
    return [parse_case(line) for line in FROZEN.read_text().splitlines()]


def scene(width, height, alpha, frame=0):
    """Scene, from scenes.hpp."""
    y, x = np.mgrid[:height, :width]
    n = (y * width + x).astype(np.uint32) * np.uint32(0x9E3779B1)
    grain = (n ^ n >> 15) * np.uint32(0x85EBCA6B)
    pixels = np.dstack(
        [
            x * 224 // width + (grain >> 27),
            y * 240 // height + (grain >> 20 & 15),
            (x + y) * 600 // (width + height) % 248 + (grain >> 16 & 7),
            np.clip(x * 900 // width - 100, 0, 255),
        ]
    )
    pixels[: height // 8, :, :3] = 250, 250, 240
    pixels[(x // 8 == 3 + frame) & (y // 8 == 2), :3] = 255, 0, 200
    return pixels[..., : 4 if alpha else 3].astype(np.uint8)


def output_in_python(case, folder):
    image = scene(case.width, case.height, case.alpha)
    if case.operation == "ssimulacra2":
        return np.float64(fewhue.metrics.ssimulacra2(image, image & 0xFC)).tobytes()
    if case.operation.startswith("compress"):
        goals = {
            "best": {"effort": "best"},
            "quality": {"quality": 60},
            "budget": {"max_bytes": 5000},
            "gif": {"format": "gif"},
            "fine": {"quality": 91},
            "finest": {"quality": 91, "effort": "best"},
            "lossless": {"lossless": True},
        }
        goal = goals.get(case.operation.partition("-")[2], {})
        return fewhue.compress(
            image,
            colors=case.colors if case.colors < 256 else None,
            threads=case.threads or None,
            **goal,
        )
    if case.operation == "dominant":
        found = fewhue.dominant_colors(image, case.colors, space=case.space)
        return b"".join(bytes([*color.rgb, int(color.share * 255)]) for color in found)
    options = {
        "space": case.space,
        "dither": None if case.dither == "none" else case.dither,
        "linear_light": bool(case.linear_light),
        "threads": case.threads or None,
    }
    if case.operation in ("gif", "gif-quality", "apng", "apng-quality"):
        options["quality"] = {"gif-quality": 70, "apng-quality": 91}.get(case.operation)
        frames = [scene(case.width, case.height, case.alpha, frame) for frame in range(3)]
        path = folder / ("a.apng" if "apng" in case.operation else "a.gif")
        with warnings.catch_warnings():  # A GIF cannot show the scene's soft alpha or its noise.
            warnings.simplefilter("ignore", fewhue.TargetNotReachedWarning)
            fewhue.save_animation(
                frames, path, colors=case.colors if case.colors < 256 else None, **options
            )
        return path.read_bytes()
    if case.operation == "inks":
        result = fewhue.remap(image, INKS[: case.colors], **options)
    elif case.operation == "tiles":
        result = fewhue.quantize(image, case.colors, palettes=4, bits=5, **options)
    elif case.operation == "remap":
        palette = scene(16, 16, case.alpha).reshape(256, -1)[-case.colors :]
        result = fewhue.remap(image, palette, **options)
    else:
        assert case.operation.startswith(("quantize", "save.", "encode-")), case.operation
        if case.method != "auto" and "max_iterations" in fewhue.methods()[case.method]["options"]:
            options["max_iterations"] = 4
        result = fewhue.quantize(image, case.colors, method=case.method, **options)
    if case.operation == "encode-best-png":  # No public call of Python's asks for this effort.
        best = _core.Effort.best
        return _core.encode_png(result._rgba(False), result.indices, result.metadata, 0, best)
    if case.operation == "encode-tagged-grey":
        data = result.indices.tobytes()
        tags = Metadata(icc_profile=data, text=(Note("Copyright", data),))
        return _core.encode_grey_png(result.indices, tags, 0, 8)
    if case.operation.startswith("encode-"):
        return result.to_bytes(case.operation[-3:], threads=options["threads"])
    if case.operation.startswith("save."):
        return saved(result, folder / case.operation)
    alphas = result.palette[:, 3].tobytes() if case.alpha else b"\xff" * len(result.palette)
    return result.indices.tobytes() + result.palette[:, :3].tobytes() + alphas


def saved(result, path):
    result.save(path)
    if path.suffix in (".png", ".gif", ".bmp"):
        return path.read_bytes()
    with Image.open(path) as image:  # Their bytes depend on Pillow's libraries.
        return image.convert("RGBA").tobytes()


def digest_of(case, folder):
    return f"{zlib.crc32(output_in_python(case, folder)):08x}"


def with_new_cases(frozen, printed):
    """Return each case once, without its digest: the frozen ones, and then the new ones."""
    cases = [*frozen, *printed]
    return list(dict.fromkeys(case._replace(digest=None) for case in cases))


def refreeze():
    sys.path.insert(0, str(Path(__file__).with_name("cpp")))
    from builds import NATIVE

    cases = with_new_cases(frozen_cases(), map(parse_case, NATIVE.run("digests").splitlines()[1:]))
    with tempfile.TemporaryDirectory() as scratch:
        cases = [case._replace(digest=digest_of(case, Path(scratch))) for case in cases]
    FROZEN.write_text("".join(" ".join(map(str, case)) + "\n" for case in cases))


if __name__ == "__main__":
    refreeze()
