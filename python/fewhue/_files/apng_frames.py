"""Splitting an APNG file into its stored frames, each decoded as a PNG of its own."""

import io
import struct
from collections.abc import Iterator
from typing import IO

import numpy as np

from .canvas import Disposal, Patch
from .png import SIGNATURE, chunk, read_chunks
from .read import decode
from .source import identify

_DISPOSALS: dict[int, Disposal] = {1: "clear", 2: "restore"}
_SHARED_CHUNKS = (b"PLTE", b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP")
_SEQUENCE_NUMBER = 4


def apng_patches(file: IO[bytes], max_pixels: int) -> Iterator[Patch]:
    """Yield each frame in sRGB. A default image that is outside the animation is left out."""
    header = shared = control = b""
    data: list[bytes] = []
    promised = found = 0
    for kind, content in read_chunks(file):
        if kind == b"IHDR":
            header = content
        elif kind == b"acTL":
            promised = int.from_bytes(content[:4], "big")
        elif kind in _SHARED_CHUNKS:
            shared += chunk(kind, content)
        elif kind == b"fcTL":
            if control:
                yield _decode_frame(header, shared, control, data, max_pixels)
            control, data = content, []
            found += 1
        elif kind in (b"IDAT", b"fdAT"):
            data.append(content[_SEQUENCE_NUMBER:] if kind == b"fdAT" else content)
    if found < promised:
        raise EOFError(f"{found} of {promised} frames are there")
    yield _decode_frame(header, shared, control, data, max_pixels)


def _decode_frame(
    header: bytes, shared: bytes, control: bytes, data: list[bytes], max_pixels: int
) -> Patch:
    size, left, top, delay, ticks_per_second, disposal, blend = struct.unpack(
        ">4x8sIIHHBB", control
    )
    still = io.BytesIO(
        SIGNATURE
        + chunk(b"IHDR", size + header[len(size) :])
        + shared
        + chunk(b"IDAT", b"".join(data))
        + chunk(b"IEND", b"")
    )
    pixels = np.atleast_3d(decode(identify(still), still, srgb=True, max_pixels=max_pixels).pixels)
    channels = pixels.shape[2]
    rgba = np.empty((*pixels.shape[:2], 4), np.uint8)
    rgba[..., :3] = pixels[..., :3] if channels >= 3 else pixels[..., :1]
    rgba[..., 3] = pixels[..., -1] if channels in (2, 4) else 255
    duration = 1000 * delay / (ticks_per_second or 100)
    return Patch(rgba, left, top, bool(blend), _DISPOSALS.get(disposal, "keep"), duration)
