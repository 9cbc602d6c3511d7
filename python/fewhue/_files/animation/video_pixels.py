"""From a decoded video frame to the upright sRGB picture that a player shows."""

import struct
from collections import defaultdict
from typing import Any

from PIL import Image

from ... import _core
from ..base.source import DecodeError, check_size
from ..color.metadata import Metadata
from ..color.srgb import to_srgb
from ..image.read import Picture
from .framing import Framing, is_multiple, whole
from .video_track import Track

# SWS_BICUBIC, FULL_CHR_H_INT, ACCURATE_RND and BITEXACT, as PyAV 17 has names for only the first.
# That alone is up to 1.5 levels too dark and varies with the processor.
_SCALING = 0x4 | 0x2000 | 0x40000 | 0x80000
# Colour tags, as ITU-T H.273 numbers them.
_BT709, _UNTAGGED, _BT2020, _HDR_CURVES = 1, 2, 9, (16, 18)
_MEANINGLESS = (0, 2, 3)  # as primaries or a curve: unspecified or reserved
_MATRICES_LACKING = {8: "YCgCo", 10: "BT.2020 with constant luminance", 14: "ICtCp", 15: "IPT"}
_LAST_MATRIX, _FULL_RANGE = 9, 2  # that swscale has; FFmpeg's number for the range
_NEARLY_SQUARE = 0.01  # Pixels this close to square are not worth the blur of resampling.


class Converter:
    """Gives every frame the size and the turn of the first. What swscale can scale, it does."""

    def __init__(self, av: Any, track: Track, first: Any, framing: Framing) -> None:
        matrix, aspect = track.display_matrix, track.stream.sample_aspect_ratio
        a, b, _, c, d = struct.unpack_from("5i", matrix) if matrix else (1, 0, 0, 0, 1)
        turned, way = abs(b) > abs(a), Image.Transpose
        self._turns = [way.TRANSPOSE] * turned + [way.FLIP_LEFT_RIGHT] * ((c if turned else a) < 0)
        self._turns += [way.FLIP_TOP_BOTTOM] * ((b if turned else d) < 0)
        aspect = aspect if aspect and abs(aspect - 1) > _NEARLY_SQUARE else 1
        natural = float(first.width * aspect), first.height
        self.size = framing.size_for(*natural[::-1])[::-1] if turned else framing.size_for(*natural)
        if framing.crop or is_multiple(self.size, natural):  # It may be pixel art.
            self.size = whole(natural[0]), natural[1]
        check_size(self.size, framing.max_pixels)
        self._scalers: dict[str, Any] = defaultdict(av.video.reformatter.VideoReformatter)

    def __call__(self, frame: Any) -> Picture:
        tags, space = _color_space(frame)
        # swscale gets only the matrix. It refuses some of the other tags, though it obeys none.
        frame.colorspace, frame.color_primaries, frame.color_trc = _matrix(frame), *[_UNTAGGED] * 2
        # swscale would mix in the colours of clear pixels, so Pillow scales what has alpha.
        has_alpha = frame.format.has_palette or any(c.is_alpha for c in frame.format.components)
        size = (frame.width, frame.height) if has_alpha else self.size
        if space.is_srgb() or frame.format.components[0].bits <= 8:
            image = to_srgb(self._in_8_bits(frame, size, has_alpha), tags, tone_map=True)
        else:
            image = Image.frombytes("RGB", size, space.deep_to_srgb(self._in_16_bits(frame, size)))
            if has_alpha:
                image.putalpha(self._in_8_bits(frame, size, has_alpha).getchannel("A"))
        image = image if size == self.size else image.resize(self.size)
        for turn in self._turns:
            image = image.transpose(turn)
        return Picture(image)

    def _in_8_bits(self, frame: Any, size: tuple[int, int], has_alpha: bool) -> Image.Image:
        # Only planar output has vector code with our flags, and it takes under half the time.
        planes = self._scaled(frame, size, "gbrap" if has_alpha else "gbrp").planes
        g, b, r, *a = (_bytes_of(plane, size) for plane in planes)
        return Image.merge("RGBA" if a else "RGB", (r, g, b, *a))

    def _in_16_bits(self, frame: Any, size: tuple[int, int]) -> memoryview:
        if not frame.format.is_rgb:  # Straight from narrow range, white would be 65283.
            frame = self._scaled(frame, size, "yuv444p16le", dst_color_range=_FULL_RANGE)
        (plane,) = self._scaled(self._scaled(frame, size, "gbrp16le"), size, "rgb48le").planes
        packed = _bytes_of(plane, (6 * size[0], size[1])).tobytes()
        return memoryview(packed).cast("H", (size[1], 3 * size[0]))

    def _scaled(self, frame: Any, size: tuple[int, int], format: str, **more: int) -> Any:
        scaler = self._scalers[format]
        return scaler.reformat(frame, *size, format, interpolation=_SCALING, threads=1, **more)


def _bytes_of(plane: Any, size: tuple[int, int]) -> Image.Image:
    return Image.frombuffer("L", size, plane, "raw", "L", plane.line_size, 1)


def _matrix(frame: Any) -> int:
    matrix: int = frame.colorspace
    if matrix in _MATRICES_LACKING or matrix > _LAST_MATRIX:
        name = _MATRICES_LACKING.get(matrix, f"number {matrix}")
        raise DecodeError(f"unsupported kind of video (its colour matrix is {name})")
    is_hd = frame.width >= 1280 or frame.height > 576
    return (_BT709 if is_hd else _UNTAGGED) if matrix in _MEANINGLESS[1:] else matrix


def _color_space(frame: Any) -> tuple[Metadata, _core.RgbSpace]:
    primaries, curve = frame.color_primaries, frame.color_trc
    if primaries in _MEANINGLESS:
        primaries = _BT2020 if curve in _HDR_CURVES else _BT709
    tags = Metadata(cicp=bytes([primaries, _BT709 if curve in _MEANINGLESS else curve, 0, 1]))
    if not (space := _core.rgb_space(tags, True)):
        raise DecodeError(
            f"unsupported kind of video (colour primaries {primaries} with curve {curve})"
        )
    return tags, space
