"""What the commands tell the user: exit statuses, one-line errors, progress and tables."""

import enum
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

EXPECTED_ERRORS = (OSError, ValueError, MemoryError)


class Exit(enum.IntEnum):
    """The exit statuses."""

    OK = 0
    FAILED = 1
    USAGE = 2
    TARGET_NOT_REACHED = 3
    INTERRUPTED = 130


class UsageError(Exception):
    """The arguments cannot work, whatever the images hold. Nothing has been written."""


@contextmanager
def checking_arguments() -> Iterator[None]:
    """Blame the library's refusals on the arguments."""
    try:
        yield
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(describe(error)) from None


def describe(error: BaseException) -> str:
    """Return an error as one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "not enough memory"
    return str(error) if isinstance(error, EXPECTED_ERRORS) else f"unexpected {error!r}"


def is_terminal(stream: TextIO) -> bool:
    """Tell a terminal from Windows's NUL, which claims to be one but is opened as a plain file."""
    if sys.platform == "win32" and stream.isatty():
        return not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO)
    return stream.isatty()


def complain(message: str) -> None:
    """Print a line on standard error, above the progress bar if there is one."""
    line = f"fewhue: {message}"
    write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
    with suppress(OSError):  # Having nobody to tell is no reason to stop.
        write(line, file=sys.stderr)


@contextmanager
def progress(total: int, unit: str, *, quiet: bool = False) -> Iterator[Callable[[], object]]:
    """Give a function to call after each step. Only a batch on a terminal shows a bar."""
    if quiet or total < 2 or not is_terminal(sys.stderr):
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False) as bar:
        yield bar.update


def size_text(count: int) -> str:
    """Return a number of bytes as people read it."""
    if count < 1000:
        return f"{count} B"
    return f"{count / 1e3:.1f} kB" if count < 999_950 else f"{count / 1e6:.1f} MB"


def counted(count: int, noun: str) -> str:
    """Return "1 file" or "2 files"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print a column of names and columns of numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers in rows:
        cells = (cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=True))
        print(name.ljust(widths[0]), *cells, sep="  ")
