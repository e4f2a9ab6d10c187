"""What an RVZ or WIA stores of each chunk of a disc: a stream, and in an RVZ perhaps runs of data and of junk."""

import bz2
import lzma
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import NamedTuple

from gpudec._containers.discs.zstd import ZstdDecompressor, ZstdError
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.format import divide_up
from gpudec._core.loops import Loop, blank_bytes

_NONE, _PURGE, _BZIP2, _LZMA, _LZMA2, _ZSTANDARD = range(6)
_MAKE_JUNK = Loop("junk_make", c_int, c_char_p, c_void_p, c_size_t)
_JUNK_ROUND = 4 * 521
_JUNK_SECTOR = 0x8000
_IS_JUNK = 1 << 31  # of a run's length
SEED_SIZE = 68


class Method(NamedTuple):
    number: int
    properties: bytes

    def check(self) -> None:
        if self.number == _PURGE or self.number > _ZSTANDARD:
            advice = "convert it first with `dolphin-tool convert -f iso -i FILE -o FILE.iso`"
            raise UnsupportedError(f"its compression method {self.number} is not read; {advice}")

    def expand(self, stream: bytes, size: int) -> bytes:
        try:
            data = self._expand(stream, size)
        except (OSError, ValueError, EOFError, lzma.LZMAError, ZstdError):
            data = b""
        if len(data) != size:
            raise CorruptError("it does not expand")
        return data

    def _expand(self, stream: bytes, size: int) -> bytes:
        if self.number == _NONE:
            return stream[:size]
        if self.number == _ZSTANDARD:
            return ZstdDecompressor().decompress(stream, size)
        if self.number == _BZIP2:
            return bz2.BZ2Decompressor().decompress(stream, size)
        options = {"id": lzma.FILTER_LZMA2, "dict_size": max(size, 4096)}  # the stated one may be 4 GiB
        if self.number == _LZMA:
            coded = self.properties[0]
            options.update(id=lzma.FILTER_LZMA1, lc=coded % 9, lp=coded // 9 % 5, pb=coded // 45)
        return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[options]).decompress(stream, size)


class Run(NamedTuple):
    size: int
    is_junk: bool
    stored: bytes  # its bytes, or the junk's seed


def runs_in(packed: bytes, chunk_size: int) -> Iterator[Run]:
    position, left = 0, chunk_size
    while left:
        word = int.from_bytes(packed[position : position + 4])
        size, is_junk = word & ~_IS_JUNK, bool(word & _IS_JUNK)
        start, position = position + 4, position + 4 + (SEED_SIZE if is_junk else size)
        if size > left or position > len(packed):
            raise CorruptError("its runs do not add up")
        yield Run(size, is_junk, packed[start:position])
        left -= size


def join_runs(packed: bytes, chunk_start: int, chunk_size: int) -> bytes:
    parts, position = [], chunk_start
    for size, is_junk, stored in runs_in(packed, chunk_size):
        parts.append(make_junk(stored, position, size) if is_junk else stored)
        position += size
    return b"".join(parts)


def make_junk(seed: bytes, position: int, size: int) -> bytes:
    """`position` is in the disc. The seed is that of the sector's start."""
    skipped = position % _JUNK_SECTOR
    round_count = divide_up(skipped + size, _JUNK_ROUND)
    junk = blank_bytes(round_count * _JUNK_ROUND)
    _MAKE_JUNK(seed, junk, round_count)
    return junk[skipped : skipped + size]
