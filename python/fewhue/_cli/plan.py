"""Deciding, before any work, which file each input becomes.

1. Pair each input with an output. Either the user named one output, or each is named after its
   input: over it, beside it, or in a folder.
2. Refuse the whole run if the outputs would write over each other or over an input.
3. Look into each input. What is wrong with one file becomes the problem of its job alone.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image

from .._files.base.names import (
    ANIMATION_FORMATS,
    IMAGE_FORMATS,
    WRITTEN_FORMATS,
    extension_of,
    format_for,
    is_image_name,
)
from .._files.image.opening import Header, read_header
from .console import UsageError, checking_arguments, describe
from .inputs import STANDARD_STREAM, images_in, is_stream, source_for
from .outputs import check_output


class Destination(NamedTuple):
    """Where the user asked for the results to go, and on what terms."""

    output: str | None
    suffix: str
    format: str | None
    in_place: bool
    force: bool
    skip_if_larger: bool
    compressing: bool  # Only PNG and GIF are written, and a folder for -o gets every other file.

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Destination":
        return cls(**{name: getattr(arguments, name) for name in cls._fields})

    @property
    def formats(self) -> dict[str, str]:
        return ANIMATION_FORMATS if self.compressing else WRITTEN_FORMATS


class Job(NamedTuple):
    """One input and its output. With a `problem`, there is nothing to do but report it.

    With neither a `problem` nor a `header`, the input is only copied.
    """

    name: str
    source: str | IO[bytes]
    output: str
    in_place: bool
    format: str = ""
    header: Header | None = None
    problem: str | None = None
    copy: str | None = None  # where the input goes if it stands in for the result
    in_tree: bool = False  # It goes under its own name into a folder that must come out whole.


class _Route(NamedTuple):
    input: str
    output: str


def plan(names: list[str], to: Destination) -> list[Job]:
    """Return the jobs, or raise UsageError if the arguments cannot work."""
    if to.output == "" or to.suffix == "":
        raise UsageError("-o and --suffix cannot be empty; to replace the inputs, use --in-place")
    if to.in_place and to.format:
        raise UsageError("--in-place keeps each file's format, so --format cannot apply")
    if len(names) > 1 and STANDARD_STREAM in names:
        raise UsageError("standard input (-) must be the only input")
    named = _named_output(names, to)
    routes = [_Route(names[0], named)] if named else _routes(names, to)
    _check_collisions(routes)
    jobs = [_job(route, to, output_is_named=bool(named)) for route in routes]
    copies = [_Route(job.name, job.copy) for job in jobs if job.copy and job.copy != job.output]
    if copies:
        _check_collisions(routes + copies)
    return jobs


def _named_output(names: list[str], to: Destination) -> str | None:
    """Return the one file or stream to write, or None if outputs are named after their inputs."""
    first, output = names[0], to.output
    if output is None:
        if is_stream(first) and (to.in_place or len(names) > 1):
            raise UsageError(f"{first} is not a file; give it alone, with -o FILE or -o -")
        return STANDARD_STREAM if is_stream(first) else None

    taken = is_stream(output) or os.path.isfile(output)
    if len(names) > 1 or os.path.isdir(first):
        if taken or (extension_of(output) in WRITTEN_FORMATS and not os.path.isdir(output)):
            raise UsageError(f"-o must be a folder for a folder or several inputs, not {output}")
        return None
    if os.path.isdir(output) or not (taken or extension_of(output)):
        if is_stream(first):
            raise UsageError(f"{first} has no name to use in the folder {output}; name a file")
        return None
    if not is_stream(output):
        with checking_arguments():
            format_for(output, to.format, to.formats)
    return output


def _routes(names: list[str], to: Destination) -> list[_Route]:
    """Name an output after each input. A file that is given twice counts once."""
    if to.output and len(names) > 1:
        # The pattern * brings along the folder of an earlier run.
        names = [name for name in names if _identity(name) != _identity(to.output)]
    found = (route for name in names for route in _routes_of(name, to))
    routes = list({tuple(map(_identity, route)): route for route in found}.values())
    if to.output is None and not to.in_place:
        # The pattern *.png brings along the results of an earlier run.
        results = {_identity(output) for name, output in routes if name != output}
        routes = [route for route in routes if _identity(route.input) not in results]
    if not routes:
        raise UsageError(
            "every image is a link or in a format that holds no palette; use -o, not --in-place"
            if to.in_place
            else "there is no PNG or GIF, other than earlier results; use -o"
            if to.compressing
            else f"every image is an earlier result: its name ends in {to.suffix}"
        )
    return routes


def _routes_of(name: str, to: Destination) -> Iterator[_Route]:
    if not os.path.isdir(name):
        yield _Route(name, _output_for(name, os.path.basename(name), to))
        return
    whole = to.compressing and to.output is not None
    for path in images_in(name, without=to.output, everything=whole):
        if whole:
            yield _Route(path, _output_for(path, os.path.relpath(path, name), to))
        elif os.path.isdir(path) or not is_image_name(os.path.basename(path)):
            yield _Route(path, path)  # a folder that could not be listed, which fails in its turn
        elif _is_taken_from_folder(path, to):
            yield _Route(path, _output_for(path, os.path.relpath(path, name), to))


def _is_taken_from_folder(path: str, to: Destination) -> bool:
    if to.compressing and not to.format and extension_of(path) not in to.formats:
        return False
    if to.in_place:
        # A link may lead out of the folder. If it does not, its file is found anyway.
        formats = to.formats if to.compressing else IMAGE_FORMATS
        return extension_of(path) in formats and not (os.path.islink(path) or is_stream(path))
    is_earlier_result = os.path.splitext(path)[0].endswith(to.suffix)
    return to.output is not None or not is_earlier_result


def _output_for(path: str, relative: str, to: Destination) -> str:
    if to.in_place:
        return path
    if to.compressing and to.output and not (to.format and is_image_name(os.path.basename(path))):
        return os.path.join(to.output, relative)
    extension = "." + (to.format or ("gif" if extension_of(path) == ".gif" else "png"))
    if to.output is None:
        return os.path.splitext(path)[0] + to.suffix + extension
    return os.path.join(to.output, os.path.splitext(relative)[0] + extension)


def _identity(path: str) -> str:
    """Return a key that is equal for two names of one file, whether or not it exists yet."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real


