"""On Windows and macOS, making or releasing a context changes which one is current."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from functools import cache


@cache
def _library() -> ctypes.CDLL:
    if sys.platform == "win32":
        library = ctypes.WinDLL("opengl32")
        library.wglGetCurrentContext.restype = library.wglGetCurrentDC.restype = c_void_p
    else:
        library = ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL")
        library.CGLGetCurrentContext.restype = c_void_p
    return library


@contextmanager
def callers_context_kept() -> Iterator[None]:
    if sys.platform == "win32":
        before = c_void_p(_library().wglGetCurrentDC()), c_void_p(_library().wglGetCurrentContext())
        try:
            yield
        finally:
            _library().wglMakeCurrent(*before)
    elif sys.platform == "darwin":
        context = c_void_p(_library().CGLGetCurrentContext())
        try:
            yield
        finally:
            _library().CGLSetCurrentContext(context)
    else:
        yield
