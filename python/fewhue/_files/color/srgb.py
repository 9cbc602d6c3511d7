"""Conversion of tagged pixels to sRGB, by the tag that viewers give precedence."""

from PIL import Image

from ... import _core
from ..base.source import DecodeError
from .metadata import Metadata


def to_srgb(image: Image.Image, metadata: Metadata, *, tone_map: bool = False) -> Image.Image:
    """Return an L, LA, RGB, RGBA or CMYK image in sRGB; the image itself if nothing changes."""
    if not any(metadata.color_tags):
        return image
    if image.mode in ("L", "LA"):
        ramp = Image.frombytes("L", (256, 1), bytes(range(256)))
        ramp = ramp if metadata.profile_space == b"GRAY" else ramp.convert("RGB")
        if not (converted := _convert(ramp, metadata, tone_map)):
            return image
        levels = list(converted.getchannel("G").tobytes())
        return image.point(levels + list(range(256)) if image.mode == "LA" else levels)
    has_alpha = image.mode == "RGBA"
    converted = _convert(image.convert("RGB") if has_alpha else image, metadata, tone_map)
    if converted and has_alpha:
        converted.putalpha(image.getchannel("A"))
    return converted or image


def palette_to_srgb(rgba: bytes, metadata: Metadata) -> bytes:
    return to_srgb(Image.frombytes("RGBA", (len(rgba) // 4, 1), rgba), metadata).tobytes()


def _convert(image: Image.Image, metadata: Metadata, tone_map: bool) -> Image.Image | None:
    if image.mode == "RGB" and (space := _core.rgb_space(metadata, tone_map)):
        if space.is_srgb():
            return None
        space.convert_to_srgb(pixels := bytearray(image.tobytes()))
        return Image.frombytes("RGB", image.size, pixels)
    if metadata.icc_profile:
        from .icc import srgb_transform  # Most runs never need the colour engine, which is slow.

        transform = srgb_transform(metadata.icc_profile, image.mode)
        return transform.apply(image) if transform else None
    assert metadata.cicp  # Nothing else can leave the space unknown.
    primaries, curve = metadata.cicp[:2]
    raise DecodeError(
        f"its colour space (cICP {primaries}/{curve}, such as HDR) cannot be converted to sRGB"
    )
