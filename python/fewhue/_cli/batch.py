"""Working on many files at once in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import TypeVar

Task = TypeVar("Task")
Value = TypeVar("Value")

# About 1 GB while the images are being decoded. A larger image is worked on alone.
PIXELS_AT_ONCE = 100_000_000
# A pool takes longer to import than an icon does to compress. But on this thread a signal waits for
# Pillow, whose WebP encoder takes about 0.4 seconds for so many pixels.
_PIXELS_WITHOUT_POOL = 1_000_000


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_batch(
    tasks: Sequence[Task],
    work: Callable[[Task, int], Value],
    pixels: Callable[[Task], int],
    threads: int,
) -> Generator[tuple[Task, Callable[[], Value]], None, None]:
    """Call `work(task, its_threads)`, and yield each task with what gives or raises its outcome."""
    if len(tasks) == 1 and pixels(tasks[0]) <= _PIXELS_WITHOUT_POOL:
        yield tasks[0], partial(work, tasks[0], threads)
        return
    from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

    waiting = deque(tasks)
    running: dict[Future[Value], Task] = {}
    finished: list[tuple[Task, Callable[[], Value]]] = []
    pool = ThreadPoolExecutor(threads)
    try:
        while waiting or running or finished:
            while waiting and len(running) < threads:
                needed = pixels(waiting[0])
                if running and needed + sum(map(pixels, running.values())) > PIXELS_AT_ONCE:
                    break
                task = waiting.popleft()
                # Cores that few or large files would leave idle go to the work inside each.
                at_once = max(1, min(threads, len(tasks), PIXELS_AT_ONCE // max(needed, 1)))
                running[pool.submit(work, task, threads // at_once)] = task
            yield from finished  # only now, so that the workers are busy meanwhile
            # The timeout lets Ctrl-C through on Windows.
            done, _ = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
            finished = [(running.pop(future), future.result) for future in done]
    finally:
        pool.shutdown(wait=not running)
