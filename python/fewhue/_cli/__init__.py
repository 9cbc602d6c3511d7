"""The `fewhue` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence

import fewhue

from . import animate, compare, methods, palette, quantize, sample
from .console import EXPECTED_ERRORS, Exit, UsageError, complain, describe

_COMMANDS = {
    "quantize": quantize,
    "palette": palette,
    "animate": animate,
    "compare": compare,
    "methods": methods,
    "sample": sample,
}
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv`, act as the whole process."""
    if argv is None:
        _prepare_process()
    arguments = _parse(sys.argv[1:] if argv is None else list(argv))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.simplefilter("ignore", fewhue.TargetNotReachedWarning)  # told per file
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            status = _COMMANDS[arguments.command].run(arguments)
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
    parser = argparse.ArgumentParser(
        prog="fewhue", description="Reduce images to at most 256 colours.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"fewhue {fewhue.__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    parsers = {}
    for name, module in _COMMANDS.items():
        parsers[name] = choices.add_parser(
            name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False
        )
        module.add_arguments(parsers[name])
    if argv and argv[0] in parsers:
        # Only a command's own parser lets options stand between its inputs.
        command, namespace = parsers[argv[0]], argparse.Namespace(command=argv[0])
        parse = command.parse_args if "--" in argv else command.parse_intermixed_args
        return parse(argv[1:], namespace)
    return parser.parse_args(argv)
