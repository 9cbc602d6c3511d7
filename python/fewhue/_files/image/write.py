"""Encoding an image file from RGBA entries and (H, W) indices."""

import io
from typing import Any, cast

from PIL import ExifTags, Image

from ... import _core
from ..color.metadata import Metadata
from ..color.primaries import understands_cicp
from ..color.srgb import palette_to_srgb
from .png import HEADER_END, metadata_chunks
from .text import gif_extensions, text_tags

_LONGEST_WEBP_SIDE = 16383
_HOLDS_PROFILE = ("tiff", "webp")
_USUAL_DPI = (96, 96)
_GREYS = bytes(value for level in range(256) for value in (level, level, level, 255))


def encode_image(
    format: str,
    rgba: bytes | None,
    indices: memoryview,
    metadata: Metadata,
    threads: int = 0,
    *,
    bits: int = 0,
    name: str = "image",
) -> bytes:
    """Return the bytes of an image file. The palette keeps its order and its unused entries.

    Without a palette, the indices are grey levels, and are stored as they are.
    """
    grey = rgba is None and not metadata.icc_profile  # The profile is for RGB.
    rgba = rgba or _GREYS
    if format == "png" and grey:
        return with_metadata(_saved(_image("L", indices), format, optimize=True), metadata)
    if format == "png":
        return with_metadata(
            _core.encode_png(rgba, indices, _core.Effort.normal, threads), metadata
        )

    options: dict[str, Any] = {"dpi": metadata.dpi} if metadata.dpi else {}
    if format in _HOLDS_PROFILE and metadata.icc_profile and not understands_cicp(metadata.cicp):
        options["icc_profile"] = metadata.icc_profile
    else:
        rgba = palette_to_srgb(rgba, metadata)
    if format == "gif":
        return with_metadata(_core.encode_gif(rgba, indices), metadata)

    if format == "bmp":
        return _core.encode_bmp(rgba, indices, bits, metadata.dpi or _USUAL_DPI)
    if format == "pbm":
        return _core.encode_pbm(rgba, indices)
    if format == "bin":
        return _core.pack_indices(rgba, indices, bits)
    if format == "h":
        return _core.encode_c_header(rgba, indices, name.encode(errors="replace"), bits)

    image = _image("L", indices) if grey and rgba == _GREYS else indexed_image(rgba, indices, False)
    if any(used and a < 255 for used, a in zip(image.histogram(), rgba[3::4], strict=False)):
        image = indexed_image(rgba, indices, True).convert("RGBA")
    tags = text_tags(metadata.text)
    if format == "tiff":
        options.update(compression="tiff_lzw", tiffinfo=tags)
    elif format == "webp":
        if max(image.size) > _LONGEST_WEBP_SIDE:
            raise ValueError(
                f"WEBP holds at most {_LONGEST_WEBP_SIDE} pixels a side, not {max(image.size)}; "
                "write a PNG"
            )
        options.update(lossless=True, exact=True, xmp=tags.pop(ExifTags.Base.XMLPacket, b""))
        if tags:
            options["exif"] = Image.Exif()
            options["exif"].update(tags)
    return _saved(image, format, **options)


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


def metadata_size(format: str, metadata: Metadata) -> int:
    """Return how many bytes `with_metadata` adds."""
    return len(gif_extensions(metadata.text) if format == "gif" else metadata_chunks(metadata))


def indexed_image(rgba: bytes, indices: memoryview, alpha: bool) -> Image.Image:
    """Return a mode P image that owns its pixels."""
    image, size = _image("P", indices), len(rgba) // 4
    if (largest := cast(int, image.getextrema()[1])) >= size:
        raise ValueError(f"index {largest} is outside the palette of {size} colours")
    image.putpalette(rgba, "RGBA" if alpha else "RGBX")
    return image


def _image(mode: str, samples: Any) -> Image.Image:
    return Image.frombytes(mode, samples.shape[::-1], samples)


def _saved(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
