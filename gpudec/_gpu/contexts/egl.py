"""Headless contexts through EGL, which needs no display and reaches every GPU in the machine."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p
from functools import cache
from typing import Any, NamedTuple

from gpudec._core.errors import BackendError

_NONE = 0x3038
_SURFACE_TYPE, _PBUFFER_BIT = 0x3033, 1
_RENDERABLE_TYPE, _OPENGL_BIT = 0x3040, 8
_EXTENSIONS = 0x3055
_DRAW, _READ = 0x3059, 0x305A
_OPENGL_API = 0x30A2
_MAJOR_VERSION, _MINOR_VERSION = 0x3098, 0x30FB
_PROFILE_MASK, _CORE_PROFILE_BIT = 0x30FD, 1
_PLATFORM_DEVICE = 0x313F

_SIGNATURES = {  # result, then arguments
    "eglBindAPI": (c_uint, c_uint),
    "eglChooseConfig": (c_uint, c_void_p, c_void_p, c_void_p, c_int, c_void_p),
    "eglCreateContext": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "eglDestroyContext": (c_uint, c_void_p, c_void_p),
    "eglGetCurrentContext": (c_void_p,),
    "eglGetCurrentDisplay": (c_void_p,),
    "eglGetCurrentSurface": (c_void_p, c_int),
    "eglGetPlatformDisplayEXT": (c_void_p, c_uint, c_void_p, c_void_p),
    "eglInitialize": (c_uint, c_void_p, c_void_p, c_void_p),
    "eglMakeCurrent": (c_uint, c_void_p, c_void_p, c_void_p, c_void_p),
    "eglQueryDeviceStringEXT": (c_char_p, c_void_p, c_int),
    "eglQueryDevicesEXT": (c_uint, c_int, c_void_p, c_void_p),
}


class EglDevice(NamedTuple):
    handle: int
    software: bool


@cache
def _address_of(name: str) -> int:
    try:
        find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    except OSError:
        raise BackendError("libEGL.so.1 is not installed") from None
    find.restype = c_void_p
    return int(find(name.encode()) or 0)


@cache
def _function(name: str) -> Any:
    if not _address_of(name):
        raise BackendError(f"no EGL driver offers {name}")
    return ctypes.CFUNCTYPE(*_SIGNATURES[name])(_address_of(name))


def _call(name: str, *arguments: object) -> Any:
    return _function(name)(*arguments)


def _attributes(*values: int) -> ctypes.Array[c_int]:
    return (c_int * (len(values) + 1))(*values, _NONE)


def devices() -> list[EglDevice]:
    """Hardware first. Listing loads no driver, so it is cheap."""
    handles, count = (c_void_p * 64)(), c_int()
    _call("eglQueryDevicesEXT", len(handles), handles, byref(count))
    found = [
        EglDevice(handle, b"device_software" in (_call("eglQueryDeviceStringEXT", handle, _EXTENSIONS) or b""))
        for handle in filter(None, handles[: count.value])
    ]
    if not found:
        raise BackendError("EGL lists no device")
    return sorted(found, key=lambda device: device.software)


class EglContext:
    """A loader for moderngl. Unlike its own, `with` puts back the context that was current before."""

    def __init__(self, device: EglDevice, version: int) -> None:
        self._outer: list[tuple[Any, ...]] = []
        self._display = _call("eglGetPlatformDisplayEXT", _PLATFORM_DEVICE, device.handle, None)
        if not self._display or not _call("eglInitialize", self._display, None, None):
            raise BackendError("the driver did not start")
        config, count = c_void_p(), c_int()
        wanted = _attributes(_SURFACE_TYPE, _PBUFFER_BIT, _RENDERABLE_TYPE, _OPENGL_BIT)
        _call("eglChooseConfig", self._display, wanted, byref(config), 1, byref(count))
        _call("eglBindAPI", _OPENGL_API)
        profile = _attributes(
            _MAJOR_VERSION,
            version // 100,
            _MINOR_VERSION,
            version // 10 % 10,
            _PROFILE_MASK,
            _CORE_PROFILE_BIT,
        )
        self._context = _call("eglCreateContext", self._display, config, None, profile)
        if not self._context:
            raise BackendError(f"the driver does not offer OpenGL {version / 100:.1f}")

    def load_opengl_function(self, name: str) -> int:
        return _address_of(name)

    def make_current(self) -> None:
        # Unbind first: Mesa skips binding a context that it takes for current, even if OSMesa has taken over.
        self._unbind()
        if not _call("eglMakeCurrent", self._display, None, None, self._context):
            raise BackendError("this thread has a window's context current: pass it as Decoder(context=...)")

    def __enter__(self) -> None:
        display, context = _call("eglGetCurrentDisplay"), _call("eglGetCurrentContext")
        surfaces = [_call("eglGetCurrentSurface", side) for side in (_DRAW, _READ)]
        self.make_current()
        self._outer.append((display or self._display, *surfaces, context))

    def __exit__(self, *exception: object) -> None:
        _call("eglMakeCurrent", *self._outer.pop())

    def release(self) -> None:
        if _call("eglGetCurrentContext") == self._context:
            self._unbind()
        _call("eglDestroyContext", self._display, self._context)

    def _unbind(self) -> None:
        if _call("eglGetCurrentContext"):
            _call("eglMakeCurrent", self._display, None, None, None)
