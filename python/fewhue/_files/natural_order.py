"""The order in which people number files: frame2 before frame10."""

import os
import re

from .aliases import StrPath


def natural_key(path: StrPath) -> tuple[list[str | int], str]:
    """Return a sort key that compares runs of digits as numbers and ignores case."""
    text = os.fspath(path)
    # Splitting on a group puts text at even places and digits at odd ones, so keys always compare.
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text
