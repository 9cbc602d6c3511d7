"""Planning a whole tree for `compress -o DIR`, in which every file has its place."""

import os
import stat
from collections.abc import Iterator
from contextlib import nullcontext, suppress

from .._files.base.names import extension_of, is_image_name, natural_key
from .._files.image.opening import read_header
from .console import UsageError
from .inputs import is_stream
from .job import (
    Destination,
    Job,
    bare,
    check_collisions,
    distinct,
    folded,
    looked_into,
    passed_over,
)
from .outputs import check_free
from .plan import without_output

_VERSION_CONTROL = {".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul"}


def plan_tree(names: list[str], to: Destination) -> tuple[list[Job], list[Job]]:
    """Return the files, and the folders with each before those in it. Or raise UsageError."""
    found = distinct(job for name in without_output(names, to) for job in _jobs_of(name, to))
    folders = [job for job in found if job.is_folder and not job.in_place]
    files = [job if job.problem else _planned(job, to) for job in found if not job.is_folder]
    if not files and len(found) < 2:
        raise UsageError(f"{names[0]}: no images in this folder")
    # Two folders may be merged into one, but no file may take a folder's place.
    check_collisions([*files, *{j.keys[1]: j for j in folders if j.output != to.output}.values()])
    return [j for j in files if j.in_tree or j.header or j.problem or j.skipped], folders


def _jobs_of(name: str, to: Destination) -> Iterator[Job]:
    """What the user names is followed if it is a link, and is not hidden."""
    assert to.output
    if os.path.isdir(name):
        root = Job.of(name, to.output)
        yield from _walk(root, root.keys[1], to)
    else:
        output = os.path.join(to.output, _output_name(name, to))
        yield Job.of(name, output)._replace(is_node=is_stream(name))


def _walk(folder: Job, output_key: str, to: Destination) -> Iterator[Job]:
    try:
        is_plain = os.path.isdir(folder.output) and not os.path.islink(folder.output)
        if folder.output != to.output and not is_plain:
            check_free(folder.output, force=to.force)
        with os.scandir(folder.name) as listing:
            items = sorted(listing, key=lambda item: natural_key(item.name))
    except OSError as error:
        yield folder._replace(problem=error)
        return
    yield folder._replace(is_folder=True)
    for item in items:
        is_hidden = folder.is_hidden or item.name.startswith(".")
        name = item.name if is_hidden or not os.path.isfile(item) else _output_name(item.path, to)
        # Links are replaced and not followed, so the keys must not follow them either.
        own, target = map(os.path.join, folder.keys, (folded(item.name), folded(name)))
        if item.name in _VERSION_CONTROL or own == output_key:
            continue
        output = os.path.join(folder.output, name)
        job = Job(item.path, output, (own, target), own == target, item.path, is_hidden=is_hidden)
        if item.is_dir(follow_symlinks=False):
            yield from _walk(job, output_key, to)
        elif item.is_file(follow_symlinks=False) or name != item.name:
            yield job  # A link to a converted file would dangle.
        elif item.is_symlink() or stat.S_ISFIFO(item.stat().st_mode):  # not a socket or a device
            yield job._replace(is_node=True)


def _output_name(path: str, to: Destination) -> str:
    name = os.path.basename(path)
    is_converted = to.format and is_image_name(name) and not to.excludes(path)
    return f"{os.path.splitext(name)[0]}.{to.format}" if is_converted else name


def _planned(job: Job, to: Destination) -> Job:
    format = None if job.is_node else to.formats.get(extension_of(job.output))
    if job.in_place:
        is_taken = format and not job.is_hidden
        return (passed_over(job, to) or looked_into(job, to)) if is_taken else job
    job = job._replace(copy=job.output, in_tree=True)
    if skipped := passed_over(job, to):
        return skipped
    try:
        check_free(job.output, force=to.force)
        if extension_of(job.name) != extension_of(job.output):
            return looked_into(job._replace(copy=None), to)
        # A hidden file need not be what its name says, as macOS's ._photo.png is not.
        with suppress(ValueError) if job.is_hidden else nullcontext():
            if format and (header := read_header(job.name)).format == format.upper():
                return job._replace(format=format, header=header)
    except Exception as error:  # No fault in one file may stop the others.
        return job._replace(problem=bare(error))
    return job
