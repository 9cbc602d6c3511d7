"""Conversion of tagged pixels to sRGB, by the tag that viewers give precedence."""

from PIL import Image

from . import primaries
from .metadata import Metadata


def profile_space(metadata: Metadata) -> bytes | None:
    """Return the colour space in the ICC profile's header, such as b"RGB " or b"GRAY"."""
    return metadata.icc_profile[16:20] if metadata.icc_profile else None


def to_srgb(image: Image.Image, metadata: Metadata) -> Image.Image:
    """Return an L, LA, RGB, RGBA or CMYK image in sRGB; the image itself if nothing changes."""
    if not any(metadata.color_tags):
        return image
    if image.mode in ("L", "LA"):
        ramp = Image.frombytes("L", (256, 1), bytes(range(256)))
        grey_profile = profile_space(metadata) == b"GRAY"
        converted = _convert(ramp if grey_profile else ramp.convert("RGB"), metadata)
        if converted is None:
            return image
        levels = list(converted.getchannel("G").tobytes())
        return image.point(levels + list(range(256)) if image.mode == "LA" else levels)
    converted = _convert(image.convert("RGB") if image.mode == "RGBA" else image, metadata)
    if converted is None:
        return image
    if image.mode == "RGBA":
        converted.putalpha(image.getchannel("A"))
    return converted


def palette_to_srgb(rgba: bytes, metadata: Metadata) -> bytes:
    """Return the entries of a tagged palette in sRGB."""
    return to_srgb(Image.frombytes("RGBA", (len(rgba) // 4, 1), rgba), metadata).tobytes()


def _convert(image: Image.Image, metadata: Metadata) -> Image.Image | None:
    cicp_rules = image.mode == "RGB" and primaries.understands_cicp(metadata.cicp)
    if metadata.icc_profile and not cicp_rules:
        from . import icc  # Most runs never need the colour engine, which is slow to import.

        return icc.convert(image, metadata.icc_profile)
    return primaries.convert(image, metadata) if image.mode == "RGB" else None
