"""The stored frames of a GIF or APNG, each decoded as an image of its own."""

import io
import itertools
import struct
from collections.abc import Iterator
from typing import IO

from ..image.gif_blocks import stored_frames
from ..image.modes import PART_OF_PICTURE
from ..image.png import SIGNATURE, chunk, read_chunks
from ..image.png_repairs import open_png
from ..image.read import decode
from .canvas import Disposal, Patch

# Some encoders write 4 for "restore", and browsers honour it.
_GIF_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}
_APNG_DISPOSALS: dict[int, Disposal] = {1: "clear", 2: "restore"}
_SHARED_CHUNKS = (b"PLTE", b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP")
_SEQUENCE_NUMBER = 4


def gif_patches(file: IO[bytes]) -> Iterator[Patch]:
    """Yield each frame."""
    for frame in stored_frames(file):
        flags, delay = struct.unpack_from("<BH", frame.control)
        disposal = _GIF_DISPOSALS.get(flags >> 2 & 7, "keep")
        yield Patch(frame.decoded(), frame.corner, bool(flags & 1), disposal, delay * 10)


def apng_sizes(file: IO[bytes]) -> list[tuple[int, int]]:
    """Return the size of each frame. A file with fewer than it promises is an error."""
    sizes, promised = [], 0
    for kind, content in read_chunks(file):
        if kind == b"acTL":
            promised = int.from_bytes(content[:4], "big")
        elif kind == b"fcTL":
            sizes.append(struct.unpack_from(">4xII", content))
    if len(sizes) < promised:
        raise EOFError(f"{len(sizes)} of {promised} frames are there")
    return sizes


def apng_patches(file: IO[bytes]) -> Iterator[Patch]:
    """Yield each frame in sRGB. A default image that is outside the animation is left out."""
    header = shared = control = b""
    data: list[bytes] = []
    for kind, content in itertools.chain(read_chunks(file), [(b"fcTL", b"")]):
        if kind == b"IHDR":
            header = content
        elif kind in _SHARED_CHUNKS:
            shared += chunk(kind, content)
        elif kind in (b"IDAT", b"fdAT"):
            data.append(chunk(b"IDAT", content[_SEQUENCE_NUMBER if kind == b"fdAT" else 0 :]))
        elif kind == b"fcTL":
            if control:
                yield _patch(header, shared + b"".join(data), control)
            control, data = content, []


def _patch(header: bytes, chunks: bytes, control: bytes) -> Patch:
    size, left, top, delay, ticks, disposal, blend = struct.unpack(">4x8sIIHHBB", control)
    still = io.BytesIO(SIGNATURE + chunk(b"IHDR", size + header[8:]) + chunks + chunk(b"IEND", b""))
    image = open_png(still)
    image.info[PART_OF_PICTURE] = size != header[:8]
    image = decode(image, still, srgb=True).image.convert("RGBA")
    duration = 1000 * delay / (ticks or 100)
    return Patch(image, (left, top), bool(blend), _APNG_DISPOSALS.get(disposal, "keep"), duration)
