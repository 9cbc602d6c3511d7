"""Running out of memory, and leaks. Each test has a process of its own, whose memory is its own."""

import sys

import pytest

from proofs import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets RLIMIT_AS")

PRELUDE = """
import contextlib, gc, resource, sys
import numpy as np
import fewhue

def mapped_and_resident():
    with open("/proc/self/statm") as file:
        return [int(pages) * resource.getpagesize() for pages in file.read().split()[:2]]

def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)
"""

# The limit rises until the call succeeds, so that one allocation after another is the one to fail.
SQUEEZE = """
call = lambda: {}
image = noise(4, 4, 4)
call()  # Loads the modules, as an import that finds no memory raises OSError.
image = noise(900, 1000, 4)
_, hard = resource.getrlimit(resource.RLIMIT_AS)
for failures in range(1000):
    resource.setrlimit(resource.RLIMIT_AS, (mapped_and_resident()[0] + (failures << 18), hard))
    try:
        squeezed = call()
        break
    except MemoryError:
        pass
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
print(failures, np.array_equal(squeezed, call()))
"""

REPEAT = """
image, weights = noise(20, 20, 4), np.ones((20, 20), np.float32)
methods = list(fewhue.methods())

def refused(**options):
    with contextlib.suppress(ValueError):
        fewhue.quantize(image, weights=-weights, **options)

calls = [
    lambda n: fewhue.quantize(image[:3], 2, method=methods[n % len(methods)]).to_pil(),
    lambda n: fewhue.quantize(image, 16, dither="floyd-steinberg", weights=weights),
    lambda n: fewhue.remap(image, ["#000", "#fff"], dither="bayer"),
    lambda n: fewhue.design_palette([image, image], 8),
    lambda n: fewhue.dominant_colors(image[:1, :5]),
    lambda n: fewhue.metrics.psnr(image, image),
    lambda n: fewhue.save_animation([image, image[::-1]], "a.gif", colors=8),
    lambda n: fewhue.save_animation([image], "a.png", colors=8),
    lambda n: fewhue.methods(),
    lambda n: refused(),
]

def usage_after(rounds):
    for n in range(rounds):
        for call in calls:
            call(n)
    gc.collect()
    # The cache of attribute look-ups keeps up to 4096 names alive.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    references = sys.getrefcount(image) + sys.getrefcount(weights)
    return np.array([mapped_and_resident()[1], sys.getallocatedblocks(), references])

before = usage_after(50)
print(*usage_after(1000) - before)
"""


@pytest.mark.parametrize(
    "call",
    [
        "fewhue.quantize(image, threads=2).indices",
        "fewhue.quantize(image, 16, dither='floyd-steinberg', threads=2).indices",
        "fewhue.remap(image, ['#000', '#fff'], dither='blue-noise', threads=2).indices",
        "fewhue.save_animation([image], 'a.gif', threads=2) or np.fromfile('a.gif', np.uint8)",
    ],
)
def test_running_out_of_memory_raises_and_the_next_call_is_right(call, tmp_path):
    # Large blocks go back to the system at once, so a limit means what it says.
    malloc = {"MALLOC_MMAP_THRESHOLD_": "65536"}
    script = PRELUDE + SQUEEZE.format(call)
    failures, same = run(sys.executable, "-c", script, cwd=tmp_path, env=malloc).split()
    assert int(failures) > 0
    assert same == "True"


def test_ten_thousand_calls_leak_nothing(tmp_path):
    growth = run(sys.executable, "-c", PRELUDE + REPEAT, cwd=tmp_path)
    resident_bytes, python_objects, references = map(int, growth.split())
    assert resident_bytes < 2_000_000  # Python's table of interned strings alone swings by 1 MB
    assert python_objects < 500
    assert references == 0
