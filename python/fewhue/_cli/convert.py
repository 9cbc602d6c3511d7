"""Quantizing one input of `fewhue quantize`. This runs on a worker thread and writes no output."""

import io
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

import fewhue

from .._files.base.aliases import Uint8Array
from .._files.color.metadata import Metadata, Note, metadata_of
from .._files.image.opening import opened
from .._files.image.png import image_chunks_of
from .._files.image.read import Picture, read_image
from .._files.image.write import Tagging, encode_image, with_metadata
from .deliver import Converted, open_source
from .inputs import frames_of
from .options import Keywords
from .plan import Job

_GREY_MODES = ("1", "L")


@dataclass(frozen=True)
class Settings:
    """The library's keywords, as the options gave them."""

    palette: Keywords
    mapping: Keywords
    animation: Keywords
    max_pixels: int

    @property
    def prescribed(self) -> bool:
        """Whether colours are named outright. They are sRGB, and the input does not do for them."""
        return any(name in self.palette for name in ("palette", "keep", "bits"))

    def convert(self, job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        """Quantize and encode a job's image. Return None if the input is to stay as it is."""
        assert job.header
        keywords: Keywords = {**self.palette, **self.mapping, "threads": threads}
        if job.header.animated:
            return self._animation(job, text, keywords)
        # The target is measured against the input, so each run in place would lose that much again.
        if job.in_place and job.header.mode == "P" and "target_psnr" in keywords:
            return None
        picture = read_image(job.source, srgb=self.prescribed, max_pixels=self.max_pixels)
        result = (fewhue.remap if "palette" in keywords else fewhue.quantize)(picture, **keywords)
        if job.in_place and self.prescribed and self._is_done_already(job, result):
            return None

        metadata = replace(result.metadata, text=text)
        free = not self.prescribed and keywords.keys().isdisjoint({"start", "target_psnr"})
        if free and (data := self._untouched(job, picture, result, metadata)):
            return Converted(io.BytesIO(data), len(result.palette))
        del picture  # Its memory is needed for compressing.
        file = io.BytesIO(encode_image(job.format, result.palette, result.indices, metadata))
        return Converted(file, len(result.palette), result.target_reached, self.prescribed)

    def _untouched(
        self, job: Job, picture: Picture, result: fewhue.Result, metadata: Metadata
    ) -> bytes | None:
        """Encode a grey or indexed image that already fits with the samples that it has."""
        assert job.header
        pixels = picture.pixels
        grey = job.header.mode in _GREY_MODES
        grey = grey and bool(Image.fromarray(pixels).getcolors(self.palette.get("colors", 256)))
        indexed = picture.indexed is not None and result.indices is picture.indexed[1]
        choices = []
        if job.header.format == "PNG" == job.format.upper() and (grey or indexed):
            with open_source(job) as file:
                stored = image_chunks_of(file)
            again = read_image(io.BytesIO(stored), max_pixels=self.max_pixels)
            # The pixels differ if EXIF turned them, and the palette if -c cut off its end.
            shortened = again.indexed and len(again.indexed[0]) > len(result.palette)
            if np.array_equal(again.pixels, pixels) and not shortened:
                choices.append(with_metadata(stored, Metadata(text=metadata.text)))
        if indexed:
            choices.append(encode_image(job.format, result.palette, result.indices, metadata))
        elif grey and not choices and job.header.mode == "L" and pixels.ndim == 2:
            choices.append(encode_image(job.format, None, pixels, metadata))
        return min(choices, key=len, default=None)

    def _is_done_already(self, job: Job, result: fewhue.Result) -> bool:
        """Tell whether an input shows the result's pixels, with the named colours in place."""
        assert job.header
        own = job.header.mode == "P" and read_image(job.source, max_pixels=self.max_pixels).indexed
        if not own:
            return False
        palette, indices = own[0][:, : result.palette.shape[1]], own[1]
        named = sum(len(self.palette.get(name, ())) for name in ("palette", "keep"))
        return np.array_equal(palette[:named], result.palette[:named]) and np.array_equal(
            palette.take(indices, axis=0, mode="clip"), result.to_array()
        )

    def _animation(self, job: Job, text: tuple[Note, ...], keywords: Keywords) -> Converted:
        from .._api.animation import write_animation

        if "target_psnr" in keywords:
            raise ValueError("it is an animation, and --target-psnr is for still images")
        with opened(job.source) as (image, _):
            metadata = Metadata(dpi=metadata_of(image).dpi, text=text)
        frames = frames_of(job.source, self.max_pixels)
        prescribed = job.in_place and self.prescribed and not all(map(self._is_allowed, frames))
        keywords = {**keywords, **self.animation, "max_pixels": self.max_pixels}
        with ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            write_animation(job.source, Tagging(file, metadata), job.format, **keywords)
            on_failure.pop_all()
        return Converted(file, prescribed=prescribed)

    def _is_allowed(self, frame: Uint8Array) -> bool:
        """Tell whether a frame's colours are all in the given palette, or on the grid."""
        rule = {name: self.palette[name] for name in ("palette", "bits") if name in self.palette}
        counted = Image.fromarray(frame).convert("RGBA").getcolors(frame.size) or []
        colors = np.array([color for _, color in counted], np.uint8)
        colors = colors[np.newaxis, colors[:, 3] > 0]
        strips = (colors[:, start : start + 256] for start in range(0, colors.shape[1], 256))
        operation = fewhue.remap if "palette" in rule else fewhue.quantize
        return all(np.array_equal(operation(strip, **rule).to_array(), strip) for strip in strips)


def check_alpha_fits(job: Job, palette: Uint8Array, max_pixels: int) -> None:
    """Refuse to take the shadows or soft edges of the only copy for want of an entry like them."""
    for pixels in frames_of(job.source, max_pixels) if job.in_place else ():
        if pixels.shape[2:] in ((2,), (4,)):
            alphas = Image.fromarray(pixels[..., -1]).histogram()
            for limit in (128, 255):
                if any(alphas[1:limit]) and not any(0 < a < limit for a in palette[:, 3:].flat):
                    raise ValueError(
                        "replacing it would lose its shadows or soft edges, since the palette has "
                        f"no entry with an alpha from 1 to {limit - 1}; use -o"
                    )
