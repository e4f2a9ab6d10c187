"""A crash leaves a log and a message. Edits are files in the export folder, so it loses none."""

import faulthandler
import os
import platform
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from gpudec._core import files, fs
from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._core.version import __version__
from gpudec._viewer.settings import settings_folder


class CrashError(Error):
    pass


def log_crash(error: BaseException) -> str:
    """Returns what to tell the user."""
    advice = _log("".join(traceback.format_exception(error)))
    return f"gpudec ran into a fault of its own ({type(error).__name__}). {advice}"


def show_message(text: str) -> None:
    """In the system's own box, if it has one."""
    with suppress(Exception):  # each system's dialogs fail in their own way
        import xdialog

        xdialog.error("gpudec", text)


@contextmanager
def reporting_crashes(warn: Callable[[str], object]) -> Iterator[None]:
    """A crash in a driver ends the process at once, so `warn` hears of it the next time."""
    native = os.path.join(settings_folder(), "running.log")
    with ExitStack() as cleanup:
        with suppress(OSError):
            files.make_folder_of(native)
            cleanup.callback(files.remove_quietly, native)
            file = cleanup.enter_context(open(fs.long(native), "a+", errors="replace"))
            file.seek(0)
            if last_words := file.read():
                warn(f"gpudec crashed the last time. {_log(last_words)}")
                file.truncate(0)
            faulthandler.enable(file)
            cleanup.callback(faulthandler.disable)
        cleanup.callback(setattr, threading, "excepthook", threading.excepthook)
        threading.excepthook = lambda facts: warn(log_crash(facts.exc_value or facts.exc_type()))
        try:
            yield
        except Error:
            raise
        except Exception as error:
            raise CrashError(log_crash(error)) from error


def _log(details: str) -> str:
    path = os.path.join(settings_folder(), "crash.log")
    try:
        files.make_folder_of(path)
        with open(fs.long(path), "a", encoding="utf-8", errors="backslashreplace") as file:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), "gpudec", __version__, platform.platform(), file=file)
            print(details, file=file)
    except OSError:
        return f"No edit is lost. Please report this: {details}"
    return f"No edit is lost. Please report it, with {printable(path)}"
