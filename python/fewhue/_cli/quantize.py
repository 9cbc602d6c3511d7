"""`fewhue quantize`: files, folders or a pipe in, palette images out."""

import re
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

import fewhue

from .._files.animation.read import frames_of
from .._files.base.aliases import Uint8Array
from .._files.base.names import IMAGE_FORMATS, WRITTEN_FORMATS
from .._files.color.metadata import Note
from .._files.image.read import Picture, palette_of, read_image
from . import options, pipeline
from .console import Exit, UsageError, describe
from .convert import Settings, check_alpha_fits
from .deliver import Converted
from .job import Destination, Job
from .plan import plan
from .report import conclude

SUMMARY = "reduce images, folders of images or animations to a palette"


def add_arguments(parser: ArgumentParser) -> None:
    pipeline.add_arguments(parser, WRITTEN_FORMATS)
    add = options.add_palette_options(parser)
    add("--shared-palette", "design one palette for all the inputs")
    add("--equal-weights", "there, let small images count as large ones")
    modes = get_args(fewhue.Alpha)
    add("--alpha", "binary: clear is index 0; independent: for textures", choices=modes)
    add("--sort", "put the palette in this order", choices=("lightness", "hue", "count"))
    add("--output-palette PALETTE", "write these colours in place of --palette's")
    add("--index-bits", "bits for each pixel of bin, h and bmp", int, choices=(1, 2, 4, 8))
    fewest = "use the fewest colours, up to -c, that reach this quality"
    add("--target-psnr DB", fewest, options.positive_number)
    add = options.group(parser, "a palette for each tile")
    add("--palettes N", "so many palettes of -c colours, or in --palette", options.color_count)
    add("--tile 8|WxH", "the size of a tile (default: 8)", _tile)
    options.add_dither_options(parser)
    options.group(parser, "animated input").slack()
    options.add_run_options(parser)
    options.add_method_options(parser)


def _tile(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([1-9]\d*)(?:[xX\xd7]([1-9]\d*))?", text)):
        raise options.expected("a size such as 8 or 8x16", text)
    return int(found[1]), int(found[2] or found[1])


def run(arguments: Namespace) -> Exit:
    warnings.simplefilter("ignore", fewhue.TargetNotReachedWarning)  # It is told for each file.
    clash = options.given(arguments, "palette", "target_psnr", "importance", "palettes")
    if arguments.shared_palette and clash:
        raise UsageError(f"--shared-palette cannot go with {options.flag_for(next(iter(clash)))}")
    if arguments.equal_weights and not arguments.shared_palette:
        raise UsageError("--equal-weights needs --shared-palette")
    if arguments.sort == "count" and arguments.shared_palette:
        raise UsageError("--sort count would give each file its own order of the shared palette")
    if arguments.sort and arguments.palettes:
        raise UsageError("--sort would mix the palettes of --palettes")
    settings = Settings(
        options.palette_keywords(arguments),
        options.mapping_keywords(arguments) | options.given(arguments, "tile", "palettes"),
        options.given(arguments, "slack"),
        arguments.max_pixels,
        options.given(arguments, "output_palette", "sort", "index_bits"),
    )
    options.check_keywords(settings.palette | settings.mapping)
    if arguments.output_palette is not None:
        settings.finish["output_palette"] = colors = options.palette_named(arguments.output_palette)
        if (count := len(colors)) != len(settings.palette.get("palette", ())):
            raise UsageError(f"--output-palette needs a --palette that has {count} colours too")
    to = Destination.of(arguments)
    jobs = plan(arguments.inputs, to, IMAGE_FORMATS if to.in_place else None)
    if arguments.shared_palette and (sound := [job for job in jobs if not job.problem]):
        settings = _with_shared_palette(sound, settings, arguments)

    def convert(job: Job, text: tuple[Note, ...], threads: int) -> Converted | None:
        if arguments.palette and not arguments.background and arguments.alpha != "binary":
            check_alpha_fits(job, settings.palette["palette"], settings.max_pixels)
        return settings.convert(job, text, threads)

    return conclude(pipeline.run_jobs(jobs, convert, to, arguments), arguments)


def _with_shared_palette(jobs: list[Job], settings: Settings, given: Namespace) -> Settings:
    def pictures() -> Iterator[Picture]:
        errors, readable = [], False
        for job in jobs:
            try:
                for frame in frames_of(job.source, settings.max_pixels):
                    readable = True
                    yield frame
            except Exception as error:  # It is reported when the file's own turn comes.
                errors.append(describe(error))
        if not readable:
            raise ValueError(errors[0])

    shared = options.given(given, "space", "threads", "alpha", "background")
    shared["weights"] = "equal" if given.equal_weights else None
    palette = fewhue.design_palette(pictures(), **settings.palette, **shared)
    if all(job.in_place for job in jobs):
        palette = _in_earlier_order(palette, jobs, settings)
    designed_in = fewhue.methods()[settings.palette.get("method", "auto")]["space"]
    mapping = {"space": designed_in, **settings.mapping}
    return settings._replace(palette={"palette": palette}, mapping=mapping)


def _in_earlier_order(palette: Uint8Array, jobs: list[Job], settings: Settings) -> Uint8Array:
    """Return the same entries as a file has them already, so that a second run changes nothing."""
    import numpy as np

    kept = len(settings.palette.get("keep", ()))
    for job in jobs:
        if job.header and job.header.mode == "P" and not job.header.animated:
            with suppress(Exception):
                indexed = read_image(job.source, max_pixels=settings.max_pixels).indexed
                own = np.frombuffer(palette_of(indexed) if indexed else b"", np.uint8)
                own = own.reshape(-1, 4)[: len(palette), : palette.shape[1]]
                same = sorted(own.tolist()) == sorted(palette.tolist())
                if same and own[:kept].tolist() == palette[:kept].tolist():
                    return own
    return palette
