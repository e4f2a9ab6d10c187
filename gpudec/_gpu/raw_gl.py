"""The few OpenGL calls that moderngl does not offer, through ctypes."""

import ctypes
import sys
from ctypes import c_int, c_ssize_t, c_uint, c_void_p
from typing import TYPE_CHECKING, Any

from gpudec._core.errors import BackendError
from gpudec._gpu.internals import function_address

if TYPE_CHECKING:
    import moderngl

PIXEL_UNPACK_BUFFER = 0x88EC
_PINNED_BUFFER = 0x9160  # GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD
_COPY_READ_BUFFER = 0x8F36
_STREAM_READ = 0x88E1
_TEXTURE_2D, _RGBA8, _RGBA, _UNSIGNED_BYTE = 0x0DE1, 0x8058, 0x1908, 0x1401

if sys.platform == "win32":
    _FUNCTION_TYPE = ctypes.WINFUNCTYPE
else:
    _FUNCTION_TYPE = ctypes.CFUNCTYPE


class RawGl:
    """Its context must be current, both to make it and to use it."""

    def __init__(self, context: "moderngl.Context") -> None:
        def load(name: str, *arguments: Any) -> Any:
            address = function_address(context, name)
            if not address:
                raise BackendError(f"the OpenGL driver lacks {name}")
            return _FUNCTION_TYPE(None, *arguments)(address)

        self.flush = load("glFlush")
        self.bind_buffer = load("glBindBuffer", c_uint, c_uint)
        self._buffer_data = load("glBufferData", c_uint, c_ssize_t, c_void_p, c_uint)
        self._get_buffer_data = load("glGetBufferSubData", c_uint, c_ssize_t, c_ssize_t, c_void_p)
        self._tex_image = load("glTexImage2D", c_uint, c_int, c_int, c_int, c_int, c_int, c_uint, c_uint, c_void_p)

    def define_level(self, number: int, width: int, height: int, offset: int) -> None:
        """Of the bound texture, from an offset in the bound unpack buffer. With none bound, it is left empty."""
        self._tex_image(_TEXTURE_2D, number, _RGBA8, width, height, 0, _RGBA, _UNSIGNED_BYTE, offset)

    def place_for_reading(self, buffer: "moderngl.Buffer") -> None:
        """moderngl asks for memory that is quick to write, and a card's driver then picks some that is slow to read."""
        self.bind_buffer(_COPY_READ_BUFFER, buffer.glo)
        self._buffer_data(_COPY_READ_BUFFER, buffer.size, None, _STREAM_READ)

    def read(self, buffer: "moderngl.Buffer", address: int, size: int) -> None:
        """Unlike moderngl's, it lets other threads run while it waits for the device."""
        self.bind_buffer(_COPY_READ_BUFFER, buffer.glo)
        self._get_buffer_data(_COPY_READ_BUFFER, 0, size, address)

    def pin(self, buffer: "moderngl.Buffer", address: int, size: int) -> None:
        """Makes the host's memory at `address` the buffer's own. It needs GL_AMD_pinned_memory."""
        self.bind_buffer(_PINNED_BUFFER, buffer.glo)
        self._buffer_data(_PINNED_BUFFER, size, address, _STREAM_READ)
        self.bind_buffer(_PINNED_BUFFER, 0)
