"""Parses the arguments, runs a command, and turns its errors into an exit status."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from keyword import iskeyword

from gpudec._cli.report import FAILED, INTERRUPTED, UNAVAILABLE, Report
from gpudec._core.cores import CORES
from gpudec._core.errors import BackendError, Error
from gpudec._core.version import __version__
from gpudec._families.registry import describe_families

# Each has a module here, with `add_arguments` and `run`. Only the one that is asked for is loaded.
_COMMANDS = {
    "info": "list textures and palettes",
    "export": "write textures as pictures",
    "view": "browse textures in a window",
    "find": "list the textures that look most like a picture",
    "sheet": "make labelled pages of thumbnails",
    "replace": "put a picture in a texture's place, in a copy of its file",
    "import": "put every picture edited since an export into a copy of its source",
    "pack": "turn an export's pictures into a texture pack for an emulator",
    "create": "make a new texture or archive from pictures",
    "raw": "decode data that has no header, guess its layout, or put a picture back into it",
    "verify": "decode on both backends and compare every level",
    "doctor": "show the devices, each backend's speed, the one chosen and why, and what to install",
}


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_process()
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    report = Report(quiet=arguments.quiet)
    try:
        with report, CORES.with_processes(getattr(arguments, "jobs", None)):
            arguments.run(arguments, report)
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


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="gpudec", description=f"Decode {describe_families()} textures.")
    parser.add_argument("--version", action="version", version=f"gpudec {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    asked_for = next((word for word in argv if not word.startswith("-")), None)
    for name, purpose in _COMMANDS.items():
        # Without abbreviations, a new flag cannot break a script.
        subparser = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name == asked_for:
            command = import_module(f"gpudec._cli.{name}_" if iskeyword(name) else f"gpudec._cli.{name}")
            subparser.add_argument("-q", "--quiet", action="store_true", help="no progress, warnings or summary")
            subparser.set_defaults(run=command.run)
            command.add_arguments(subparser)
    return parser.parse_args(argv)


def _prepare_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core, in every worker
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa warns about each device that it cannot open
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with suppress(ValueError):  # outside the main thread
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
