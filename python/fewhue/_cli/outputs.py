"""The rules for writing that all commands share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from .._files.base.atomic import atomic_output
from .console import UsageError, is_terminal
from .inputs import STANDARD_STREAM


def check_output(name: str, *, force: bool) -> None:
    """Refuse to overwrite a file unasked, or to write an image to a terminal."""
    if name == STANDARD_STREAM:
        if sys.__stdout__ is None:
            raise UsageError("standard output is closed; name a file with -o")
        if is_terminal(sys.stdout):
            raise UsageError("standard output is a terminal; redirect it, or name a file with -o")
    elif os.path.isfile(name):
        check_free(name, force=force)


def check_free(name: str, *, force: bool) -> None:
    """In a tree, a link or a FIFO is in the way too."""
    if os.path.lexists(name) and not force:
        raise FileExistsError(f"{name} exists; use --force to overwrite it")


def make_parent(name: str) -> None:
    if (folder := os.path.dirname(name)) and not os.path.exists(folder):
        os.makedirs(folder, exist_ok=True)


@contextmanager
def open_output(name: str) -> Iterator[IO[bytes]]:
    """Give standard output, or a file that appears only once it is complete."""
    if name == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        make_parent(name)
        with atomic_output(name) as file:
            yield file
