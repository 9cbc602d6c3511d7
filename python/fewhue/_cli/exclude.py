"""`--exclude`: globs that match the end of a file's path, or of the path of one of its folders."""

import os
import re
import unicodedata
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from .console import UsageError


def excluder(globs: list[str], inputs: list[str]) -> Callable[[str], bool]:
    """Return the test for a path."""
    _check_quoted(globs, inputs)
    typed = (glob.strip("'") for glob in globs)  # Windows's cmd passes these quotes on.
    patterns = [_pattern(choice) for glob in typed if glob for choice in _choices(glob)]
    # The names of the folders in which the work merely lies must not exclude all of it.
    roots = [Path(name).parent for name in inputs if os.path.isabs(name) and os.path.isdir(name)]
    outer = {_parts(up) for root in (Path.cwd(), *roots) for up in (root, *root.parents)}

    def is_excluded(path: str) -> bool:
        for parts in {_parts(os.path.abspath(path)), _parts(os.path.realpath(path))}:
            while parts and parts not in outer:
                if any(_ends_with(parts, pattern) for pattern in patterns):
                    return True
                parts = parts[:-1]
        return False

    return is_excluded


def _check_quoted(globs: list[str], inputs: list[str]) -> None:
    """A shell makes inputs of all but a glob's first match, and those are then given twice."""
    if any(map(os.path.exists, globs)):
        seen: set[Path] = set()
        for path in sorted(Path(os.path.abspath(name)) for name in inputs):
            if not seen.isdisjoint((path, *path.parents)):
                raise UsageError(f"{path} is given twice; put the glob of --exclude in quotes")
            seen.add(path)


def _choices(glob: str) -> list[str]:
    """Return a glob, and all that its braces stand for."""
    if not (match := re.fullmatch(r"(.*)\{([^{}]*,[^{}]*)\}(.*)", glob)):
        return [glob]
    each = (match[1] + word + match[3] for word in match[2].split(","))
    return [glob, *(choice for one in each for choice in _choices(one))]


def _pattern(glob: str) -> tuple[str, ...]:
    glob = re.sub(r"(/\*\*)+/?$", "", glob.replace("\\", "/"))
    return _parts(os.path.abspath(glob) if re.match(r"\.\.?/", glob) else glob)


def _parts(path: str | Path) -> tuple[str, ...]:
    """Split a path alike on every system, so that one list of globs serves a whole team."""
    return tuple(re.findall(r"[^/\\]+", unicodedata.normalize("NFC", str(path).casefold())))


def _ends_with(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return set(pattern) <= {"**"}
    if pattern[-1] == "**":
        return _ends_with(parts, pattern[:-1]) or _ends_with(parts[:-1], pattern)
    is_alike = parts[-1] == pattern[-1] or fnmatchcase(parts[-1], pattern[-1])
    return is_alike and _ends_with(parts[:-1], pattern[:-1])
