"""What Pillow misses when it reads a PNG: checksums, cICP, and some transparent colours."""

from typing import IO

import numpy as np
from PIL import Image

from .png import read_chunks
from .source import load

_GREY, _RGB = 0, 2


def load_png(image: Image.Image, file: IO[bytes], max_pixels: int) -> None:
    """Decode a PNG that Pillow has just opened from `file`, and put its mistakes right."""
    tags = {kind: data for kind, data in read_chunks(file) if kind in (b"IHDR", b"cICP", b"tRNS")}
    if b"cICP" in tags:
        image.info["cicp"] = tags[b"cICP"]
    load(image, max_pixels)
    if b"tRNS" not in tags:
        return
    depth, color_type, _, _, interlaced = tags[b"IHDR"][8:13]
    if color_type == _GREY and depth < 8:
        # Pillow scales the pixels to 8 bits, but not the key.
        largest = (1 << depth) - 1
        image.info["transparency"] = (tags[b"tRNS"][1] & largest) * (255 // largest)
    elif color_type == _RGB and depth == 16:
        # Pillow keeps only each sample's high byte. Read as little-endian, the data gives the low.
        data = b"".join(data for kind, data in read_chunks(file) if kind == b"IDAT")
        low = Image.frombytes("RGB", image.size, data, "zip", "RGB;16L", interlaced)
        key = np.frombuffer(tags[b"tRNS"], np.uint8, 6)
        differs = (np.asarray(image) != key[0::2]) | (np.asarray(low) != key[1::2])
        image.info.pop("transparency", None)
        image.putalpha(Image.fromarray(differs.any(axis=2)))
