"""`fewhue animate`: frames or an animation in, a GIF or APNG out."""

import argparse
import itertools
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import fewhue

from .._files.animation.video import video_format
from .._files.base.names import ANIMATION_FORMATS, format_for, natural_key
from .._files.base.source import name_of
from .._files.color.metadata import Metadata
from .._files.image.opening import read_header
from .._files.image.read import Picture, read_image
from .._files.image.text import text_for_output
from . import options
from .console import Exit, UsageError, checking_arguments, progress, size_text
from .inputs import STANDARD_STREAM, expanded, images_of, is_stream, open_stream, sources_for
from .outputs import check_output, open_output

SUMMARY = "make a GIF or APNG from frames, a video or another animation"

_MOST_REPEATS = 65535


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = options.Adder(parser)
    add("inputs INPUT", "frames, their folder, a video or an animation", nargs="+")
    add("-o --output FILE", ".gif, .png, or - for a piped GIF", required=True)
    add.force()
    add.strip_and_quiet()
    add = options.group(parser, "animation")
    timing = options.Adder(add.group.add_mutually_exclusive_group())
    timing(
        "--fps N", "frames a second; an animation keeps its speed (default: its own, or 25)", _rate
    )
    timing("--duration MS", "the time of each frame", options.positive_number)
    add("--speed F", "play F times as fast", options.positive_number)
    add("--from S", "start at this second of the input", float, dest="begin")
    add("--to S", "end at this second of the input", float, dest="end")
    add("--crop WxH+X+Y", "take this rectangle of each frame, before scaling", _rectangle)
    add("--width N", "scale the frames to this many pixels across", options.positive_integer)
    add("--height N", "scale the frames to this many pixels down", options.positive_integer)
    loops = "forever, once, or a number of repeats (default: the input's, or forever)"
    add("--loop N", loops, _loop, default=argparse.SUPPRESS)
    add("--keep-order", "do not sort numbered frames by their numbers")
    add("--quality Q", "the frames' mean SSIMULACRA2 score; 70 is high", float)
    add("--max-bytes N", "the most bytes, such as 8M", options.byte_count)
    add.slack()
    options.add_palette_options(parser)
    options.add_dither_options(parser)
    options.add_run_options(parser)
    options.add_method_options(parser, importance=False)


def _rate(text: str) -> float:
    """Parse a number, or a fraction such as 30000/1001."""
    frames, slash, seconds = text.partition("/")
    return options.positive_number(frames) / options.positive_number(seconds if slash else "1")


def _rectangle(text: str) -> tuple[int, ...]:
    pattern = r"(?i)0*([1-9]\d*)[x\xd7]0*([1-9]\d*)(?:\+(\d+)\+(\d+))?"
    if not (match := re.fullmatch(pattern, text.replace(" ", ""))):
        raise options.expected("a size and its top left corner, such as 640x360+20+40", text)
    width, height, x, y = map(int, match.groups("0"))
    return x, y, width, height


def _loop(text: str) -> int | None:
    if text in ("forever", "once"):
        return 0 if text == "forever" else None
    if not text.isdecimal() or int(text) > _MOST_REPEATS:
        raise options.expected(f"forever, once or 0 to {_MOST_REPEATS}", text)
    return int(text)


def run(arguments: argparse.Namespace) -> Exit:
    output = arguments.output
    with checking_arguments():
        format = "gif" if is_stream(output) else format_for(output, None, ANIMATION_FORMATS)
    keywords = options.palette_keywords(arguments) | options.mapping_keywords(arguments)
    options.check_keywords(keywords)
    keywords |= options.given(arguments, "slack", "quality", "max_bytes", "fps", "duration")
    keywords |= options.given(arguments, "speed", "crop", "width", "height")
    if arguments.begin is not None or arguments.end is not None:
        keywords["clip"] = (arguments.begin or 0, arguments.end)
    if "loop" in arguments:
        keywords["loop"] = arguments.loop
    check_output(output, force=arguments.force)

    names = _frame_names(arguments.inputs, output, keep_order=arguments.keep_order)
    with ExitStack() as stack:
        if len(names) == 1 and is_stream(names[0]):
            stream = stack.enter_context(open_stream(names[0]))
            sources = [stream] if video_format(stream) else images_of(stream)
        else:
            sources = [source for name in names for source in sources_for(name)]
        bare = arguments.strip or video_format(sources[0])
        text = () if bare else text_for_output(sources[0])
        keywords |= {"metadata": Metadata(text=text), "max_pixels": arguments.max_pixels}
        advance = stack.enter_context(progress(len(sources), "frame", quiet=arguments.quiet))
        frames = _stills(sources, arguments.max_pixels, advance) if sources[1:] else sources[0]
        with open_output(output) as file:
            fewhue.save_animation(frames, file, format=format, **keywords)
    if not arguments.quiet and not is_stream(output):
        print(f"{output}: {size_text(os.path.getsize(output))}")
    return Exit.OK


def _stills(sources: list[Any], max_pixels: int, advance: Callable[[], Any]) -> Iterator[Picture]:
    size, first = None, name_of(sources[0])
    for source in sources:
        name = name_of(source)
        if video_format(source) or read_header(source).animated:
            raise ValueError(f"{name} is an animation, so it must be the only input")
        picture = read_image(source, srgb=True, max_pixels=max_pixels)
        own = "{}x{}".format(*picture.image.size)
        if own != (size := size or own):
            raise ValueError(
                f"{name} is {own}, but {first} is {size}; all frames must have the same size"
            )
        yield picture
        advance()


def _frame_names(inputs: list[str], output: str, *, keep_order: bool) -> list[str]:
    if len(inputs) > 1:
        if STANDARD_STREAM in inputs:
            raise UsageError("standard input (-) must be the only input")
        # A pattern such as *.png brings along the result of an earlier run.
        target = os.path.realpath(output)
        inputs = [n for n in inputs if os.path.realpath(n) != target or not read_header(n).animated]
    ordered = inputs if keep_order else _numbered_in_order(inputs)
    return expanded(ordered, recursive=False, without=output)


def _numbered_in_order(names: list[str]) -> list[str]:
    """Sort each run of names that differ only in their numbers: a shell puts f10 before f2.

    A run that repeats a frame or counts down was ordered on purpose, and stays as it is.
    """
    ordered = []
    for _, group in itertools.groupby(names, key=lambda name: re.split("[0-9]+", name)):
        typed = list(group)
        counted = sorted(typed, key=natural_key)
        deliberate = len(set(typed)) < len(typed) or typed == counted[::-1] != sorted(typed)
        ordered += typed if deliberate else counted
    return ordered
