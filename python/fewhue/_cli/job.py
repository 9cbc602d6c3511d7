"""One input and its output, and what a look into the input says of the work on it."""

import argparse
import os
import stat
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import IO, Literal, NamedTuple

from PIL import Image

from .._files.base.names import ANIMATION_FORMATS, extension_of, format_for
from .._files.base.source import WouldLoseError
from .._files.image.opening import Header, read_header
from .console import UsageError
from .inputs import is_stream, source_for
from .outputs import check_output


class Destination(NamedTuple):
    """Where the user asked for the results to go, and on what terms."""

    output: str | None
    suffix: str
    format: str | None
    in_place: bool
    force: bool
    skip_if_larger: bool
    formats: Mapping[str, str]  # those that the command writes, by their extensions
    guards_depth: bool = False  # The command itself sees to it that no 16-bit samples are lost.
    max_bytes: int | None = None
    check: bool = False  # It is a run in place that writes nothing.
    update: bool = False
    keep_time: bool = False
    excludes: Callable[[str], bool] = lambda path: False

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Destination":
        return cls(**{name: getattr(arguments, name) for name in cls._fields if name in arguments})


class Job(NamedTuple):
    """One input and its output. With a `problem`, there is nothing to do but report it.

    With neither a `problem` nor a `header`, the input is only copied.
    """

    name: str
    output: str
    keys: tuple[str, str]  # the `identity` of each
    in_place: bool
    source: str | IO[bytes]
    format: str = ""
    header: Header | None = None
    problem: Exception | None = None
    copy: str | None = None  # where the input goes if it stands in for the result
    in_tree: bool = False  # Its output gets its access rights.
    is_hidden: bool = False  # It is in a tree, and keeps its pixels.
    is_node: bool = False  # It is a link or a FIFO in a tree, which is made again and never read.
    is_folder: bool = False
    skipped: Literal["excluded", "up-to-date", None] = None  # Only its `copy` is still to be made.

    @classmethod
    def of(cls, name: str, output: str) -> "Job":
        keys = identity(name), identity(output)
        return cls(name, output, keys, keys[0] == keys[1] and not is_stream(output), name)

    @property
    def is_mirrored(self) -> bool:
        """Whether it goes under its own name into a tree, which must come out whole."""
        return self.in_tree and self.copy == self.output


def identity(path: str) -> str:
    """Return a key that is equal for two names of one file, whether or not it exists yet."""
    return folded(os.path.realpath(path))


def folded(path: str) -> str:
    return path.casefold() if sys.platform in ("darwin", "win32") else path


def distinct(jobs: Iterable[Job]) -> list[Job]:
    """A file that is given twice counts once."""
    return list({job.keys: job for job in jobs}.values())


def check_collisions(jobs: list[Job]) -> None:
    """Refuse a run whose outputs would write over each other or over an input."""
    copies = [Job.of(job.name, job.copy) for job in jobs if job.copy and job.copy != job.output]
    inputs = {job.keys[0] for job in jobs}
    writers: dict[str, str] = {}
    for name, output, (own, target), *_ in jobs + copies:
        if target in writers:
            raise UsageError(f"{writers[target]} and {name} would both be written to {output}")
        if target in inputs and target != own:
            raise UsageError(f"{name} would be written over {output}, which is also an input")
        writers[target] = name


def passed_over(job: Job, to: Destination) -> Job | None:
    """Return what is left of a job whose input is excluded, or is no newer than its output."""
    is_excluded = to.excludes(job.name)
    if to.update and job.in_place and not is_excluded:
        raise UsageError(f"--update cannot write {job.name} over itself; use --in-place")
    if to.update and not job.in_place:
        with suppress(OSError):
            before = os.stat(job.name, follow_symlinks=not job.is_node)
            after = os.stat(job.output, follow_symlinks=not job.in_tree)
            is_alike = stat.S_IFMT(before.st_mode) == stat.S_IFMT(after.st_mode)
            # A file that is newly excluded must take the place of its result.
            is_alike &= not is_excluded or before.st_size == after.st_size
            if job.in_tree:  # A link on the way to the output is about to be replaced.
                is_alike &= identity(os.path.dirname(job.output)) == os.path.dirname(job.keys[1])
            if is_alike and before.st_mtime_ns <= after.st_mtime_ns:
                return job._replace(skipped="up-to-date", copy=None)
    if not is_excluded:
        return None
    if extension_of(job.name) != extension_of(job.output) and not is_stream(job.output):
        raise UsageError(f"{job.name} is excluded, so it cannot be converted to {job.output}")
    return job._replace(skipped="excluded", copy=None if job.in_place else job.output)


def looked_into(job: Job, to: Destination, *, output_is_named: bool = False) -> Job:
    """Look into an image. What is wrong with it becomes the problem of its job alone."""
    name, output = job.name, job.output
    try:
        check_output(output, force=to.force or to.in_place)
        job = job._replace(source=source_for(name))
        header = read_header(job.source)
        if job.in_place:
            from .._files.image.replaceable import check_replaceable

            check_replaceable(name, any_depth=to.guards_depth)
        if is_stream(output):
            format = to.format or ("gif" if header.format == "GIF" else "png")
        elif job.in_place and extension_of(name) not in to.formats:
            raise WouldLoseError(f"{name}: this command does not write its format; use -o")
        else:
            format = format_for(name if job.in_place else output, None, to.formats)
        if header.animated and format not in ANIMATION_FORMATS.values():
            raise ValueError(f"{name} is an animation, which can be written only as GIF or PNG")
    except UsageError:
        raise
    except Exception as error:  # No fault in one file may stop the others.
        return job._replace(problem=bare(error))

    copy = None
    if is_stream(output) or (to.output and header.format == format.upper()):
        copy = output
    elif to.output and to.skip_if_larger and not output_is_named:
        copy = os.path.splitext(output)[0] + _fitting_extension(name, header)
    if copy and not is_stream(copy) and identity(copy) == job.keys[0]:
        copy = None
    return job._replace(format=format, header=header, copy=copy)


def bare(error: Exception) -> Exception:
    """Return an error without the frames that it came through, which hold its file's data."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


def _fitting_extension(name: str, header: Header) -> str:
    """Return the input's own extension, unless its contents are in another format."""
    format = "JPEG" if header.format == "MPO" else str(header.format)
    fits = Image.registered_extensions().get(extension_of(name)) == format
    return os.path.splitext(name)[1] if fits else "." + format.lower()
