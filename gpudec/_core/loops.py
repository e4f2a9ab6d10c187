"""The compiled loops of loops/. A call lets other threads run."""

import ctypes
import os
import sys
from functools import cache
from typing import Any

import _gpudec_loops

from gpudec._core.errors import BackendError

_NEW_BYTES = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)


class Counts(ctypes.Structure):
    """As in loops/lz.h."""

    _fields_ = (("produced", ctypes.c_size_t), ("consumed", ctypes.c_size_t))


class Loop:
    """One of the C functions, with its ctypes types. The library is loaded at the first call."""

    def __init__(self, name: str, result: Any, *arguments: Any) -> None:
        self._name = name
        self._prototype = ctypes.CFUNCTYPE(result, *arguments)
        self._function: Any = None

    def __call__(self, *arguments: object) -> int:
        if self._function is None:
            self._function = self._prototype((self._name, _library()))
        result: int = self._function(*arguments)
        return result


def blank_bytes(size: int) -> bytes:
    """For a loop to fill before anything reads it, as C extensions do. A bytearray would be zeroed, and then copied."""
    blank: bytes = _NEW_BYTES(None, size)
    return blank


def writable(buffer: bytearray) -> object:
    """As the argument for a `c_void_p`."""
    return ctypes.byref(ctypes.c_char.from_buffer(buffer)) if buffer else None


def library_name() -> str:
    if sys.platform == "win32":  # on Arm, it may be emulating this Python, and then it still names the real processor
        name = "windows-aarch64.dll" if "ARM64" in sys.version else "windows-x86_64.dll"
    else:
        processor = os.uname().machine.replace("arm64", "aarch64")
        name = f"macos-{processor}.dylib" if sys.platform == "darwin" else f"linux-{processor}.so"
    return name


@cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(os.path.join(os.path.dirname(_gpudec_loops.__file__), library_name()))
    except OSError as error:
        raise BackendError(
            f"gpudec's compiled loops did not load ({error}). They need a 64-bit Python on x86 or Arm; "
            "if this is one, install gpudec again"
        ) from None
