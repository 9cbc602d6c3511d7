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
    temporary = os.path.join(os.path.dirname(target), f".fewhue-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if existing:
                _copy_access(existing, target, temporary)
            yield file
            if existing:
                # Otherwise a power cut could lose both the old contents and the new.
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.filename == temporary:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _copy_access(status: os.stat_result, original: str, path: str) -> None:
    """Give a new file the original's owner where this user may, and nobody any new access."""
    attributes = _attributes(original)
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):  # The group can often be kept where the owner cannot.
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
        group_matters = attributes & _ACCESS_LISTS or (status.st_mode >> 3 ^ status.st_mode) & 0o7
        if group_matters and os.stat(path).st_gid != status.st_gid:
            raise PermissionError(errno.EPERM, "its group cannot be kept by this user", path)
    for name in (_attributes(path) - attributes) & _ACCESS_LISTS:  # inherited from the folder
        os.removexattr(path, name)
    for name in attributes:
        # Without its access list, the list's mask would become the group's permission.
        with nullcontext() if name in _ACCESS_LISTS else suppress(OSError):
            os.setxattr(path, name, os.getxattr(original, name))
    with suppress(OSError):  # Some file systems have no permissions.
        os.chmod(path, stat.S_IMODE(status.st_mode))


def _attributes(path: str) -> set[str]:
    """Name a file's extended attributes, which Python offers only on Linux."""
    try:
        return set(os.listxattr(path))
    except (AttributeError, OSError):
        return set()
