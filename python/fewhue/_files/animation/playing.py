"""Playing the partial frames of a GIF or APNG onto a canvas.

Pillow's own playback blends partial alpha wrongly, loses transparency that starts after the
first frame of a GIF, and carries a GIF frame's disposal over to the next.
"""

import io
import itertools
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image

from ..image import gif, png
from ..image.modes import PART_OF_PICTURE, Lendable
from ..image.read import Picture, decode

_KEEP, _CLEAR, _RESTORE = range(3)  # as APNG numbers them
_GIF_DISPOSALS = {2: _CLEAR, 3: _RESTORE, 4: _RESTORE}  # Browsers honour the 4 of some encoders.
_SEQUENCE_NUMBER = 4  # bytes


class _Patch(NamedTuple):
    image: Image.Image  # RGBA
    corner: tuple[int, int]
    blend: int
    disposal: int  # what becomes of its area afterwards
    milliseconds: float


def play(image: Image.Image, file: IO[bytes], srgb: bool) -> Iterator[tuple[Picture, float]]:
    """Yield the one canvas after each patch is drawn on it, and for how many milliseconds."""
    canvas = Lendable("RGBA", image.size)
    patches = _gif_patches(file) if image.format == "GIF" else _apng_patches(file, srgb)
    for patch, (left, top), blend, disposal, milliseconds in patches:
        box = (left, top, left + patch.width, top + patch.height)
        afterwards = canvas.crop(box) if disposal == _RESTORE else 0
        (canvas.alpha_composite if blend else canvas.paste)(patch, (left, top))
        yield Picture(canvas), milliseconds
        if disposal in (_CLEAR, _RESTORE):
            canvas.paste(afterwards, box)


def patch_sizes(image: Image.Image, file: IO[bytes]) -> list[tuple[int, int]]:
    """Return the size of each frame. A file with fewer than it promises is an error."""
    if image.format == "GIF":
        return [frame.size for frame in gif.stored_frames(file)]
    sizes, promised = [], 0
    for kind, content in png.read_chunks(file):
        if kind == b"acTL":
            promised = int.from_bytes(content[:4], "big")
        elif kind == b"fcTL":
            sizes.append(struct.unpack_from(">4xII", content))
    if len(sizes) < promised:
        raise EOFError(f"{len(sizes)} of {promised} frames are there")
    return sizes


def _gif_patches(file: IO[bytes]) -> Iterator[_Patch]:
    for frame in gif.stored_frames(file):
        flags, delay = struct.unpack_from("<BH", frame.control)
        disposal = _GIF_DISPOSALS.get(flags >> 2 & 7, _KEEP)
        yield _Patch(frame.decoded(), frame.corner, flags & 1, disposal, delay * 10)


def _apng_patches(file: IO[bytes], srgb: bool) -> Iterator[_Patch]:
    """Yield each frame. A default image that is outside the animation is left out."""
    header = shared = control = b""
    data: list[bytes] = []
    for kind, content in itertools.chain(png.read_chunks(file), [(b"fcTL", b"")]):
        if kind == b"IHDR":
            header = content
        elif kind in (b"PLTE", b"tRNS", *png.COLOR_CHUNKS):
            shared += png.chunk(kind, content)
        elif kind in (b"IDAT", b"fdAT"):
            data.append(png.chunk(b"IDAT", content[_SEQUENCE_NUMBER if kind == b"fdAT" else 0 :]))
        elif kind == b"fcTL":
            if control:
                yield _apng_patch(header, shared + b"".join(data), control, srgb)
            control, data = content, []


def _apng_patch(header: bytes, chunks: bytes, control: bytes, srgb: bool) -> _Patch:
    size, left, top, delay, ticks, disposal, blend = struct.unpack(">4x8sIIHHBB", control)
    start = png.SIGNATURE + png.chunk(b"IHDR", size + header[8:])
    image = png.open_png(still := io.BytesIO(start + chunks + png.chunk(b"IEND")))
    image.info[PART_OF_PICTURE] = size != header[:8]
    image = decode(image, still, srgb=srgb).image.convert("RGBA")
    return _Patch(image, (left, top), blend, disposal, 1000 * delay / (ticks or 100))
