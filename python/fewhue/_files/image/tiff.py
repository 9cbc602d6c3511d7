"""Pillow's TIFF reader, made to read each layout rightly or to name it as unsupported."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from ..base.pillow_internals import TiffPageHook
from ..base.source import DecodeError, name_of

_RAW, _LZW, _SIGNED, _SEPARATE_PLANES = 1, 5, 2, 2
_IMAGE_DEPTH = 32997
_METAMORPH_PLANES = 33629  # a tag that has one value for each
# How ImageJ and tifffile say that further slices follow the first, without directories.
_STACK = r'(?s)ImageJ=.*\nimages=(?!1\b)\d|\{(?=.*"shape":).*"truncated": true'


class TiffFile(TiffPageHook, TiffImageFile):
    def set_up_page(self, as_pillow_does: Callable[[], None]) -> None:
        tags = self.tag_v2
        if (depth := tags.get(_IMAGE_DEPTH, 1)) > 1:  # Pillow would draw one slice over another.
            raise DecodeError(f"unsupported kind of TIFF file (a volume of {depth} slices)")
        planar = tags.get(Tag.PlanarConfiguration) == _SEPARATE_PLANES
        compression = tags.get(Tag.Compression, _RAW)
        try:
            # Pillow takes every raw plane for plain bytes. It leaves compressed files to libtiff,
            # which reads the true tags for itself.
            tags[Tag.Compression] = _LZW if planar and compression == _RAW else compression
            as_pillow_does()
        except (SyntaxError, KeyError):  # Pillow's tables lack the layout or the compression.
            tags[Tag.Compression] = compression
            raise self._unsupported() from None
        tags[Tag.Compression] = compression
        first: Any = self.tile[0]
        signed_bytes = self.mode == "L" and _SIGNED in tags.get(Tag.SampleFormat, ())
        if signed_bytes or (planar and re.fullmatch("[LP][Aa]|.*X", first.args[0])):
            raise self._unsupported()
        if self.use_load_libtiff:  # It gives signed and floating-point samples in native order.
            layout = re.sub(r"(?<=\d\d)B?(?=[SF]$)", "N", first.args[0])
            self.tile = [first._replace(args=(layout, *first.args[1:]))]

    def load_prepare(self) -> None:
        tag = self.tag_v2.get
        described = re.match(_STACK, str(tag(Tag.ImageDescription)))
        if not self.is_animated and (described or len(tag(_METAMORPH_PLANES, ())) > 1):
            message = f"{name_of(self.fp or self)} is a stack of slices; only the first is used"
            warnings.warn(message, stacklevel=2)
        super().load_prepare()

    def load(self) -> Any:
        try:
            return super().load()
        except OSError as error:  # Pillow's own builds of libtiff lack this codec.
            raise (self._unsupported() if self.info["compression"] == "webp" else error) from None

    def _unsupported(self) -> DecodeError:
        tag = self.tag_v2.get
        kind = {2: "signed", 3: "floating-point"}.get(tag(Tag.SampleFormat, (1,))[0], "integer")
        planes = " in separate planes" * (tag(Tag.PlanarConfiguration) == _SEPARATE_PLANES)
        return DecodeError(
            f"unsupported kind of TIFF file ({tag(Tag.SamplesPerPixel, 1)} x "
            f"{tag(Tag.BitsPerSample, (1,))[0]}-bit {kind} samples{planes}, photometric type "
            f"{tag(Tag.PhotometricInterpretation)}, compression {tag(Tag.Compression)})"
        )
