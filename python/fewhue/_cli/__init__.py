"""The `fewhue` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import functools
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from importlib import import_module

import fewhue

from .._files.base.names import is_image_name
from .console import EXPECTED_ERRORS, Exit, UsageError, complain, describe

_COMMANDS = ("compress", "quantize", "palette", "animate", "compare", "methods", "sample")
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# Without a width, argparse imports three compressors on every run to ask shutil for one.
_Formatter = functools.partial(argparse.HelpFormatter, width=80)
_Parser = functools.partial(argparse.ArgumentParser, allow_abbrev=False, formatter_class=_Formatter)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv`, act as the whole process."""
    if argv is None:
        _prepare_process()
    arguments = _parse(sys.argv[1:] if argv is None else list(argv))
    if sys.platform == "win32" and "inputs" in arguments:
        from .inputs import matching

        arguments.inputs = [name for pattern in arguments.inputs for name in matching(pattern)]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            status = arguments.run(arguments)
        sys.stdout.flush()
        return int(status)
    except UsageError as error:
        complain(str(error))
        return Exit.USAGE
    except BrokenPipeError:
        return Exit.FAILED  # The reader has gone.
    except EXPECTED_ERRORS as error:
        complain(describe(error))
        return Exit.FAILED
    except KeyboardInterrupt:
        complain("interrupted")
        if argv is None and threading.active_count() > 1:
            os._exit(Exit.INTERRUPTED)  # Workers write no outputs, so they need not finish.
        return Exit.INTERRUPTED
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Without this, Python fails once more as it flushes at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _prepare_process() -> None:
    gc.freeze()  # Spares every collection, and the exit, a walk through the imported modules.
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    # The null device takes a closed stream's number, which an output file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for file names


def _stop(*_: object) -> None:
    """Clean up as for Ctrl-C, which a second signal must not cut short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _parse(argv: list[str]) -> argparse.Namespace:
    # A hook or a pattern may bring along a picture whose name reads as an option.
    argv = [
        f"./{w}" if w[:1] == "-" and os.path.isfile(w) and is_image_name(w) else w for w in argv
    ]
    first = argv[0] if argv else "--help"
    is_word = first.isalnum() and not os.path.exists(first)  # perhaps a mistyped command
    if first not in (*_COMMANDS, "-h", "--help", "--version") and not is_word:
        argv = ["compress", *argv]
    if argv and argv[0] in _COMMANDS:  # The other commands are then not even imported.
        module = import_module(f".{argv[0]}", __name__)
        command = _Parser(prog=f"fewhue {argv[0]}", description=module.SUMMARY)
        module.add_arguments(command)
        # Only a command's own parser lets options stand between its inputs.
        parse = command.parse_args if "--" in argv else command.parse_intermixed_args
        return parse(argv[1:], argparse.Namespace(run=module.run))
    parser = _Parser(prog="fewhue", description="Make images smaller, or reduce their colours.")
    parser.add_argument("--version", action="version", version=f"fewhue {fewhue.__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        choices.add_parser(name, help=import_module(f".{name}", __name__).SUMMARY)
    return parser.parse_args(argv)  # It prints the help, the version or an error, and exits.
