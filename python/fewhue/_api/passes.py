"""Giving an encoder an animation's frames as often as it needs them."""

from collections.abc import Callable, Iterable
from typing import IO

from .. import _core
from .images import Input


def run_passes(
    encoder: _core.AnimationEncoder,
    frames: Callable[[], Iterable[tuple[Input, float]]],
    file: IO[bytes],
) -> None:
    """Write the whole file. Each call of `frames` starts them again, with their milliseconds."""
    while not encoder.is_done():
        for frame, milliseconds in frames():
            file.write(encoder.add(frame.pixels, milliseconds))
            if not encoder.wants_frames():
                break
        file.write(encoder.finish_pass())
