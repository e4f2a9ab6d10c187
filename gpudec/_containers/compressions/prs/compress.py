"""PRS compression. loops/prs_compress.c does it."""

from ctypes import c_char_p, c_size_t, c_void_p

from gpudec._core.loops import Loop, writable

_COMPRESS = Loop("prs_compress", c_size_t, c_char_p, c_size_t, c_void_p, c_void_p)
_WORKSPACE_SIZE = Loop("prs_workspace_size", c_size_t, c_size_t)
_LONGEST_STREAM = Loop("prs_longest_stream", c_size_t, c_size_t)
_SPARE = bytes(8)  # the loop compares eight bytes at a time


def compress(plain: bytes) -> bytes:
    size = len(plain)
    packed, workspace = bytearray(_LONGEST_STREAM(size)), bytearray(_WORKSPACE_SIZE(size))
    packed_size = _COMPRESS(plain + _SPARE, size, writable(packed), writable(workspace))
    return bytes(memoryview(packed)[:packed_size])
