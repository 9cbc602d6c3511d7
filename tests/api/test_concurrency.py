"""Threads, processes and signals."""

import multiprocessing
import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageCms

import fewhue
from fewhue import _core
from fewhue._api.images import Reader
from fewhue._files.color.metadata import Metadata
from pictures import assert_same, noise, soft_disc

DITHERS = [None, "floyd-steinberg", "atkinson", "bayer", "blue-noise"]
THREADED = (900, 1000)  # enough pixels for two workers
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@contextmanager
def repeating(call):
    """Call a function again and again on another thread."""
    stop = threading.Event()

    def loop():
        while not stop.is_set():
            call()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(loop)
        try:
            yield
        finally:
            stop.set()
    future.result()


def test_many_threads_at_once_get_the_answers_of_one(photo):
    images = [photo[::6, ::6], soft_disc(photo[::8, ::8])]
    calls = [
        partial(fewhue.quantize, image, 12, method=method, dither=DITHERS[n % 5])
        for n, method in enumerate(fewhue.methods())
        for image in images
    ] + [partial(fewhue.quantize, noise(*THREADED), dither="floyd-steinberg", threads=2)]
    expected = [call() for call in calls]
    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(call) for call in calls * 4]
    for future, alone in zip(futures, expected * 4, strict=True):
        assert_same(future.result(), alone)


@pytest.mark.skipif(sysconfig.get_config_var("Py_GIL_DISABLED") == 1, reason="has no GIL")
@pytest.mark.parametrize(
    "call",
    [
        fewhue.quantize,
        fewhue.design_palette,
        fewhue.dominant_colors,
        partial(fewhue.remap, palette=["#000", "#fff"]),
        lambda image: fewhue.metrics.mse(image, image),
    ],
    ids=["quantize", "design_palette", "dominant_colors", "remap", "mse"],
)
def test_the_gil_is_released(call):
    """With no forced switches, this thread runs before the worker ends only if that lets go."""
    image = noise(*THREADED)
    call(image)  # a first call may import, which lets go too
    seen = threading.Event()

    def work():
        for _ in range(200):
            call(image)
            if seen.is_set():
                return True
        return False

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            overlapped = pool.submit(work)
            seen.set()
    finally:
        sys.setswitchinterval(interval)
    assert overlapped.result()


FIRST_USE = """
import sys, threading, fewhue
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
shared = fewhue.quantize("tagged.png", 8)
calls = [
    lambda: fewhue.design_palette("tagged.png", 8).tobytes(),
    lambda: fewhue.dominant_colors("a.jpg"),
    lambda: fewhue.metrics.mse("tagged.png", "a.jpg"),
    lambda: fewhue.quantize("a.tiff", 8, dither="blue-noise").to_bytes("webp"),
    lambda: fewhue.load_palette("a.hex").tobytes(),
    lambda: fewhue.save_animation(["a.jpg", "a.tiff"], f"{threading.get_ident()}.gif") and None,
    lambda: (shared.indices.tobytes(), shared.to_array().tobytes(), shared.to_bytes("tiff")),
] * 3
start = threading.Barrier(len(calls))
with ThreadPoolExecutor(len(calls)) as pool:
    together = list(pool.map(lambda call: (start.wait(), call())[1], calls))
assert together == [call() for call in calls]
"""


def test_threads_may_be_the_first_to_need_a_module_a_table_or_a_field(tmp_path):
    image = Image.fromarray(noise(60, 60))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    image.save(tmp_path / "tagged.png", icc_profile=swapped)
    image.save(tmp_path / "a.jpg")
    image.save(tmp_path / "a.tiff")
    (tmp_path / "a.hex").write_text("#102030\n")
    run = subprocess.run([sys.executable, "-c", FIRST_USE], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stderr.decode()) == (0, "")


@pytest.mark.parametrize("kind", ["PaletteDesigner", "ColorTally", "AnimationEncoder"])
def test_an_object_of_the_core_refuses_a_second_call_at_once(kind):
    options, more, refusals = _core.Options(), (), []
    if kind.endswith("Encoder"):
        goals, more = _core.Goals(), (100,)
        goals.gif = True
        shared = _core.AnimationEncoder(options, goals, Metadata(), loop=0, palette=b"\0\0\0\xff")
    else:
        shared = getattr(_core, kind)(options)
    pixels = Reader().borrow(noise(200, 200)).pixels

    def add():
        try:
            shared.add(pixels, *more)
        except RuntimeError as error:
            refusals.append(str(error))

    with repeating(add):
        for _ in range(10_000):
            if not refusals:
                add()
    assert set(refusals) == {"this object is in use by another call"}
    shared.add(pixels, *more)


