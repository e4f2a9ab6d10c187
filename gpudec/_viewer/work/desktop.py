"""The system's dialogs, paint program and file manager. Each is called in a worker, so the window keeps drawing."""

import os
import shutil
import subprocess
import sys
from typing import Literal, TypeAlias

from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._pictures.formats import PICTURE_SUFFIXES

Wanted: TypeAlias = Literal["files", "folder", "picture", "plug-in", "program", "new picture"]

_ANY = ("All files", "*")
_TYPES = {
    "picture": [("Pictures", " ".join(f"*{each}" for each in PICTURE_SUFFIXES)), _ANY],
    "plug-in": [("Plug-ins", "*.py")],
}
_PAINT_PROGRAMS = ("krita", "gimp", "pinta", "kolourpaint")  # Linux has no default for editing, only for viewing


def ask_for(wanted: Wanted, title: str) -> list[str]:
    """There are no paths if the user cancels."""
    try:
        import xdialog
    except ImportError:
        raise Error("the system's dialogs need zenity; install it, or drop files on the window") from None
    if wanted == "files":
        paths = list(xdialog.open_file(title, [_ANY], multiple=True))
    elif wanted == "folder":
        paths = [xdialog.directory(title)]
    elif wanted == "new picture":
        paths = [xdialog.save_file(title, [("PNG", "*.png")])]
    else:
        paths = [xdialog.open_file(title, _TYPES.get(wanted, [_ANY]))]
    return [os.path.normpath(path) for path in paths if path]


def open_in_paint_program(path: str, program: str | None) -> None:
    if sys.platform == "darwin":
        _start(["open", "-a", program, path] if program else ["open", path])
    elif program:
        _start([program, path])
    elif sys.platform == "win32":
        _as_if_started_by_the_user()
        try:
            os.startfile(path, "edit")
        except OSError:  # no program has claimed the verb
            _start(["mspaint.exe", path])
    else:
        _start([next(filter(shutil.which, _PAINT_PROGRAMS), "xdg-open"), path])


def show_in_folder(path: str) -> None:
    if sys.platform == "win32":
        _start(["explorer.exe", "/select,", os.path.normpath(path)])
    elif sys.platform == "darwin":
        _start(["open", "-R", path])
    else:
        _start(["xdg-open", os.path.dirname(path)])


def _start(command: list[str]) -> None:
    """It outlives the viewer."""
    _as_if_started_by_the_user()
    nothing = subprocess.DEVNULL
    try:
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    except OSError as error:
        raise Error(f"cannot start {printable(command[0])} for {printable(command[-1])}: {error.strerror}") from None


def _as_if_started_by_the_user() -> None:
    """Without what a worker has, and what it would pass on."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetDllDirectoryW(None)  # or it would load the ZIP's libraries in place of its own
    else:
        import signal

        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
