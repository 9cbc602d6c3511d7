"""Decoding the files that Pillow would misread without a word."""

import io
import re
import struct
import sys
from collections.abc import Callable
from typing import IO, Any, cast

from PIL import ExifTags, Image, ImagePalette

from ... import _core
from ..base.source import DecodeError
from ..color.metadata import Metadata
from .gif import stored_frames
from .modes import level_count

_SEPARATE_PLANES = 2
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
# Colour of 16 bits is nearly always a photo or a render, and a fade has very dark frames.
_FEWEST_COLOR_LEVELS = 5
_AVIF_HEADER_BYTES = 1 << 20
_SYCC_TAG = b"colr\1\0\0\0\0\0\x12"


def _load_deep_color(image: Any, file: IO[bytes]) -> Any:
    """Decode a PNG or TIFF. Of 16-bit colour Pillow keeps the high bytes, which may not do."""
    file, tiles, png = image.fp, image.tile, image.format == "PNG"
    image.load()
    bands, _, depth = (tiles[0].args if png else tiles[0].args[0]).partition(";")
    if png and bands == "L" and depth and "transparency" in image.info:
        largest = (1 << int(depth)) - 1  # Pillow scales the pixels to 8 bits, but not the key.
        image.info["transparency"] = (image.info["transparency"] & largest) * (255 // largest)
    if depth not in _OTHER_BYTE or bands == "I":
        return image
    key = image.info.pop("transparency", None)
    if key is None and level_count(image) >= _FEWEST_COLOR_LEVELS:
        return image
    if _is_planar(image):
        return _not_black(image)
    import numpy as np

    from .deep import check_survives_rounding

    file.seek(0)
    low = type(image)(file)
    low.seek(image.tell())
    # In the other byte order, the same data gives the low bytes. Grey has them second of four.
    layout = "RGBA" if bands == "LA" else f"{bands};{_OTHER_BYTE[depth]}"
    low.tile = [t._replace(args=layout if png else (layout, *t.args[1:])) for t in tiles]
    colors = slice(1, 2) if bands == "LA" else slice(3)
    values = (np.asarray(image).astype(np.uint16) << 8 | np.asarray(low))[..., colors]
    if key is not None:
        image.putalpha(Image.fromarray(shown := (values != key).any(axis=2)))
        values = values[shown]
    if (levels := level_count(image)) < _FEWEST_COLOR_LEVELS:
        check_survives_rounding(image, values.reshape(-1, values.shape[-1]).T, levels)
    return image


def check_loaded(image: Any) -> None:
    """Refuse a caller's image that Pillow is known to have misread, its file being gone."""
    raw_planes = _is_planar(image) and not image.use_load_libtiff
    if raw_planes and max(image.tag_v2.get(ExifTags.Base.BitsPerSample, (1,))) > 8:
        raise DecodeError("Pillow misreads a deep TIFF with separate planes; pass its path")


def _is_planar(image: Image.Image) -> bool:
    return getattr(image, "_planar_configuration", 1) == _SEPARATE_PLANES


def _not_black(image: Image.Image) -> Image.Image:
    """Pass deep samples whose low bytes are out of reach, unless those must hold the picture."""
    lightest = max(cast(int, band.getextrema()[1]) for band in image.split())
    if "A" not in image.mode and lightest < _FEWEST_COLOR_LEVELS:
        raise DecodeError("it has more than 8 bits a sample, and rounding leaves it black")
    return image


def _load_ppm(image: Any, file: IO[bytes]) -> Any:
    """Read deep colour as grey of three times the width, of which Pillow keeps every bit."""
    codec, _, offset, arguments = image.tile[0]
    if image.mode != "RGB" or codec == "raw" or arguments[1] < 256:
        return image
    import numpy as np

    from .deep import check_survives_rounding

    magic = 2 if codec == "ppm_plain" else 5
    header = f"P{magic} {3 * image.width} {image.height} {arguments[1]}\n".encode()
    file.seek(offset)
    values = np.asarray(type(image)(io.BytesIO(header + file.read()))).reshape(image.height, -1, 3)
    rounded = Image.fromarray(((values + 128) // 257).astype(np.uint8))
    if (levels := level_count(rounded)) < _FEWEST_COLOR_LEVELS:
        check_survives_rounding(image, values.T, levels)
    return rounded


def _load_sgi(image: Any, file: IO[bytes]) -> Any:
    file.seek(3)  # the bytes of a sample
    return _not_black(image) if file.read(1) == b"\2" else image


def _load_sun(image: Any, file: IO[bytes]) -> Any:
    """Take the spare byte of 32 from the front, where Pillow looks for it at the end."""
    codec, _, _, arguments = tile = image.tile[0]
    layout = arguments[0] if codec == "raw" else arguments
    if layout.endswith("X"):
        image._mode, layout = "RGBA", "A" + layout[:3]
        image.tile = [tile._replace(args=layout)]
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
            image._mode, layout = "P", "P" if bits == 8 else f"P;{bits}"
            image.palette = ImagePalette.raw("RGB", bytes(v for v in greys for _ in "RGB"))
    elif fourth_byte or (version >= 56 and layout == "BGR;15" and compression and alpha_mask):
        image._mode, layout = "RGBA", "BGRA" if fourth_byte else "BGRA;15"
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
        _not_black(image)
    whites = [256 - (256 >> min(depth, 8)) for depth in bits]  # Pillow pads few bits with zeros.
    return image.point([min(255, round(v * 255 / white)) for white in whites for v in range(256)])


def _load_avif(image: Any, file: IO[bytes]) -> Any:
    """Take the nclx colour tag as cICP. The decoder has dealt with its matrix and range."""
    file.seek(0)
    tag = re.search(rb"\0\0\0\x13colrnclx\0(.)\0(.)", file.read(_AVIF_HEADER_BYTES), re.DOTALL)
    if tag and "icc_profile" not in image.info:
        # What is unspecified (2) is taken for sRGB's primaries (1) and curve (13).
        cicp = tag[1].replace(b"\2", b"\1") + tag[2].replace(b"\2", b"\x0d") + b"\0\1"
        if not (space := _core.rgb_space(Metadata(cicp=cicp))) or not space.is_srgb():
            image.info["cicp"] = cicp
    return image


LOADERS: dict[str | None, Callable[[Any, IO[bytes]], Image.Image]] = {
    "PNG": _load_deep_color,
    "TIFF": _load_deep_color,
    "PPM": _load_ppm,
    "SGI": _load_sgi,
    "SUN": _load_sun,
    "GIF": _load_gif,
    "BMP": _load_bmp,
    "JPEG2000": _load_jpeg_2000,
    "AVIF": _load_avif,
}
"""For each format, what decodes an image that we have opened from a file."""