# Python warns of any fork beside threads, such as those of NumPy's BLAS.
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_a_child_process_returns_the_parents_result(start):
    call = partial(fewhue.quantize, soft_disc(noise(*THREADED)), dither="atkinson", threads=2)
    expected = call()
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        result = pool.submit(call).result(timeout=120)
    assert_same(result, expected)
    assert np.array_equal(result.counts, expected.counts)
    assert np.array_equal(result.to_array(), expected.to_array())


@posix_only
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_fork_while_another_thread_is_in_a_call():
    call = partial(fewhue.quantize, noise(*THREADED), dither="floyd-steinberg", threads=2)
    expected = call()
    with repeating(call):
        for _ in range(3):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert_same(pool.apply_async(call).get(timeout=120), expected)


@pytest.mark.parametrize("size", [(200, 300), THREADED])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_arrays_that_another_thread_writes_do_no_harm(dtype, size, tmp_path):
    """checks.cpp does the same repeatably, with bad floats too, and under the sanitizers."""
    top = 255 if dtype is np.uint8 else 1
    random = np.random.default_rng(0)
    grain = (noise(*size, 4) / 255 * top).astype(dtype)
    image, weights = grain.copy(), np.ones(size, np.float32)
    fills = [grain, grain, 0, top, (top, 0, 0, top / 2)]

    def scribble():
        image[...] = fills[random.integers(len(fills))]
        weights[...] = random.choice([1, 1, 1, 1, 3e38, 0, -1, np.nan])

    def assert_in_range(result):
        assert result.indices.max() < len(result.palette)
        assert result.counts.sum() == result.indices.size

    finished = 0
    with repeating(scribble):
        for dither in DITHERS[1:4:2] if size == THREADED else DITHERS * 2:
            for call in [
                lambda **o: assert_in_range(fewhue.quantize(image, 16, **o)),
                lambda **o: assert_in_range(fewhue.quantize(image, 16, weights=weights, **o)),
                lambda **o: assert_in_range(fewhue.quantize(image, 4, method="wu", **o)),
                lambda **o: assert_in_range(fewhue.remap(image, ["#000", "#fff"], **o)),
                lambda **_: fewhue.dominant_colors(image, weights=weights),
                lambda **o: fewhue.save_animation([image] * 2, tmp_path / "a.gif", colors=8, **o),
                lambda **o: fewhue.save_animation([image] * 2, tmp_path / "a.png", colors=8, **o),
            ]:
                with suppress(ValueError):  # the check of the weights may see bad ones
                    call(dither=dither)
                    finished += 1
    assert finished > 0


ENDLESS = """
import fewhue, numpy as np
huge = np.broadcast_to(np.zeros(4, np.float32), (10**6, 10**6, 4))
noise = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), np.uint8)
try:
    print("ready", flush=True)
    {}
except KeyboardInterrupt:
    print("interrupted", len(fewhue.quantize(noise, 2).palette))
"""


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        "fewhue.quantize(noise, method='fuzzy-cmeans', tolerance=0, max_iterations=100000)",
        "fewhue.design_palette(huge)",
        "fewhue.design_palette(huge.view(np.uint8)[..., :4], threads=2)",
        "fewhue.dominant_colors(huge.view(np.uint8)[..., :4])",
        "fewhue.compress(huge.view(np.uint8)[..., :4], threads=2)",
        "fewhue.compress(np.tile(noise, (4, 4, 1)), quality=80, effort='best')",
        "fewhue.metrics.mse(*[huge.view(np.uint8)[..., :3]] * 2)",
        "fewhue.metrics.ssimulacra2(*[huge.view(np.uint8)[:, :16000, :3]] * 2)",
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_hours(call):
    command = [sys.executable, "-c", ENDLESS.format(call)]
    # A shell starts background jobs with SIGINT ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=listen) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=10)[0] == "interrupted 2\n"
        finally:
            child.kill()


@pytest.mark.parametrize(
    "call",
    [
        "fewhue.quantize(image[:64, :64], dither='blue-noise')",
        "fewhue.quantize(image, method='kmeans')",
        "fewhue.metrics.mse(image, image)",
    ],
)
def test_python_exits_cleanly_while_daemon_threads_are_in_a_call(call):
    script = f"""
import threading, time, numpy, fewhue
image = numpy.random.default_rng(0).integers(0, 256, (600, 600, 3), numpy.uint8)
def work():
    while True:
        {call}
class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.15)
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
time.slow_exit = SlowExit()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, b"")
