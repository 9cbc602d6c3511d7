"""Decoding the files that Pillow would misread without a word."""

import io
import re
import struct
from collections.abc import Callable
from typing import IO, Any, cast

from PIL import ExifTags, Image, ImagePalette

from ... import _core
from ..base.pillow_internals import decode_as
from ..base.source import DecodeError, WouldLoseError
from ..color.metadata import Metadata
from .depth import FEWEST_COLOR_LEVELS, is_deep, is_planar, is_readable_in_depth, raw_mode
from .gif import stored_frames

ROUNDED = "fewhue: rounded"
"""A key of `info` that marks an image whose file has more bits than Pillow gave."""

_AVIF_HEADER_BYTES = 1 << 20
_AVIF_HIGH_DEPTH = rb"av1C\x81.[\x40-\x7f\xc0-\xff]"
_SYCC_TAG = b"colr\1\0\0\0\0\0\x12"


def _load_png(image: Any, file: IO[bytes]) -> Any:
    """Scale the key of grey with few bits, as Pillow does the pixels."""
    bands, _, depth = raw_mode(image).partition(";")
    if bands == "L" and depth and "transparency" in image.info:
        largest = (1 << int(depth)) - 1
        image.info["transparency"] = (image.info["transparency"] & largest) * (255 // largest)
    return image


def _load_high_bytes(image: Any, file: IO[bytes]) -> Any:
    is_cut = is_deep(image) and not is_readable_in_depth(image, has_file=True)
    return _rounded(image) if is_cut else image


def check_loaded(image: Any) -> None:
    """Refuse a caller's image that Pillow is known to have misread, its file being gone."""
    raw_planes = is_planar(image) and not image.use_load_libtiff
    if raw_planes and max(image.tag_v2.get(ExifTags.Base.BitsPerSample, (1,))) > 8:
        raise DecodeError("Pillow misreads a deep TIFF with separate planes; pass its path")


def _rounded(image: Image.Image) -> Image.Image:
    """Pass deep samples whose low bytes are out of reach, unless those must hold the picture."""
    lightest = max(cast(int, band.getextrema()[1]) for band in image.split())
    if "A" not in image.mode and lightest < FEWEST_COLOR_LEVELS:
        raise WouldLoseError("it has more than 8 bits a sample, and rounding leaves it black")
    image.info[ROUNDED] = True
    return image


def _load_sgi(image: Any, file: IO[bytes]) -> Any:
    file.seek(3)  # the bytes of a sample
    return _rounded(image) if file.read(1) == b"\2" else image


def _load_sun(image: Any, file: IO[bytes]) -> Any:
    """Take the spare byte of 32 from the front, where Pillow looks for it at the end."""
    codec, _, _, arguments = tile = image.tile[0]
    layout = arguments[0] if codec == "raw" else arguments
    if layout.endswith("X"):
        decode_as(image, "RGBA")
        image.tile = [tile._replace(args="A" + layout[:3])]
    return _without_empty_alpha(image)


def _without_empty_alpha(image: Any) -> Any:
    """Programs that mean no alpha leave the spare byte at zero."""
    return image.convert("RGB") if image.mode == "RGBA" and not image.getbbox() else image


def _load_gif(image: Any, file: IO[bytes]) -> Any:
    """Leave clear the part of the screen that the picture does not cover."""
    first, *_ = stored_frames(file)
    if first.size == image.size:
        return image
    screen = Image.new("RGBA", image.size)
    screen.paste(first.decoded(), first.corner)
    return screen


def _load_bmp(image: Any, file: IO[bytes]) -> Any:
    """Keep the alpha, the profile and the depth that Pillow passes over."""
    file.seek(0)
    header = file.read(138).ljust(138, b"\0")
    version, bits, compression, alpha_mask = struct.unpack_from("<14xI10xHI32xI", header)
    tile, fourth_byte = image.tile[0], version >= 40 and (bits, compression) == (32, 0)
    layout = tile.args[0]
    if image.mode in ("1", "L"):  # Pillow drops a palette of greys, and with it the depth.
        bits = bits if version > 12 else header[24]  # The oldest header has another layout.
        greys = bytes([0, 255] if image.mode == "1" else range(256))
        if bits != (1 if image.mode == "1" else 8):
            decode_as(image, "P")
            layout = "P" if bits == 8 else f"P;{bits}"
            image.palette = ImagePalette.raw("RGB", bytes(v for v in greys for _ in "RGB"))
    elif fourth_byte or (version >= 56 and layout == "BGR;15" and compression and alpha_mask):
        decode_as(image, "RGBA")
        layout = "BGRA" if fourth_byte else "BGRA;15"
    image.tile = [tile._replace(args=(layout, *tile.args[1:]))]
    if version >= 124 and header[70:74] == b"DEBM":  # an embedded profile
        offset, length = struct.unpack_from("<2I", header, 126)
        file.seek(14 + offset)
        image.info["icc_profile"] = file.read(length)
    return _without_empty_alpha(image) if fourth_byte else image


def _load_jpeg_2000(image: Any, file: IO[bytes]) -> Any:
    """Keep white white at every depth, and take the profile."""
    file.seek(0)
    data = bytearray(file.read())
    start = data.index(b"\xff\x4f\xff\x51\0")
    boxes = bytes(data[:start])
    if tag := re.search(rb"(....)colr\x02..", boxes, re.DOTALL):
        image.info["icc_profile"] = boxes[tag.end() : tag.start() + int.from_bytes(tag[1], "big")]
    # Each band has three bytes: its depth less one, and its two steps of subsampling.
    depths = slice(start + 42, start + 42 + 3 * data[start + 41], 3)
    bits = [(depth & 0x7F) + 1 for depth in data[depths]]
    ycc = _SYCC_TAG in boxes or max(data[depths.start + 1 : depths.stop : 3]) > 1
    if max(bits) > 16 or (ycc and set(bits) != {8}):
        raise DecodeError(f"unsupported kind of JPEG 2000 file ({max(bits)}-bit{' YCC' * ycc})")
    if image.mode in ("I;16", "P", "PA") or set(bits) == {8}:
        return image
    import numpy as np

    if max(bits) > 8 and not (pixels := np.array(image)).all():
        # Pillow rounds the lightest values up to 256, which is 0. Declared as 8-bit, the data is
        # scaled or clipped instead, and that tells them from black.
        data[depths] = bytes(min(depth, depth & 0x80 | 7) for depth in data[depths])
        pixels[(pixels == 0) & (np.asarray(type(image)(io.BytesIO(data))) > 127)] = 255
        image.frombytes(pixels.data)
    if max(bits) > 8:
        _rounded(image)
    whites = [256 - (256 >> min(depth, 8)) for depth in bits]  # Pillow pads few bits with zeros.
    return image.point([min(255, round(v * 255 / white)) for white in whites for v in range(256)])


def _load_avif(image: Any, file: IO[bytes]) -> Any:
    """Take the nclx colour tag as cICP. The decoder has dealt with its matrix and range."""
    file.seek(0)
    header = file.read(_AVIF_HEADER_BYTES)
    image.info[ROUNDED] = bool(re.search(_AVIF_HIGH_DEPTH, header, re.DOTALL))
    tag = re.search(rb"\0\0\0\x13colrnclx\0(.)\0(.)", header, re.DOTALL)
    if tag and "icc_profile" not in image.info:
        # What is unspecified (2) is taken for sRGB's primaries (1) and curve (13).
        cicp = tag[1].replace(b"\2", b"\1") + tag[2].replace(b"\2", b"\x0d") + b"\0\1"
        if not (space := _core.rgb_space(Metadata(cicp=cicp))) or not space.is_srgb():
            image.info["cicp"] = cicp
    return image


LOADERS: dict[str | None, Callable[[Any, IO[bytes]], Image.Image]] = {
    "PNG": _load_png,
    "TIFF": _load_high_bytes,
    "ICO": _load_high_bytes,
    "SGI": _load_sgi,
    "SUN": _load_sun,
    "GIF": _load_gif,
    "BMP": _load_bmp,
    "JPEG2000": _load_jpeg_2000,
    "AVIF": _load_avif,
}
"""For each format, what decodes an image that we have opened from a file."""