def _check_collisions(routes: list[_Route]) -> None:
    inputs = {_identity(name) for name, _ in routes}
    writers: dict[str, str] = {}
    for name, output in routes:
        target = _identity(output)
        if target in writers:
            raise UsageError(f"{writers[target]} and {name} would both be written to {output}")
        if target in inputs and target != _identity(name):
            raise UsageError(f"{name} would be written over {output}, which is also an input")
        writers[target] = name


def _job(route: _Route, to: Destination, *, output_is_named: bool) -> Job:
    name, output = route
    job = Job(name, name, output, not is_stream(output) and _identity(name) == _identity(output))
    in_tree = to.compressing and bool(to.output) and not output_is_named and not job.in_place
    try:
        check_output(output, force=to.force or to.in_place)
        if in_tree and extension_of(name) == extension_of(output):
            job = job._replace(copy=output, in_tree=True)
            if os.path.isdir(name) or extension_of(name) not in to.formats:
                return job
        job = job._replace(source=source_for(name))
        header = read_header(job.source)
        if job.copy and header.format != to.formats[extension_of(name)].upper():
            return job
        if job.in_place:
            from .._files.image.replaceable import check_replaceable

            check_replaceable(name)
        if is_stream(output):
            format = to.format or ("gif" if header.format == "GIF" else "png")
        else:
            format = format_for(name if job.in_place else output, None, to.formats)
        if header.animated and format not in ANIMATION_FORMATS.values():
            raise ValueError(f"{name} is an animation, which can be written only as GIF or PNG")
    except UsageError:
        raise
    except Exception as error:  # No fault in one file may stop the others.
        return job._replace(problem=describe(error))

    copy = None
    if is_stream(output) or ((to.output or to.compressing) and header.format == format.upper()):
        copy = output
    elif to.output and to.skip_if_larger and not output_is_named:
        copy = os.path.splitext(output)[0] + _fitting_extension(name, header)
    if copy and not is_stream(copy) and _identity(copy) == _identity(name):
        copy = None
    return job._replace(format=format, header=header, copy=copy)


def _fitting_extension(name: str, header: Header) -> str:
    """Return the input's own extension, unless its contents are in another format."""
    format = "JPEG" if header.format == "MPO" else str(header.format)
    fits = Image.registered_extensions().get(extension_of(name)) == format
    return os.path.splitext(name)[1] if fits else "." + format.lower()
