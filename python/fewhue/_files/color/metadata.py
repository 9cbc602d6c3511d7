"""What must travel with the pixels for the output to look like the input."""

import math
from typing import Any, NamedTuple

from PIL import ExifTags, Image

_JFIF_PHYSICAL_UNITS = (1, 2)
_LARGEST_DPI = 1_000_000


class Note(NamedTuple):
    """A piece of text, named by its PNG keyword. One from a PNG has the chunk that held it."""

    keyword: str
    value: bytes
    chunk: bytes = b""


class Metadata(NamedTuple):
    """Colour tags, print resolution and text; never camera or location data.

    The fields after the profile are PNG's gAMA, cHRM, sRGB and cICP chunks, in Pillow's units.
    The last two are its mDCV and cLLI. Pickles hold the fields by place, so new ones go last.
    """

    icc_profile: bytes | None = None
    gamma: float | None = None
    chromaticity: tuple[float, ...] | None = None
    srgb_intent: int | None = None
    cicp: bytes | None = None
    dpi: tuple[float, float] | None = None
    text: tuple[Note, ...] = ()
    mastering_display: bytes | None = None
    light_levels: bytes | None = None

    @property
    def color_tags(self) -> tuple[object, ...]:
        """The tags that can make the colours other than sRGB's."""
        return self.icc_profile, self.gamma, self.chromaticity, self.cicp

    @property
    def profile_space(self) -> bytes | None:
        """The colour space in the profile's header, such as b"RGB " or b"GRAY"."""
        return self.icc_profile[16:20] if self.icc_profile else None

    @property
    def untagged(self) -> "Metadata":
        """What is left once the pixels are in sRGB."""
        return Metadata(dpi=self.dpi, text=self.text)

    def as_info(self) -> dict[str, Any]:
        """Return the tags as a Pillow image has them in its `info`."""
        keys = ("icc_profile", "gamma", "chromaticity", "srgb", "cicp", "dpi", "", "mdcv", "clli")
        return {key: tag for key, tag in zip(keys, self, strict=True) if key and tag is not None}


def tags_of(image: Image.Image) -> dict[Any, Any]:
    """Return an image's `info` without its text, which a PNG may file under the name of any tag."""
    return {key: value for key, value in image.info.items() if not isinstance(value, str)}


def metadata_of(image: Image.Image) -> Metadata:
    """Collect the tags of a Pillow image, leaving out those that viewers ignore as invalid."""
    info = tags_of(image)
    profile, chromaticity = info.get("icc_profile") or b"", tuple(info.get("chromaticity", ()))
    cicp, display, levels = (info.get(key, b"") for key in ("cicp", "mdcv", "clli"))
    return Metadata(
        icc_profile=profile if profile[36:40] == b"acsp" else None,
        gamma=info.get("gamma") or None,
        chromaticity=chromaticity if len(chromaticity) == 8 and all(chromaticity[1::2]) else None,
        srgb_intent=info.get("srgb"),
        cicp=cicp if len(cicp) == 4 else None,
        dpi=_stated_dpi(image),
        mastering_display=display if len(display) == 24 else None,
        light_levels=levels if len(levels) == 8 else None,
    )


def _stated_dpi(image: Image.Image) -> tuple[float, float] | None:
    if "dpi" not in tags_of(image):
        return None
    # Pillow makes up a resolution for TIFF and JPEG files that state none.
    if (
        image.format in ("TIFF", "JPEG", "MPO")
        and image.info.get("jfif_unit") not in _JFIF_PHYSICAL_UNITS
        and exif_value(image, ExifTags.Base.XResolution) is None
    ):
        return None
    # PNG counts whole pixels per metre, so 300 dpi is read as 299.9994.
    x, y = (round(float(value), 2) for value in image.info["dpi"])
    return (x, y) if all(math.isfinite(v) and 0 < v <= _LARGEST_DPI for v in (x, y)) else None


def exif_value(image: Image.Image, tag: int) -> object:
    """Return an EXIF value, or None. Damaged EXIF data does not make the picture unreadable."""
    try:
        if image.format == "TIFF":
            return image.getexif().get(tag)
        exif = Image.Exif()  # `getexif` would look in XMP and in text too, which browsers do not.
        exif.load(tags_of(image).get("exif", b""))
        return exif.get(tag)
    except Exception:  # Pillow's EXIF parser has no error type of its own.
        return None
