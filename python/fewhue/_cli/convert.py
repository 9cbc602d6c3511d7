"""Quantizing one input of `fewhue quantize`. This runs on a worker thread and writes no output."""

import io
from contextlib import ExitStack
from typing import Any, NamedTuple

from PIL import Image

import fewhue

from .._files.animation.read import frames_of
from .._files.base.names import IMAGE_FORMATS, stem_of
from .._files.base.source import binary_file
from .._files.color.color_text import Color, packed_rgba
from .._files.color.metadata import Metadata, Note, metadata_of
from .._files.image.opening import opened
from .._files.image.passed_on import untouched
from .._files.image.read import Picture, palette_of, read_image
from .deliver import Converted
from .job import Job
from .options import Keywords, flag_for


class Settings(NamedTuple):
    """The library's keywords, as the options gave them."""

    palette: Keywords
    mapping: Keywords
    animation: Keywords
    max_pixels: int
    finish: Keywords  # what is done with a result

    @property
    def prescribed(self) -> bool:
        """Whether colours are named outright. The input does not then do for the result."""
        named = any(name in self.palette for name in ("palette", "keep", "bits"))
        return named or self._rearranges or "background" in self.mapping

    @property
    def _rearranges(self) -> bool:
        return (
            bool(self.finish) or self.mapping.get("alpha") == "binary" or "palettes" in self.mapping
        )

    def convert(self, job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        """Quantize and encode a job's image. Return None if the input is to stay as it is."""
        assert job.header
        keywords: Keywords = {**self.palette, **self.mapping, "threads": threads}
        if job.header.animated:
            return self._animation(job, text, keywords)
        # The target is measured against the input, so each run in place would lose that much again.
        if job.in_place and job.header.mode == "P" and "target_psnr" in keywords:
            return None
        picture = read_image(job.source, max_pixels=self.max_pixels)
        picture = picture._replace(metadata=picture.metadata._replace(text=text))
        result = (fewhue.remap if "palette" in keywords else fewhue.quantize)(picture, **keywords)
        if "output_palette" in self.finish:
            result = result.with_palette(self.finish["output_palette"])
        if "sort" in self.finish:
            result = result.sorted(self.finish["sort"])
        if job.in_place and self.prescribed and self._is_done_already(picture, result):
            return None

        choices: list[bytes] = []
        as_it_is = not self.prescribed and job.format in IMAGE_FORMATS.values()
        if as_it_is and keywords.keys().isdisjoint({"start", "target_psnr"}):
            colors = keywords.get("colors", 256)
            with binary_file(job.source) as file:
                choices += filter(None, [untouched(file, job.header, picture, job.format, colors)])
        del picture  # Its memory is needed for compressing.
        if not choices or job.header.mode == "P":  # Grey stays grey, even if that is larger.
            bits, name = self.finish.get("index_bits"), stem_of(job.output)
            choices.append(result.to_bytes(job.format, bits=bits, name=name, threads=threads))
        smallest = io.BytesIO(min(choices, key=len))
        return Converted(smallest, result.palette_size, result.target_reached, self.prescribed)

    def _is_done_already(self, picture: Picture, result: fewhue.Result) -> bool:
        """Tell whether an input shows the result's pixels, with the named colours in place."""
        if not picture.indexed:
            return False
        named = sum(len(self.palette.get(name, ())) for name in ("palette", "keep"))
        named = 256 if self._rearranges else named
        before, after = (
            (palette_of(image)[: 4 * named], image.convert("RGBA").tobytes())
            for image in (picture.indexed, result.to_pil())
        )
        return before == after

    def _animation(self, job: Job, text: tuple[Note, ...], keywords: Keywords) -> Converted:
        import tempfile

        if keywords.get("alpha") == "blend":
            del keywords["alpha"]
        for name in {
            *self.finish,
            *keywords.keys() & {"target_psnr", "importance", "alpha", "palettes"},
        }:
            raise ValueError(f"it is an animation, and {flag_for(name)} is for still images")
        with opened(job.source) as (image, _):
            metadata = Metadata(dpi=metadata_of(image).dpi, text=text)
        frames = frames_of(job.source, self.max_pixels)
        prescribed = job.in_place and self.prescribed and not all(map(self._is_allowed, frames))
        keywords = {**keywords, **self.animation, "max_pixels": self.max_pixels}
        with ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            fewhue.save_animation(
                job.source, file, format=job.format, metadata=metadata, **keywords
            )
            on_failure.pop_all()
        return Converted(file, prescribed=prescribed)

    def _is_allowed(self, frame: Picture) -> bool:
        """Tell whether a frame's colours are all in the given palette, or on the grid."""
        rule = {name: self.palette[name] for name in ("palette", "bits") if name in self.palette}
        counted: Any = frame.image.convert("RGBA").getcolors(frame.image.width * frame.image.height)
        visible = [color for _, color in counted if color[3]]
        operation = fewhue.remap if "palette" in rule else fewhue.quantize
        for start in range(0, len(visible), 256):
            rgba = packed_rgba(visible[start : start + 256])
            strip = Image.frombytes("RGBA", (len(rgba) // 4, 1), rgba)
            if operation(strip, **rule).to_array().tobytes() != rgba:
                return False
        return True


def check_alpha_fits(job: Job, palette: list[Color], max_pixels: int) -> None:
    """Refuse to take the shadows or soft edges of the only copy for want of an entry like them."""
    offered = [alpha for color in palette for alpha in color[3:]]
    lacking = [limit for limit in (128, 255) if not any(0 < a < limit for a in offered)]
    for frame in frames_of(job.source, max_pixels) if job.in_place and lacking else ():
        counts = frame.alpha_counts()
        if limit := next((limit for limit in lacking if any(counts[1:limit])), None):
            raise ValueError(
                "replacing it would lose its shadows or soft edges, since the palette has "
                f"no entry with an alpha from 1 to {limit - 1}; use -o"
            )
