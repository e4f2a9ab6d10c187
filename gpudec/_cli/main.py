"""Parses the arguments, runs a command, and turns its errors into an exit status."""

import argparse
import errno
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from keyword import iskeyword

from gpudec._cli.commands import COMMANDS
from gpudec._cli.terminal import FAILED, INTERRUPTED, UNAVAILABLE, Terminal
from gpudec._core.errors import BackendError, Error
from gpudec._core.processes.cores import CORES, count_cores
from gpudec._core.processes.notices import notices_to
from gpudec._core.version import __version__
from gpudec._files.registry import describe_file_types
from gpudec._plugins.loading import loaded

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main(argv: Sequence[str] | None = None, *, home: str = "") -> int:
    """`home` is where the viewer's pictures go by default, if that is not the current folder."""
    _prepare_process()
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    arguments.home = home
    terminal = Terminal(quiet=arguments.quiet)
    CORES.count = getattr(arguments, "jobs", None) or count_cores()
    try:
        with terminal, _warnings_in(terminal), loaded(arguments.plugin):
            status: int | None = arguments.run(arguments, terminal)
            sys.stdout.flush()
    except Error as error:
        terminal.error(error)
        return UNAVAILABLE if isinstance(error, BackendError) else FAILED
    except KeyboardInterrupt:
        terminal.diagnose("interrupted")
        return INTERRUPTED
    except OSError as error:  # of stdout or stderr: every other file's is an Error by now
        with suppress(OSError):
            if error.errno not in _CLOSED_PIPE or error.filename:
                terminal.diagnose(f"error: {error}")
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes it again
        return FAILED
    return FAILED if terminal.failures else status or 0


class _Help(argparse.HelpFormatter):
    def _fill_text(self, text: str, width: int, indent: str) -> str:
        """Examples keep their lines."""
        return text if "\n" in text else super()._fill_text(text, width, indent)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="gpudec", description=f"Decode {describe_file_types()} textures.")
    parser.add_argument("--version", action="version", version=f"gpudec {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    asked_for = next((word for word in argv if not word.startswith("-")), None)
    is_command_first = asked_for in COMMANDS and asked_for == argv[0]
    for name, (purpose, examples) in COMMANDS.items():
        if is_command_first and name != asked_for:
            continue  # nothing will list the others, and a parser is slow to make
        # Without abbreviations, a new flag cannot break a script.
        subparser = commands.add_parser(
            name, help=purpose, description=purpose, allow_abbrev=False, formatter_class=_Help
        )
        if name == asked_for:  # only that one's module is loaded
            command = import_module(f"gpudec._cli.commands.{name}" + "_" * iskeyword(name))
            subparser.epilog = "\n".join(["examples:", *(f"  gpudec {name} {each}".rstrip() for each in examples)])
            subparser.add_argument("-q", "--quiet", action="store_true", help="no progress, warnings or summary")
            subparser.add_argument(
                "--plugin", action="append", default=[], metavar="FILE", help="Python that teaches gpudec a format"
            )
            subparser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
            subparser.set_defaults(run=command.run)
            command.add_arguments(subparser)
    if asked_for and asked_for == argv[0] and asked_for not in COMMANDS:
        from difflib import get_close_matches

        for nearest in get_close_matches(asked_for.lower(), COMMANDS, n=1):
            parser.error(f"there is no command {asked_for!r}; did you mean `gpudec {nearest}`?")
    return parser.parse_args(argv)


@contextmanager
def _warnings_in(terminal: Terminal) -> Iterator[None]:
    """The library's are lines like the command's own."""
    with warnings.catch_warnings(), notices_to(terminal.warn):
        warnings.showwarning = lambda message, *_: terminal.warn(str(message))
        yield


def _prepare_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core, in every worker
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa warns about each device that it cannot open
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a file its code page, which lacks most names
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    with suppress(ValueError):  # outside the main thread
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
