"""Making the files, links and folders of a tree as `cp -a` would.

Nothing here writes through a link in the output, which an earlier run may have put there.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from .._files.base.atomic import copy_access, open_private, replacing
from .job import Job
from .outputs import check_free, make_parent


@contextmanager
def folders_made(folders: list[Job], root: str, *, force: bool) -> Iterator[None]:
    """Make the folders, and give them their rights afterwards, since those may forbid writing."""
    with ExitStack() as afterwards:
        for original, copy, *_ in folders:
            if copy == root and os.path.isdir(root):
                original = root  # The user's own folder, such as /tmp, keeps its rights.
            elif os.path.islink(copy) or (os.path.lexists(copy) and not os.path.isdir(copy)):
                check_free(copy, force=force)
                os.remove(copy)
            status = os.stat(original)
            if not os.path.isdir(copy):
                make_parent(copy.rstrip("/" + os.sep))
                os.makedirs(copy, stat.S_IRWXU, exist_ok=True)
            elif not force or (original == root and os.access(root, os.W_OK)):
                continue
            with suppress(OSError):  # Writing in it will tell.
                os.chmod(copy, os.stat(copy).st_mode | stat.S_IRWXU)
            afterwards.callback(_copy_status, status, original, copy)
        yield


@contextmanager
def file_like(original: str, name: str, *, force: bool, same_time: bool) -> Iterator[IO[bytes]]:
    """Give a file that appears once it is complete, with the original's access rights."""
    status = os.stat(original)
    with _taking_place(name, force) as temporary:
        with open(temporary, "xb", opener=open_private) as file:
            yield file
        (_copy_status if same_time else copy_access)(status, original, temporary)


def copy_node(original: str, name: str, *, force: bool) -> None:
    """Make a link or a FIFO again."""
    status = os.lstat(original)
    if stat.S_ISLNK(status.st_mode):
        with _taking_place(name, force) as temporary:
            os.symlink(os.readlink(original), temporary, os.path.isdir(original))
    elif sys.platform != "win32" and stat.S_ISFIFO(status.st_mode):
        with _taking_place(name, force) as temporary:
            os.mkfifo(temporary, 0o600)
            _copy_status(status, original, temporary)


@contextmanager
def _taking_place(name: str, force: bool) -> Iterator[str]:
    check_free(name, force=force)  # It may have appeared since the plan.
    make_parent(name)
    with replacing(name, name) as temporary:
        yield temporary
        if sys.platform == "win32" and os.path.lexists(name):
            # Windows replaces neither a read-only file nor a link to a folder.
            if os.path.islink(name):
                os.remove(name)
            else:
                os.chmod(name, stat.S_IWRITE)


def _copy_status(status: os.stat_result, original: str, path: str) -> None:
    with suppress(OSError):  # Only its owner may set the times.
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    copy_access(status, original, path)
