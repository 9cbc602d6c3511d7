"""Planning a whole tree for `compress -o DIR`, in which every file has its place."""

import os
import stat
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import NamedTuple

from .._files.base.names import extension_of, is_image_name, natural_key
from .._files.image.opening import read_header
from .console import UsageError
from .inputs import is_stream
from .job import Destination, Job, Route, bare, check_collisions, folded, image_job, passed_over
from .mirror import check_free
from .plan import without_output

_VERSION_CONTROL = {".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul"}


class _Entry(NamedTuple):
    route: Route
    is_folder: bool = False
    is_node: bool = False  # a link or a FIFO
    is_hidden: bool = False
    problem: Exception | None = None


def plan_tree(names: list[str], to: Destination) -> tuple[list[Job], list[Route]]:
    """Return the jobs, and the folders with each before those in it. Or raise UsageError."""
    found = (entry for name in without_output(names, to) for entry in _entries_of(name, to))
    entries = list({(e.route.input_key, e.route.output_key): e for e in found}.values())
    folders = [e.route for e in entries if e.is_folder and not e.route.in_place]
    files = [e for e in entries if not e.is_folder]
    if not files and len(entries) < 2:
        raise UsageError(f"{names[0]}: no images in this folder")
    jobs = [job for entry in files if (job := _job(entry, to))]
    # Two folders may be merged into one, but no file may take a folder's place.
    inner = {route.output_key: route for route in folders if route.output != to.output}
    check_collisions([entry.route for entry in files] + list(inner.values()), jobs)
    return jobs, folders


def _entries_of(name: str, to: Destination) -> Iterator[_Entry]:
    """What the user names is followed if it is a link, and is not hidden."""
    assert to.output
    if os.path.isdir(name):
        root = Route.of(name, to.output)
        yield from _walk(root, root.output_key, False, to)
    else:
        output = os.path.join(to.output, _output_name(name, to))
        yield _Entry(Route.of(name, output), is_node=is_stream(name))


def _walk(folder: Route, excluded: str, in_hidden: bool, to: Destination) -> Iterator[_Entry]:
    try:
        if folder.output != to.output and not _is_plain_folder(folder.output):
            check_free(folder.output, force=to.force)
        with os.scandir(folder.input) as listing:
            items = sorted(listing, key=lambda item: natural_key(item.name))
    except OSError as error:
        yield _Entry(folder, problem=error)
        return
    yield _Entry(folder, is_folder=True)
    for item in items:
        is_hidden = in_hidden or item.name.startswith(".")
        is_folder = item.is_dir(follow_symlinks=False)
        name = item.name if is_hidden or not os.path.isfile(item) else _output_name(item.path, to)
        # Links are replaced and not followed, so the keys must not follow them either.
        route = Route(
            item.path,
            os.path.join(folder.output, name),
            os.path.join(folder.input_key, folded(item.name)),
            os.path.join(folder.output_key, folded(name)),
        )
        if item.name in _VERSION_CONTROL or route.input_key == excluded:
            continue
        if is_folder:
            yield from _walk(route, excluded, is_hidden, to)
        elif item.is_file(follow_symlinks=False) or name != item.name:
            yield _Entry(route, is_hidden=is_hidden)  # A link to a converted file would dangle.
        elif item.is_symlink() or stat.S_ISFIFO(item.stat().st_mode):  # not a socket or a device
            yield _Entry(route, is_node=True)


def _is_plain_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _output_name(path: str, to: Destination) -> str:
    name = os.path.basename(path)
    is_converted = to.format and is_image_name(name) and not to.excludes(path)
    return f"{os.path.splitext(name)[0]}.{to.format}" if is_converted else name


def _job(entry: _Entry, to: Destination) -> Job | None:
    route = entry.route
    name, output = route.input, route.output
    is_converted = extension_of(name) != extension_of(output)
    format = None if entry.is_node else to.formats.get(extension_of(output))
    if entry.problem:
        return Job(name, name, output, problem=entry.problem)
    if route.input_key == route.output_key:
        return image_job(route, to) if format and not entry.is_hidden else None
    job = Job(name, name, output, copy=output, in_tree=True, is_node=entry.is_node)
    if skipped := passed_over(job, to):
        return skipped
    try:
        check_free(output, force=to.force)
        if is_converted:
            return image_job(route, to)._replace(in_tree=True)
        # A hidden file need not be what its name says, as macOS's ._photo.png is not.
        with suppress(ValueError) if entry.is_hidden else nullcontext():
            if format and (header := read_header(name)).format == format.upper():
                return job._replace(format=format, header=header, is_hidden=entry.is_hidden)
    except Exception as error:  # No fault in one file may stop the others.
        return job._replace(problem=bare(error))
    return job
