"""Deciding, before any work, which file each input of `fewhue quantize` becomes."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from .._files import format_for
from .._files.header import Header, read_header
from .._files.write import FORMATS
from .console import EXPECTED_ERRORS, UsageError, checking_arguments, describe
from .inputs import STANDARD_STREAM, extension_of, images_in, is_stream, source_for
from .outputs import check_output

ANIMATION_FORMATS = ("gif", "png")


@dataclass(frozen=True)
class Destination:
    """Where the user asked for the results to go."""

    output: str | None
    suffix: str
    format: str | None
    in_place: bool
    force: bool


@dataclass(frozen=True)
class Job:
    """One input and its output. With a `problem`, there is nothing to do but report it."""

    name: str
    source: str | IO[bytes]
    output: str
    format: str
    in_place: bool
    header: Header | None
    problem: str | None


def plan(names: list[str], destination: Destination) -> list[Job]:
    """Return the jobs, or raise UsageError if they would write over each other or an input."""
    if len(names) > 1 and STANDARD_STREAM in names:
        raise UsageError("standard input (-) must be the only input")
    # A file that is named twice is quantized once.
    routes = list(
        {
            (_identity(name), _identity(to)): (name, to) for name, to in _routes(names, destination)
        }.values()
    )
    if destination.output is None and not destination.in_place and len(routes) > 1:
        # A pattern such as *.png brings along the results of an earlier run.
        outputs = {_identity(output) for _, output in routes}
        routes = [(name, output) for name, output in routes if _identity(name) not in outputs]
    if not routes:
        raise UsageError(
            "none of the images is in a format that holds a palette; use -o, not --in-place"
            if destination.in_place
            else f"every image is an earlier result: its name ends in {destination.suffix}"
        )
    _check_collisions(routes)
    return [_job(name, output, destination) for name, output in routes]


def _routes(names: list[str], destination: Destination) -> Iterator[tuple[str, str]]:
    """Yield each input with its output."""
    if _is_one_file(names, destination):
        yield names[0], destination.output or STANDARD_STREAM
        return
    for name in names:
        if not os.path.isdir(name):
            yield name, _output_for(name, os.path.basename(name), destination)
            continue
        if (
            len(names) > 1
            and destination.output
            and _identity(name) == _identity(destination.output)
        ):
            continue  # The pattern * brings along the folder of an earlier run.
        for path in images_in(name, without=destination.output):
            if _is_taken_from_folder(path, destination):
                yield path, _output_for(path, os.path.relpath(path, name), destination)


def _is_one_file(names: list[str], destination: Destination) -> bool:
    """Tell whether the output is a single file or stream, rather than named after each input."""
    output, piped = destination.output, is_stream(names[0])
    if output is None:
        if piped and (destination.in_place or len(names) > 1):
            raise UsageError(f"{names[0]} is not a file; give it alone, with -o FILE or -o -")
        return piped
    is_folder = output != STANDARD_STREAM and (
        os.path.isdir(output) or not (os.path.exists(output) or extension_of(output))
    )
    if len(names) == 1 and not os.path.isdir(names[0]):
        if piped and is_folder:
            raise UsageError(f"{names[0]} has no name to use in the folder {output}; name a file")
        return not is_folder
    if not is_folder and (
        os.path.exists(output) or is_stream(output) or extension_of(output) in FORMATS
    ):
        raise UsageError(f"-o must be a folder for a folder or several inputs, not {output}")
    return False


def _is_taken_from_folder(path: str, destination: Destination) -> bool:
    if destination.in_place:
        return extension_of(path) in FORMATS
    is_earlier_result = os.path.splitext(path)[0].endswith(destination.suffix)
    return destination.output is not None or not is_earlier_result


def _output_for(path: str, relative: str, destination: Destination) -> str:
    if destination.in_place:
        return path
    extension = "." + (destination.format or _default_format(path))
    if destination.output is None:
        return os.path.splitext(path)[0] + destination.suffix + extension
    return os.path.join(destination.output, os.path.splitext(relative)[0] + extension)


def _default_format(name: str) -> str:
    return "gif" if extension_of(name) == ".gif" else "png"


def _identity(path: str) -> str:
    """Return a key that is equal for two names of one file, whether or not it exists yet."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real


def _check_collisions(routes: list[tuple[str, str]]) -> None:
    inputs = {_identity(name) for name, _ in routes}
    writers: dict[str, str] = {}
    for name, output in routes:
        target = _identity(output)
        if target in writers:
            raise UsageError(f"{writers[target]} and {name} would both be written to {output}")
        if target in inputs and target != _identity(name):
            raise UsageError(f"{name} would be written over {output}, which is also an input")
        writers[target] = name


def _job(name: str, output: str, destination: Destination) -> Job:
    in_place = not is_stream(output) and _identity(name) == _identity(output)
    format = destination.format or _default_format(name)
    if not is_stream(output) and not destination.in_place:
        with checking_arguments():
            format = format_for(output)
        if destination.format not in (None, format):
            raise UsageError(f"--format {destination.format} does not agree with the name {output}")
    source: str | IO[bytes] = name
    try:
        check_output(output, force=destination.force or destination.in_place)
        source = source_for(name)
        header = read_header(source)
        if in_place:
            format = _format_in_place(name, header)
        elif is_stream(output) and header.format == "GIF":
            format = destination.format or "gif"
        if header.animated and format not in ANIMATION_FORMATS:
            raise ValueError(f"{name} is an animation, which can be written only as GIF or PNG")
    except EXPECTED_ERRORS as error:
        return Job(name, source, output, format, in_place, None, describe(error))
    return Job(name, source, output, format, in_place, header, None)


def _format_in_place(name: str, header: Header) -> str:
    if extension_of(name) not in FORMATS:
        raise ValueError(f"{name} cannot hold a palette, so it cannot be replaced; use -o")
    if header.pages > 1:
        raise ValueError(f"{name} has {header.pages} pages, which replacing it would lose; use -o")
    return format_for(name)
