"""CHD's Huffman codes and its CRC. loops/chd.c does them. Damage raises ValueError."""

import binascii
import struct
from ctypes import c_bool, c_char_p, c_size_t, c_uint16, c_void_p
from functools import cache

from gpudec._core.loops import Loop, blank_bytes

_EXPAND_HUFF = Loop("chd_expand_huff", c_bool, c_char_p, c_size_t, c_void_p, c_size_t, c_void_p)
_READ_KINDS = Loop("chd_read_kinds", c_size_t, c_char_p, c_size_t, c_void_p, c_size_t, c_void_p)
_CRC = Loop("chd_crc", c_uint16, c_char_p, c_size_t, c_char_p)
_CODE_SIZE = 2 << 16  # an entry for each value of the longest code


def expand_huff(packed: bytes, size: int) -> bytes:
    plain = blank_bytes(size)
    if not _EXPAND_HUFF(packed, len(packed), plain, size, blank_bytes(_CODE_SIZE)):
        raise ValueError("its code is impossible, or it ends early")
    return plain


def read_kinds(stream: bytes, count: int) -> tuple[bytes, int]:
    """Each hunk's kind, from the start of the map, and how many bits those take."""
    kinds = blank_bytes(count)
    bit_count = _READ_KINDS(stream, len(stream), kinds, count, blank_bytes(_CODE_SIZE))
    if not bit_count:
        raise ValueError("its code is impossible, or it ends early")
    return kinds, bit_count


def crc_of_hunk(data: bytes) -> int:
    """What `binascii.crc_hqx(data, 0xFFFF)` gives, several times as fast."""
    return _CRC(data, len(data), _crc_shares())


@cache
def _crc_shares() -> bytes:
    shares = [binascii.crc_hqx(bytes([byte]) + bytes(zeros), 0) for zeros in range(8) for byte in range(256)]
    return struct.pack(f"{len(shares)}H", *shares)
