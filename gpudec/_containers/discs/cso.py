"""CSO and ZSO: an index of blocks, each stored, deflated or in LZ4."""

import struct
import zlib
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from gpudec._containers.blocks import LARGEST_BLOCK, BlockImage, BlockWrapper, Run, join_run
from gpudec._containers.container import PlainCopy, plain_image
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.span import Layer, Span

_HEADER = struct.Struct("<4s4xQIBB2x")  # the magic, the plain size, the block size, the version, the offsets' shift
_FLAG = 1 << 31  # of an index entry. The rest is the block's offset, shifted.
_STORED, _DEFLATE, _LZ4 = range(3)
_MOST_SHIFT = 11


class _CsoImage(BlockImage):
    """The index is read as it is needed."""

    def __init__(self, packed: Span) -> None:
        if packed.size < _HEADER.size:
            raise truncated("the CSO header", _HEADER.size - packed.size)
        magic, size, block_size, version, self._shift = _HEADER.unpack(packed.read(0, _HEADER.size))
        if version > 2:
            raise UnsupportedError(f"unknown CSO version {version}")
        if not 512 <= block_size <= LARGEST_BLOCK or self._shift > _MOST_SHIFT:
            raise CorruptError(f"impossible CSO header: blocks of {block_size:,} bytes, and a shift of {self._shift}")
        super().__init__(size, block_size)
        self._index_end = _HEADER.size + 4 * (self.block_count + 1)
        if self._index_end > packed.size:
            raise CorruptError(
                f"truncated, or an impossible size: the index of {self.block_count:,} blocks is not there"
            )
        self._packed = packed
        self._is_zso = magic == b"ZISO"
        self._is_version_2 = version == 2 and not self._is_zso

    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        entries = struct.unpack(f"<{count + 1}I", self._packed.read(_HEADER.size + 4 * first, 4 * (count + 1)))
        offsets = [(entry & ~_FLAG) << self._shift for entry in entries]
        most_padding = (1 << self._shift) - 1
        if first + count == self.block_count and offsets[-1] < self._packed.size and not self._is_version_2:
            offsets[-1] = min(offsets[-1] + most_padding, self._packed.size)  # ziso rounds the last block's end down
        longest = 2 * self.block_size + (1 << self._shift)
        packed = self._packed.holding(
            offsets[0], self._packed.read(offsets[0], min(offsets[-1] - offsets[0], count * longest))
        )
        blocks: list[tuple[int, bytes] | str] = []
        for number, (start, end) in enumerate(pairwise(offsets), first):
            if not self._index_end <= start < end <= start + longest:
                blocks.append(f"damaged: the index gives block {number:,} an impossible place")
            elif end - (1 << self._shift) >= packed.size:
                blocks.append(f"truncated: the image ends before block {number:,} does")
            else:
                blocks.append((self._method(entries[number - first], end - start), packed.read(start, end - start)))
        return partial(_expand_run, first, blocks, self.block_size, self.size, 2 * most_padding)  # with stray bytes

    def _method(self, entry: int, packed_size: int) -> int:
        if self._is_version_2:
            return _STORED if packed_size >= self.block_size else _LZ4 if entry & _FLAG else _DEFLATE
        return _STORED if entry & _FLAG else _LZ4 if self._is_zso else _DEFLATE


class Cso(BlockWrapper):
    name = "cso"
    image_type = _CsoImage

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith((b"CISO", b"ZISO"))

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        flag = " --format=zso" if packed.read(0, 4) == b"ZISO" else ""
        return plain_image(patched, name, f"maxcso{flag} FILE")


def _expand_run(
    first: int, blocks: list[tuple[int, bytes] | str], block_size: int, size: int, most_padding: int
) -> Run:
    expanded: list[bytes | str] = []
    for number, block in enumerate(blocks, first):
        if isinstance(block, str):
            expanded.append(block)
            continue
        data = _expand_block(*block, block_size, most_padding)
        is_whole = len(data) >= min(block_size, size - number * block_size)
        expanded.append(data if is_whole else f"damaged: block {number:,} of the image does not expand")
    return join_run(first, expanded, block_size)


def _expand_block(method: int, packed: bytes, block_size: int, most_padding: int) -> bytes:
    """Nothing if it is damaged."""
    if method == _STORED:
        return packed[:block_size]
    if method == _DEFLATE:
        try:
            return zlib.decompressobj(-15).decompress(packed, block_size)
        except zlib.error:
            return b""

    import lz4.block

    for padding in range(min(most_padding, len(packed)) + 1):  # lz4 refuses bytes after the block's end
        try:
            return bytes(lz4.block.decompress(packed[: len(packed) - padding], block_size))
        except lz4.block.LZ4BlockError:
            continue
    return b""
