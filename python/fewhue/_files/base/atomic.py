"""Writing a file completely or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from .aliases import Target

_ACCESS_LISTS = {"system.posix_acl_access", "system.nfs4_acl"}


@contextmanager
def atomic_output(path: Target) -> Iterator[IO[bytes]]:
    """Give a binary file that takes the place of `path` if the block ends without an exception.

    A file that is replaced keeps its access rights, and a symbolic link keeps pointing at it.
    A file that is open already is given as it is.
    """
    if not isinstance(path, str | bytes | os.PathLike):
        if not hasattr(path, "write"):
            raise TypeError(f"the output must be a path or a binary file, not {path!r}")
        yield path
        return
    try:
        existing = os.stat(path)
    except FileNotFoundError:
        existing = None
    if existing and not stat.S_ISREG(existing.st_mode):
        # A device or a pipe must be written to, not replaced. A folder raises here.
        with open(path, "wb") as file:
            yield file
        return
    if existing and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))

    target = os.path.realpath(path)
    with (
        replacing(target, os.fspath(path)) as temporary,
        open(temporary, "xb", opener=open_private if existing else None) as file,
    ):
        if existing:
            copy_access(existing, target, temporary)
            has_list = _attributes(target) & _ACCESS_LISTS
            group_matters = has_list or (existing.st_mode >> 3 ^ existing.st_mode) & 0o7
            if group_matters and os.stat(temporary).st_gid != existing.st_gid:
                raise PermissionError(errno.EPERM, "its group cannot be kept by this user", path)
        yield file
        if existing:
            # Otherwise a power cut could lose both the old contents and the new.
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def replacing(target: str, shown_as: str) -> Iterator[str]:
    """Give a free name, and move what the block makes there to `target`, even over a link."""
    temporary = os.path.join(os.path.dirname(target), f".fewhue-{os.urandom(8).hex()}.tmp")
    try:
        yield temporary
        os.replace(temporary, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and temporary in (error.filename, error.filename2):
            raise OSError(error.errno, error.strerror, shown_as) from None
        raise


def open_private(path: str, flags: int) -> int:
    """An `opener` for a file that nobody else may open until it has its access rights."""
    return os.open(path, flags, 0o600)


def copy_access(status: os.stat_result, original: str, path: str) -> None:
    """Give `path` the original's rights, and its owner and group where this user may."""
    attributes, mode = _attributes(original), stat.S_IMODE(status.st_mode)
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):  # The group can often be kept where the owner cannot.
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
        if (now := os.stat(path)).st_uid != status.st_uid or now.st_gid != status.st_gid:
            mode &= ~(stat.S_ISUID | stat.S_ISGID)  # They would lend out someone else's rights.
    for name in (_attributes(path) - attributes) & _ACCESS_LISTS:  # inherited from the folder
        os.removexattr(path, name)
    for name in attributes:
        # Without its access list, the list's mask would become the group's permission.
        with nullcontext() if name in _ACCESS_LISTS else suppress(OSError):
            os.setxattr(path, name, os.getxattr(original, name))
    with suppress(OSError):  # Some file systems have no permissions.
        os.chmod(path, mode)


def _attributes(path: str) -> set[str]:
    """Name a file's extended attributes, which Python offers only on Linux."""
    try:
        return set(os.listxattr(path))
    except (AttributeError, OSError):
        return set()
