"""From a decoded video frame to the upright sRGB picture that a player shows."""

import struct
from typing import Any

from PIL import Image

from ..base.source import check_size
from ..color.metadata import Metadata
from ..color.srgb import to_srgb
from ..image.read import Picture

# SWS_BICUBIC, FULL_CHR_H_INT, ACCURATE_RND and BITEXACT, as PyAV 17 has names for only the first.
# That alone is up to 1.5 levels too dark and varies with the processor.
_SCALING = 0x4 | 0x2000 | 0x40000 | 0x80000
# Colour tags, as ITU-T H.273 numbers them.
_UNTAGGED, _SRGB_CURVE, _HDR_CURVES = 2, 13, (16, 18)
_BT2020, _WIDE_PRIMARIES = 9, (9, 11, 12)
_NEARLY_SQUARE = 0.01  # Pixels this close to square are not worth the blur of resampling.


class Converter:
    """Gives every frame the size and the turn of the first."""

    def __init__(self, av: Any, first: Any, aspect: Any, width: int | None, limit: int) -> None:
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        turned, way = abs(b) > abs(a), Image.Transpose
        self._turns = [way.TRANSPOSE] * turned + [way.FLIP_LEFT_RIGHT] * ((c if turned else a) < 0)
        self._turns += [way.FLIP_TOP_BOTTOM] * ((b if turned else d) < 0)
        aspect = aspect if aspect and abs(aspect - 1) > _NEARLY_SQUARE else 1
        natural = (float(first.width * aspect), first.height)
        across, down = (side * (width / natural[turned] if width else 1) for side in natural)
        self.size = max(int(across + 0.5), 1), max(int(down + 0.5), 1)
        check_size(self.size, limit)
        self._scaler = av.video.reformatter.VideoReformatter()

    def __call__(self, frame: Any) -> Picture:
        # swscale would mix in the colours of clear pixels, so Pillow scales what has alpha.
        has_alpha = frame.format.has_palette or any(c.is_alpha for c in frame.format.components)
        size = (frame.width, frame.height) if has_alpha else self.size
        is_hd = frame.width >= 1280 or frame.height > 576
        matrix = "ITU709" if is_hd and frame.colorspace == _UNTAGGED else None
        # Only planar output has vector code with these flags, and it takes under half the time.
        planes = self._scaler.reformat(
            frame, *size, "gbrap" if has_alpha else "gbrp", matrix, None, _SCALING, threads=1
        ).planes
        g, b, r, *a = (Image.frombuffer("L", size, p, "raw", "L", p.line_size, 1) for p in planes)
        image = Image.merge("RGBA" if a else "RGB", (r, g, b, *a))
        image = image if size == self.size else image.resize(self.size)
        for turn in self._turns:
            image = image.transpose(turn)
        is_hdr = frame.color_trc in _HDR_CURVES
        if is_hdr or frame.color_primaries in _WIDE_PRIMARIES:
            tags = (_BT2020, frame.color_trc) if is_hdr else (frame.color_primaries, _SRGB_CURVE)
            image = to_srgb(image, Metadata(cicp=bytes([*tags, 0, 1])), tone_map=True)
        return Picture(image)
