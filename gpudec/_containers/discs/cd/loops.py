"""The calls into loops/cd.c."""

import struct
from ctypes import c_bool, c_char_p, c_size_t, c_uint32
from functools import cache

from gpudec._containers.discs.cd.tracks import Track
from gpudec._core.loops import Loop, blank_bytes

_EDC = Loop("cd_edc", c_uint32, c_char_p, c_size_t, c_char_p)
_ARE_SOUND = Loop("cd_are_sound", c_bool, c_char_p, c_size_t, c_size_t, c_size_t, c_char_p)
_COPY_DATA = Loop("cd_copy_data", c_size_t, c_char_p, c_size_t, c_size_t, c_size_t, c_size_t, c_char_p, c_size_t)
_EDC_POLYNOMIAL = 0xD8018001


def edc(data: bytes) -> int:
    return _EDC(data, len(data), _edc_shares())


def are_sound(raw: bytes, track: Track) -> bool:
    """Whether each of those sectors of the track that has an EDC fits it."""
    return bool(_ARE_SOUND(raw, len(raw), track.stride, track.sector_size, _edc_shares()))


def data_in(raw: bytes, track: Track, skipped: int, count: int) -> bytes:
    """Up to `count` bytes of those sectors' data."""
    data = blank_bytes(count)
    return data[: _COPY_DATA(raw, len(raw), track.stride, track.data_start, skipped, data, count)]


@cache
def _edc_shares() -> bytes:
    shares = []
    for value in range(256):
        for _ in range(8):
            value = value >> 1 ^ _EDC_POLYNOMIAL * (value & 1)
        shares.append(value)
    for number in range(15 * 256):
        shares.append(shares[number] >> 8 ^ shares[shares[number] & 0xFF])
    return struct.pack(f"{len(shares)}I", *shares)
