"""Encoding an image file from RGBA entries and (H, W) indices."""

import io
from typing import Any, cast

from PIL import ExifTags, Image

from ... import _core
from ..color.metadata import Metadata
from ..color.srgb import palette_to_srgb
from .text import text_tags

_LONGEST_WEBP_SIDE = 16383
_USUAL_DPI = (96, 96)
_GREYS = bytes(value for level in range(256) for value in (level, level, level, 255))


def encode_image(
    format: str,
    rgba: bytes | None,
    indices: memoryview,
    metadata: Metadata,
    threads: int = 0,
    bits: int = 0,
    name: str = "image",
) -> bytes:
    """Return the bytes of an image file. The palette keeps its order and its unused entries.

    Without a palette, the indices are grey levels, and are stored as they are.
    """
    grey = rgba is None and not metadata.icc_profile  # The profile is for RGB.
    rgba = rgba or _GREYS
    if format == "png" and grey:
        return _core.encode_grey_png(indices, metadata, threads, bits or 8)
    if format == "png":
        return _core.encode_png(rgba, indices, metadata, threads, _core.Effort.normal)

    options: dict[str, Any] = {"dpi": metadata.dpi} if metadata.dpi else {}
    if format in ("tiff", "webp") and metadata.icc_profile and not _core.rgb_space(metadata):
        options["icc_profile"] = metadata.icc_profile
    else:
        rgba = palette_to_srgb(rgba, metadata)
    match format:
        case "gif":
            return _core.with_tags(_core.encode_gif(rgba, indices), metadata)
        case "bmp":
            return _core.encode_bmp(rgba, indices, bits, metadata.dpi or _USUAL_DPI)
        case "pbm":
            return _core.encode_pbm(rgba, indices)
        case "bin":
            return _core.pack_indices(rgba, indices, bits)
        case "h":
            return _core.encode_c_header(rgba, indices, name.encode(errors="replace"), bits)

    image = _image("L", indices) if grey and rgba == _GREYS else indexed_image(rgba, indices, False)
    if any(used and a < 255 for used, a in zip(image.histogram(), rgba[3::4], strict=False)):
        image = indexed_image(rgba, indices, True).convert("RGBA")
    tags = text_tags(metadata.text)
    if format == "tiff":
        options.update(compression="tiff_lzw", tiffinfo=tags)
    elif (side := max(image.size)) > _LONGEST_WEBP_SIDE:
        limit = f"WEBP holds at most {_LONGEST_WEBP_SIDE} pixels a side"
        raise ValueError(f"{limit}, not {side}; write a PNG")
    else:
        options.update(lossless=True, exact=True, xmp=tags.pop(ExifTags.Base.XMLPacket, b""))
        if tags:
            options.setdefault("exif", Image.Exif()).update(tags)
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def indexed_image(rgba: bytes, indices: memoryview, alpha: bool) -> Image.Image:
    """Return a mode P image that owns its pixels."""
    image, size = _image("P", indices), len(rgba) // 4
    if (largest := cast(int, image.getextrema()[1])) >= size:
        raise ValueError(f"index {largest} is outside the palette of {size} colours")
    image.putpalette(rgba, "RGBA" if alpha else "RGBX")
    return image


def _image(mode: str, samples: Any) -> Image.Image:
    return Image.frombytes(mode, samples.shape[::-1], samples)
