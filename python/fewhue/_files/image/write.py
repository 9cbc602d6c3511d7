"""Writing a palette and its indices as an image file."""

import io
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image

from ..base.aliases import StrPath, Uint8Array
from ..base.atomic import atomic_output
from ..base.names import checked_extension
from ..color.metadata import Metadata
from ..color.primaries import understands_cicp
from ..color.srgb import palette_to_srgb
from .png import HEADER_END, encode_png, metadata_chunks
from .text import gif_extensions, text_tags

FORMATS = {f".{name}": name for name in ("png", "gif", "bmp", "tiff", "webp")} | {".tif": "tiff"}
_LONGEST_SIDE = {"gif": 65535, "webp": 16383}
_HOLDS_PROFILE = ("tiff", "webp")
_GREYS = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 3)


def format_for(path: StrPath) -> str:
    """Return the format that a file name asks for: "png", "gif", "bmp", "tiff" or "webp"."""
    return FORMATS[checked_extension(path, FORMATS, "the image")]


def write_image(
    path: StrPath, palette: Uint8Array, indices: Uint8Array, metadata: Metadata | None = None
) -> None:
    """Write an image, completely or not at all, in the format that its name asks for."""
    data = encode_image(format_for(path), palette, indices, metadata)
    with atomic_output(path) as file:
        file.write(data)


def encode_image(
    format: str, palette: Uint8Array | None, indices: Uint8Array, metadata: Metadata | None = None
) -> bytes:
    """Return the bytes of an image file. The palette keeps its order and its unused entries.

    Without a palette, the indices are grey levels, and are stored as they are.
    """
    if format not in FORMATS.values():
        raise ValueError(f"format must be one of {sorted(set(FORMATS.values()))}, not {format!r}")
    metadata = metadata or Metadata()
    grey = palette is None and not metadata.icc_profile  # The profile is for RGB.
    palette = _GREYS if palette is None else palette
    _check(palette, indices)
    if format == "png" and grey:
        return with_metadata(_saved(Image.fromarray(indices), format, optimize=True), metadata)
    if format == "png":
        return encode_png(palette, indices, metadata)

    if format in _LONGEST_SIDE and max(indices.shape) > _LONGEST_SIDE[format]:
        raise ValueError(
            f"{format.upper()} holds at most {_LONGEST_SIDE[format]} pixels a side, "
            f"not {max(indices.shape)}; write a PNG"
        )
    options: dict[str, Any] = {"dpi": metadata.dpi} if metadata.dpi else {}
    cicp_rules = metadata.cicp and understands_cicp(metadata.cicp)
    if format in _HOLDS_PROFILE and metadata.icc_profile and not cicp_rules:
        options["icc_profile"] = metadata.icc_profile
    else:
        palette = palette_to_srgb(palette, metadata)

    if format == "gif":
        clear = np.flatnonzero(palette[:, 3:] < 128)
        if len(clear):
            options["transparency"] = int(clear[0])
        if len(clear) > 1:  # GIF has only one clear entry.
            indices = np.where(np.isin(indices, clear), np.uint8(clear[0]), indices)
        image = _indexed(palette[:, :3], indices)
        options.update(optimize=False, interlace=False)
    elif grey and np.array_equal(palette, _GREYS):
        image = Image.fromarray(indices)
    elif (palette[np.flatnonzero(Image.fromarray(indices).histogram()), 3:] == 255).all():
        image = _indexed(palette[:, :3], indices)
    elif format == "bmp":
        raise ValueError("BMP cannot hold transparent pixels; write a PNG or WebP")
    else:
        image = _indexed(palette, indices).convert("RGBA")
    tags = text_tags(metadata.text)
    if format == "tiff":
        options.update(compression="tiff_lzw", tiffinfo=tags)
    elif format == "webp":
        options.update(lossless=True, exact=True, xmp=tags.pop(ExifTags.Base.XMLPacket, b""))
        if tags:
            options["exif"] = Image.Exif()
            options["exif"].update(tags)
    data = _saved(image, format, **options)
    return with_metadata(data, metadata) if format == "gif" else data


def with_metadata(data: bytes, metadata: Metadata) -> bytes:
    """Add tags that it lacks to an encoded PNG, or text to an encoded GIF."""
    if not data.startswith(b"GIF"):
        return b"".join([data[:HEADER_END], metadata_chunks(metadata), data[HEADER_END:]])
    if not metadata.text:
        return data
    # The text follows the global colour table, and the loop count, which must come first.
    start = 13 + (6 << (data[10] & 7) if data[10] & 0x80 else 0)
    start += 19 if data.startswith(b"!\xff\x0bNETSCAPE2.0", start) else 0
    return b"".join([b"GIF89a", data[6:start], gif_extensions(metadata.text), data[start:]])


class Tagging(io.BytesIO):
    """Passes a GIF or PNG on to `file` with tags added. Its header must come in one piece."""

    def __init__(self, file: IO[bytes], metadata: Metadata) -> None:
        self._file, self._pending = file, [metadata]

    def write(self, data: Any) -> int:
        first = data and self._pending
        return self._file.write(with_metadata(data, self._pending.pop()) if first else data)


def _saved(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def to_pil(
    palette: Uint8Array, indices: Uint8Array, metadata: Metadata | None = None
) -> Image.Image:
    """Return a mode P image that owns its pixels, with the tags in its `info`."""
    _check(palette, indices)
    metadata = metadata or Metadata()
    image = _indexed(palette, indices)
    tags = {
        "icc_profile": metadata.icc_profile,
        "gamma": metadata.gamma,
        "chromaticity": metadata.chromaticity,
        "srgb": metadata.srgb_intent,
        "cicp": metadata.cicp,
        "dpi": metadata.dpi,
    }
    image.info.update({key: value for key, value in tags.items() if value is not None})
    return image


def _indexed(palette: Uint8Array, indices: Uint8Array) -> Image.Image:
    image = Image.frombytes("P", indices.shape[::-1], indices.tobytes())
    image.putpalette(palette.tobytes(), "RGBA" if palette.shape[1] == 4 else "RGB")
    return image


def _check(palette: Uint8Array, indices: Uint8Array) -> None:
    if palette.dtype != np.uint8 or palette.shape[1:] not in ((3,), (4,)) or len(palette) > 256:
        raise ValueError(
            "palette must be uint8 of shape (K, 3) or (K, 4) with K at most 256, "
            f"not {palette.dtype} of shape {palette.shape}"
        )
    if indices.dtype != np.uint8 or indices.ndim != 2 or indices.size == 0:
        raise ValueError(
            f"indices must be uint8 of shape (H, W), not {indices.dtype} of shape {indices.shape}"
        )
    if int(indices.max()) >= len(palette):
        raise ValueError(f"index {indices.max()} is outside the palette of {len(palette)} colours")
