"""Headless contexts through OSMesa: software only, for machines without EGL."""

import ctypes
from ctypes import byref, c_int, c_void_p
from functools import cache

from gpudec._core.errors import BackendError

_FORMAT, _PROFILE, _CORE_PROFILE, _MAJOR_VERSION, _MINOR_VERSION = 0x22, 0x33, 0x34, 0x36, 0x37
_GL_RGBA, _GL_UNSIGNED_BYTE = 0x1908, 0x1401


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libOSMesa.so.8")
    except OSError:
        raise BackendError("libOSMesa.so.8 is not installed") from None
    library.OSMesaCreateContextAttribs.restype = c_void_p
    library.OSMesaGetProcAddress.restype = c_void_p
    library.OSMesaGetCurrentContext.restype = c_void_p
    return library


class OSMesaContext:
    """A loader for moderngl, which has none for OSMesa."""

    def __init__(self, version: int) -> None:
        attributes = (_FORMAT, _GL_RGBA, _PROFILE, _CORE_PROFILE)
        attributes_with_version = (
            *attributes,
            _MAJOR_VERSION,
            version // 100,
            _MINOR_VERSION,
            version // 10 % 10,
            0,
        )
        self._context = c_void_p(_library().OSMesaCreateContextAttribs((c_int * 9)(*attributes_with_version), None))
        if not self._context:
            raise BackendError(f"OSMesa does not offer OpenGL {version / 100:.1f}")
        self._pixel = c_int()  # OSMesa insists on somewhere to draw
        self._was_current: list[bool] = []

    def load_opengl_function(self, name: str) -> int:
        return int(_library().OSMesaGetProcAddress(name.encode()) or 0)

    def make_current(self) -> None:
        _library().OSMesaMakeCurrent(self._context, byref(self._pixel), _GL_UNSIGNED_BYTE, 1, 1)

    def __enter__(self) -> None:
        self._was_current.append(_library().OSMesaGetCurrentContext() == self._context.value)
        self.make_current()

    def __exit__(self, *exception: object) -> None:
        if not self._was_current.pop():
            _library().OSMesaMakeCurrent(None, None, 0, 0, 0)

    def release(self) -> None:
        _library().OSMesaDestroyContext(self._context)
