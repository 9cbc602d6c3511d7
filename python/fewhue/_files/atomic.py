"""Writing a file completely or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from .aliases import StrPath


@contextmanager
def atomic_output(path: StrPath) -> Iterator[BinaryIO]:
    """Give a binary file that takes the place of `path` if the block ends without an exception.

    A file that is replaced keeps its permissions, and a symbolic link keeps pointing at it.
    """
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
                _copy_access(existing, temporary)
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


def _copy_access(original: os.stat_result, path: str) -> None:
    """Copy owner and permissions, as far as this user and this file system allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, original.st_uid, original.st_gid)
    with suppress(OSError):
        os.chmod(path, stat.S_IMODE(original.st_mode))
