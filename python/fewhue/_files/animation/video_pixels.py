"""From a decoded video frame to the upright sRGB picture that a player shows."""

import math
import struct
from functools import cache
from typing import Any

from PIL import Image, ImageFilter

from ..base.source import check_size
from ..color.metadata import Metadata
from ..image.read import Picture

# SWS_BICUBIC, FULL_CHR_H_INT, ACCURATE_RND and BITEXACT, as PyAV 17 has names for only the first.
# That alone is up to 1.5 levels too dark and varies with the processor.
_SCALING = 0x4 | 0x2000 | 0x40000 | 0x80000
# Colour tags, as ITU-T H.273 numbers them.
_UNTAGGED, _SRGB_CURVE, _PQ, _HLG = 2, 13, 16, 18
_WIDE_PRIMARIES = (9, 11, 12)
_FROM_BT2020 = ((1.6605, -0.5876, -0.0729), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1188))
_WHITE_NITS = 203  # Of paper in HDR, by ITU-R BT.2408.
_KNEE = 0.5  # Light up to this share of white is kept. Higher leaves less room for highlights.
_TABLE_SIDE = 33  # The time to make the table grows with its cube.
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
        if frame.color_trc in (_PQ, _HLG):
            return Picture(image.filter(_tone_map(frame.color_trc)))
        if frame.color_primaries in _WIDE_PRIMARIES:
            cicp = bytes([frame.color_primaries, _SRGB_CURVE, 0, 1])
            return Picture(image, Metadata(cicp=cicp)).in_srgb()
        return Picture(image)


@cache
def _tone_map(curve: int) -> ImageFilter.Color3DLUT:
    """Return the table from BT.2100's signals to sRGB. Highlights roll off towards white."""

    def to_srgb(*signal: float) -> tuple[float, ...]:
        r, g, b = (_light(curve, value) for value in signal)
        nits = 10000 if curve == _PQ else 1000 * (0.2627 * r + 0.678 * g + 0.0593 * b) ** 0.2
        rgb = [max(x * r + y * g + z * b, 0) * nits / _WHITE_NITS for x, y, z in _FROM_BT2020]
        rgb = [v if v < _KNEE else 1 - (1 - _KNEE) ** 2 / (v + 1 - 2 * _KNEE) for v in rgb]
        return tuple(12.92 * v if v < 0.0031308 else 1.055 * v ** (1 / 2.4) - 0.055 for v in rgb)

    return ImageFilter.Color3DLUT.generate(_TABLE_SIDE, to_srgb)


@cache
def _light(curve: int, signal: float) -> float:
    """Undo a curve of ITU-R BT.2100, giving 0 to 1."""
    if curve == _PQ:
        root = signal ** (1 / 78.84375)
        return math.pow(max(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 16384 / 2610)
    if signal <= 0.5:
        return signal**2 / 3
    return (math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
