"""`fewhue methods`: list the quantization methods, or explain some of them."""

import argparse
import json
import textwrap
from collections.abc import Mapping
from typing import Any

import fewhue

from .console import Exit, UsageError
from .options import Adder, flag_for

SUMMARY = "list the quantization methods and their options"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = Adder(parser)
    add("names NAME", "explain these methods in full", nargs="*")
    add("--json", "print everything as JSON")


def run(arguments: argparse.Namespace) -> Exit:
    known = fewhue.methods()
    for name in arguments.names:
        if name not in known:
            raise UsageError(f"there is no method {name!r}; choose from {', '.join(known)}")
    if arguments.json:
        print(json.dumps({name: known[name] for name in arguments.names or known}, indent=2))
    elif arguments.names:
        print("\n\n".join(_explanation(name, known[name]) for name in arguments.names))
    else:
        width = max(map(len, known)) + 2
        for name, method in known.items():
            print(_wrapped(method["summary"], name.ljust(width)))
            if flags := " ".join(map(flag_for, method["options"])):
                print(_wrapped(flags, " " * width))
        print("\n`fewhue methods NAME` gives a method's source and explains its options.")
    return Exit.OK


def _explanation(name: str, method: Mapping[str, Any]) -> str:
    lines = [_wrapped(method["summary"], f"{name}: ")]
    if method["reference"]:
        lines.append(_wrapped(method["reference"], "  Source: "))
    if method["warm_start"]:
        lines.append("  --start FILE\n      Go on learning from a palette.")
    for keyword, option in method["options"].items():
        allowed = (
            "|".join(option["choices"] or ())
            or f"{option['minimum']:.10g}..{option['maximum']:.10g}"
        )
        default = "" if option["default"] is None else f" (default: {option['default']})"
        lines.append(f"  {flag_for(keyword)} {allowed}{default}")
        lines.append(_wrapped(option["summary"], " " * 6))
    return "\n".join(lines)


def _wrapped(text: str, label: str) -> str:
    return textwrap.fill(
        text, 100, break_on_hyphens=False, initial_indent=label, subsequent_indent=" " * len(label)
    )
