"""Dolphin's older GCZ: a table of blocks, each a zlib stream or stored, and their Adler-32 sums."""

import struct
import zlib
from collections.abc import Callable
from functools import partial

from gpudec._containers.blocks import BlockImage, BlockWrapper, Run, join_run
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.span import Span

_MAGIC = b"\x01\xc0\x0b\xb1"
_HEADER = struct.Struct("<8xQQII")  # the size of all stored blocks, the disc's size, a block's size, and their count
_IS_STORED = 1 << 63  # of a block's offset
_LARGEST_BLOCK = 32 << 20


class _GczImage(BlockImage):
    """The tables are read as they are needed."""

    def __init__(self, packed: Span) -> None:
        if packed.size < _HEADER.size:
            raise truncated("the GCZ header", _HEADER.size - packed.size)
        self._stored_size, size, block_size, self._count = _HEADER.unpack(packed.read(0, _HEADER.size))
        if not 512 <= block_size <= _LARGEST_BLOCK or self._count * block_size < size:
            raise CorruptError(f"impossible GCZ header: {self._count:,} blocks of {block_size:,} bytes")
        super().__init__(size, block_size)
        self._packed = packed
        self._data_start = _HEADER.size + 12 * self._count
        if self._data_start > packed.size:
            raise CorruptError(f"truncated, or an impossible size: the table of {self._count:,} blocks is not there")

    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        table = self._packed.read(_HEADER.size + 8 * first, 8 * min(count + 1, self._count - first))
        offsets = [*struct.unpack(f"<{len(table) // 8}Q", table), self._stored_size]
        sums = struct.unpack(f"<{count}I", self._packed.read(_HEADER.size + 8 * self._count + 4 * first, 4 * count))
        blocks = []
        for place in range(count):
            start, end = offsets[place] & ~_IS_STORED, offsets[place + 1] & ~_IS_STORED
            stored = self._packed.read(self._data_start + start, min(end - start, 2 * self.block_size))
            blocks.append((stored, bool(offsets[place] & _IS_STORED), sums[place]))
        return partial(self._make_run, first, blocks)

    def _make_run(self, first: int, blocks: list[tuple[bytes, bool, int]]) -> Run:
        made = [self._make_block(number, *block) for number, block in enumerate(blocks, first)]
        return join_run(first, made, self.block_size)

    def _make_block(self, number: int, stored: bytes, is_stored: bool, checksum: int) -> bytes | str:
        if zlib.adler32(stored) != checksum:
            return f"truncated or damaged: block {number:,} of the image fails its checksum"
        try:
            data = stored[: self.block_size] if is_stored else zlib.decompressobj().decompress(stored, self.block_size)
        except zlib.error:
            data = b""
        is_whole = len(data) >= min(self.block_size, self.size - number * self.block_size)
        return data if is_whole else f"damaged: block {number:,} of the image does not expand"


class Gcz(BlockWrapper):
    name = "gcz"
    image_type = _GczImage

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(_MAGIC)
