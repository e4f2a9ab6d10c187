"""Parses the arguments, runs a command, and turns its errors into an exit status."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from gpudec._cli import doctor, export, import_, info, replace, sheet, verify, view
from gpudec._cli.report import FAILED, INTERRUPTED, UNAVAILABLE, Report
from gpudec._core.errors import BackendError, Error
from gpudec._core.version import __version__
from gpudec._families.registry import describe_families

_COMMANDS = {
    "info": info,
    "export": export,
    "view": view,
    "sheet": sheet,
    "replace": replace,
    "import": import_,
    "verify": verify,
    "doctor": doctor,
}


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_process()
    arguments = _parser().parse_args(argv)
    report = Report(quiet=arguments.quiet)
    try:
        with report:
            _COMMANDS[arguments.command].run(arguments, report)
            sys.stdout.flush()
    except Error as error:
        report.error(error)
        return UNAVAILABLE if isinstance(error, BackendError) else FAILED
    except KeyboardInterrupt:
        report.diagnose("interrupted")
        return INTERRUPTED
    except OSError as error:  # of stdout: every other file's is an Error by now
        if not isinstance(error, BrokenPipeError):
            report.diagnose(f"error: {error}")
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes it again
        return FAILED
    return FAILED if report.failures else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gpudec", description=f"Decode {describe_families()} textures.")
    parser.add_argument("--version", action="version", version=f"gpudec {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in _COMMANDS.items():
        # Without abbreviations, a new flag cannot break a script.
        subparser = commands.add_parser(name, help=command.HELP, description=command.HELP, allow_abbrev=False)
        subparser.add_argument("-q", "--quiet", action="store_true", help="no progress, warnings or summary")
        command.add_arguments(subparser)
    return parser


def _prepare_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core, in every worker
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa warns about each device that it cannot open
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with suppress(ValueError):  # outside the main thread
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
