"""Checks an installed fewhue with nothing but its own dependencies: python tests/smoke.py"""

import subprocess
import sys
import tempfile
from importlib import metadata, resources
from pathlib import Path

import numpy as np
from PIL import Image

import fewhue

sys.path.append(str(Path(__file__).parent))
from digests import digest_of, frozen_cases

assert fewhue.__version__ == metadata.version("fewhue")
assert all((resources.files("fewhue") / name).is_file() for name in ("py.typed", "_core.pyi"))

y, x = np.mgrid[:900, :1000]  # large enough for threads
image = np.dstack([x // 4, y // 4, (x + y) // 8]).astype(np.uint8)

for method in fewhue.methods():
    small = image[::10, ::10]
    result = fewhue.quantize(small, 64, method=method, space="rgb")
    distances = ((small[:, :, None].astype(int) - result.palette) ** 2).sum(-1)
    assert np.array_equal(result.indices, distances.argmin(-1)), method

with tempfile.TemporaryDirectory() as folder:
    Image.fromarray(image).save(Path(folder) / "photo.png")
    command = Path(sys.executable).with_name("fewhue")
    if not any(command.parent.glob("fewhue*")):  # Windows, outside a virtual environment
        command = command.parent / "Scripts" / "fewhue"
    subprocess.run([command, "quantize", "photo.png", "-o", "out.png"], cwd=folder, check=True)
    with Image.open(Path(folder) / "out.png") as written:
        assert written.mode == "P"
        assert np.abs(np.asarray(written.convert("RGB"), int) - image).mean() < 6
    Image.fromarray(image[::4, ::4]).save(Path(folder) / "small.png")
    subprocess.run([command, "compress", "small.png", "-o", "less.png"], cwd=folder, check=True)
    compressed = (Path(folder) / "less.png").read_bytes()
    assert len(compressed) <= (Path(folder) / "small.png").stat().st_size
    assert fewhue.metrics.ssimulacra2(image[::4, ::4], compressed) > 70
    changed = [case for case in frozen_cases() if digest_of(case, Path(folder)) != case.digest]
    assert not changed, changed

print(f"fewhue {fewhue.__version__} works, with {fewhue.simd_level()}")
