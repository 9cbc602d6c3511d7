"""Reading a still image so that its pixels are what a viewer shows."""

import warnings
from typing import IO, Any, NamedTuple

from PIL import ExifTags, Image

from ..base.aliases import Source
from ..base.pillow_internals import decode_into, shares_memory
from ..base.source import MAX_PIXELS, AnimatedImageError, name_of
from ..color.metadata import Metadata, exif_value, metadata_of, tags_of
from ..color.srgb import to_srgb
from .depth import Deep, is_readable_in_depth
from .modes import Lendable, to_8_bit
from .opening import has_animation, identify, opened
from .repairs import LOADERS, ROUNDED, check_loaded
from .text import copyright_notice

_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)
_THUMBNAIL_OR_MASK = 0b101
# The steps down the rows and along them that turn an array upright, after any swap of the two.
_UPRIGHT_STEPS: dict[object, tuple[int, int]] = {
    **dict.fromkeys((2, 6), (1, -1)),
    **dict.fromkeys((3, 7), (-1, -1)),
    **dict.fromkeys((4, 8), (-1, 1)),
}
_UNWRITABLE_MODES = {"F": "floating-point", **{m: m for m in ("CMYK", "LAB", "YCbCr", "HSV")}}


class Picture(NamedTuple):
    """An upright image of mode L, LA, RGB or RGBA, and its tags."""

    image: Image.Image
    metadata: Metadata = Metadata()
    indexed: Image.Image | None = None  # the same in mode P, if that is how it came
    deep: Deep = Deep()  # the same with 16 bits, if it was read as stored
    unkept: str = ""  # the source's samples, if neither the image nor `deep` has their values

    def alpha_counts(self) -> list[int]:
        """Count the pixels that have each alpha, if it has that band."""
        return self.image.histogram()[-256:] if "A" in self.image.mode else []

    def in_srgb(self) -> "Picture":
        """Return the picture converted to sRGB, without colour tags."""
        image, untagged = to_srgb(self.image, self.metadata), self.metadata.untagged
        if image is self.image:
            return self._replace(metadata=untagged, indexed=None)
        self.deep.check_survives_rounding()
        return Picture(image, untagged, unkept="samples that must be converted to sRGB")

    def own_palette(self, colors: int = 256) -> bytes | None:
        """Return up to `colors` RGBA entries of an indexed picture, if it uses no others."""
        if self.indexed is None:
            return None
        rgba = palette_of(self.indexed)[: 4 * colors]
        return None if any(self.indexed.histogram()[len(rgba) // 4 :]) else rgba


def read_image(
    source: Source,
    *,
    srgb: bool = False,
    max_pixels: int = MAX_PIXELS,
    current_frame: bool = False,
    as_stored: bool = False,
) -> Picture:
    """Read a path, a binary file or a Pillow image.

    With `srgb`, tagged pixels are converted to sRGB and no colour tags are returned. With
    `current_frame`, an animated Pillow image stands for the frame that it is on. With
    `as_stored`, 16-bit samples come too, and a grey profile is left unapplied.
    """
    with opened(source, max_pixels) as (image, file):
        if not (image is source and current_frame) and has_animation(image):
            raise AnimatedImageError(
                f"{name_of(source)} is an animation; use fewhue.save_animation to keep its frames"
            )
        pages = _page_count(image) if image.format == "TIFF" and image is not source else 1
        if image is source and file and _is_better_read_again(image):
            original, image = image, identify(file)
            image.seek(original.tell())
            image.info.update(tags_of(original))
        file = None if image is source else file
        lent = _room_for(image) if file else None
        picture = decode(image, file, srgb=srgb, as_stored=as_stored)
        text = copyright_notice(image, file)
    if lent and shares_memory(picture.image, lent) and picture.image.mode == lent.mode:
        picture = picture._replace(image=lent)
    if pages > 1:
        warnings.warn(f"{name_of(source)} has {pages} pages; only the first is used", stacklevel=2)
    return picture._replace(metadata=picture.metadata._replace(text=text))


def _page_count(tiff: Any) -> int:
    pages = 1
    for frame in range(1, tiff.n_frames):
        tiff.seek(frame)
        pages += not tiff.getexif().get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK
    tiff.seek(0)
    return pages


def _room_for(image: Image.Image) -> Lendable | None:
    """Have an image that we opened decode to where the core can read it, which saves a copy."""
    if image.format not in ("PNG", "JPEG", "MPO") or image.mode not in ("L", "LA", "RGB", "RGBA"):
        return None  # Other plugins choose their memory, mode or size as they load.
    room = Lendable(image.mode, image.size)
    decode_into(image, room)
    return room


def decode(
    image: Image.Image, file: IO[bytes] | None, *, srgb: bool, as_stored: bool = False
) -> Picture:
    """Decode the current frame. `file` is given only for an image that we opened from it."""
    # Pillow turns a TIFF upright as it loads it, and forgets that it did.
    turned = exif_value(image, ExifTags.Base.Orientation) if image.format == "TIFF" else None
    check_loaded(image)
    decoded, deep = _loaded(image, file, as_stored)
    orientation = exif_value(image, ExifTags.Base.Orientation)
    metadata = metadata_of(image)
    if metadata.dpi and (turned or orientation) in _QUARTER_TURNS:
        metadata = metadata._replace(dpi=(metadata.dpi[1], metadata.dpi[0]))

    indexed = decoded if decoded.mode == "P" else None
    unkept = _unkept(image, decoded)
    image, metadata = _to_grey_or_rgb(decoded, metadata)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
        indexed = indexed and indexed.transpose(_UPRIGHT[orientation])
        deep = deep._replace(samples=_upright(deep.samples, orientation))
    picture = Picture(image, metadata, indexed, deep, unkept)
    # A palette is RGB, so a grey profile cannot travel with it.
    is_converted = srgb or (metadata.profile_space == b"GRAY" and not as_stored)
    return picture.in_srgb() if is_converted else picture


def _loaded(
    image: Image.Image, file: IO[bytes] | None, as_stored: bool
) -> tuple[Image.Image, Deep]:
    image = LOADERS[image.format](image, file) if file and image.format in LOADERS else image
    if not is_readable_in_depth(image, has_file=bool(file)):
        image.load()
        return image, Deep()
    from .deep import load

    rounded, deep = load(image, file, as_stored=as_stored)
    if as_stored and deep.samples is not None:
        return rounded, deep
    deep.check_survives_rounding()
    rounded.info[ROUNDED] = True
    return rounded, Deep()


def _unkept(image: Image.Image, decoded: Image.Image) -> str:
    if image.mode in _UNWRITABLE_MODES:
        return f"{_UNWRITABLE_MODES[image.mode]} samples"
    return "the depth of this kind of file" if decoded.info.get(ROUNDED) else ""


def _upright(samples: Any, orientation: object) -> Any:
    if samples is None:
        return None
    down, along = _UPRIGHT_STEPS.get(orientation, (1, 1))
    return (samples.swapaxes(0, 1) if orientation in _QUARTER_TURNS else samples)[::down, ::along]


def palette_of(image: Image.Image) -> bytes:
    """Return the entries of a mode P image as RGBA, with whatever transparency it has."""
    entries = image.crop((0, 0, 1, 1)).resize((256, 1))
    entries.putdata(range(256))
    return entries.convert("RGBA").tobytes()[: len(image.getpalette() or ()) // 3 * 4]


def _to_grey_or_rgb(image: Image.Image, metadata: Metadata) -> tuple[Image.Image, Metadata]:
    untagged, space = metadata.untagged, metadata.profile_space
    if image.mode == "CMYK":
        return to_8_bit(to_srgb(image, metadata) if space == b"CMYK" else image), untagged
    if image.mode == "LAB":
        return image.convert("RGB"), untagged
    image = to_8_bit(image)
    if space != b"RGB " and not (space == b"GRAY" and image.mode in ("L", "LA")):
        metadata = metadata._replace(icc_profile=None)
    return image, metadata


def _is_better_read_again(image: Image.Image) -> bool:
    """Tell whether a caller's image is an undecoded still, of a format that Pillow can misread."""
    is_reduced = isinstance(image.reduce, int)  # A JPEG 2000 can be set to decode smaller.
    undecoded = getattr(image, "tile", None) and not is_reduced
    return bool(undecoded) and image.format in (*LOADERS, "PPM") and not has_animation(image)
