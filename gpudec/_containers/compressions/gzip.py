"""gzip. It has no index, so one pass over it makes one: a copy of the inflater every few blocks."""

from __future__ import annotations

import copy
import threading
import zlib
from collections import OrderedDict

from gpudec._containers.blocks import open_once
from gpudec._containers.container import Opened, PlainCopy, Wrapper, plain_part, replace_stream
from gpudec._core.changes import Edited
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.format import divide_up
from gpudec._core.limits import MAX_EXPANDED, MAX_IMAGE
from gpudec._core.span import Layer, Span

_MAGIC = b"\x1f\x8b\x08"
_WITH_GZIP_HEADER = 31  # zlib's window bits
_BLOCK = 1 << 20
_BLOCKS_BETWEEN_COPIES = 8
_KEPT_BLOCKS = 16
_READ_AT_ONCE = 64 << 10


class Gzip(Wrapper):
    name = "gzip"
    is_compression = True
    expands = True
    has_plain_copy = True
    suffix = ".gz"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(_MAGIC)

    def open(self, span: Span) -> Opened:
        store = _open(span)
        layer = Layer(self, span.start, span.size, unpacked_size=store.size)
        problem = CorruptError(f"truncated: the gzip stream breaks off after {store.size:,} expanded bytes")
        return Opened(Span(store, 0, store.size, (*span.layers, layer)), [problem] if store.is_truncated else [])

    def unpack(self, packed: Span, layer: Layer) -> Span:
        store = _open(packed)
        return Span(store, 0, store.size, (*packed.layers, layer))

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        store = _open(packed)
        if store.is_truncated:
            raise CorruptError("cannot be patched: the gzip stream is truncated")
        plain = unpacked.applied_to(Span(store, 0, store.size))
        return replace_stream(packed, 0, store.packed_size, self.new_file(plain.read(0, plain.size)))

    def new_file(self, plain: bytes) -> bytes:
        return zlib.compress(plain, 9, _WITH_GZIP_HEADER)

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        plain_name = name[:-3] if name.lower().endswith(".gz") and name[:-3] else name
        return PlainCopy([plain_part(plain_name, patched)], "gzip FILE")


def _open(packed: Span) -> _GzipStore:
    return open_once(_GzipStore, packed) if packed.size > _BLOCK else _GzipStore(packed)


class _Cursor:
    def __init__(self, packed: Span) -> None:
        self.block_number = 0
        self.packed_position = 0
        self.inflater = zlib.decompressobj(_WITH_GZIP_HEADER)
        self._packed = packed

    def copy(self) -> _Cursor:
        other = copy.copy(self)
        other.inflater = self.inflater.copy()
        return other

    def read_block(self) -> bytes:
        """A short one is the last."""
        block = b""
        while len(block) < _BLOCK:
            data = self._packed.read(self.packed_position, _READ_AT_ONCE)
            if self.inflater.eof:
                if not data.startswith(_MAGIC):  # several streams may follow each other
                    break
                self.inflater = zlib.decompressobj(_WITH_GZIP_HEADER)
            try:
                expanded = self.inflater.decompress(data, _BLOCK - len(block))
            except zlib.error as error:  # nothing tells how much before it is sound
                raise CorruptError(f"damaged gzip stream: {str(error).rpartition(': ')[2]}") from None
            unused = self.inflater.unused_data if self.inflater.eof else self.inflater.unconsumed_tail
            self.packed_position += len(data) - len(unused)
            block += expanded
            if not data and not expanded:
                break
        self.block_number += 1
        return block


class _GzipStore:
    is_on_disk = False  # an inflater cannot be pickled
    is_costly = True
    path = None

    def __init__(self, packed: Span) -> None:
        self.size = 0
        self._copies: list[_Cursor] = []
        self._blocks: OrderedDict[int, bytes] = OrderedDict()  # least recently used first
        self._lock = threading.Lock()
        limit = MAX_EXPANDED if packed.layers or packed.start else MAX_IMAGE
        cursor = self._cursor = _Cursor(packed)
        while self.size == cursor.block_number * _BLOCK:
            if cursor.block_number % _BLOCKS_BETWEEN_COPIES == 0:
                self._copies.append(cursor.copy())
            self.size += len(self._keep_next_block())
            if self.size > limit:
                raise UnsupportedError(f"the gzip stream expands past the limit of {limit >> 20:,} MiB")
        self.packed_size = cursor.packed_position
        self.is_truncated = not cursor.inflater.eof

    def read(self, start: int, count: int) -> bytes:
        numbers = range(start // _BLOCK, divide_up(start + count, _BLOCK))
        with self._lock:
            return b"".join(self._block(n)[max(start - n * _BLOCK, 0) : start + count - n * _BLOCK] for n in numbers)

    def _block(self, number: int) -> bytes:
        if number in self._blocks:
            self._blocks.move_to_end(number)
            return self._blocks[number]
        nearest_copy = self._copies[number // _BLOCKS_BETWEEN_COPIES]
        if not nearest_copy.block_number <= self._cursor.block_number <= number:
            self._cursor = nearest_copy.copy()
        while self._cursor.block_number < number:
            self._keep_next_block()
        return self._keep_next_block()

    def _keep_next_block(self) -> bytes:
        number = self._cursor.block_number
        block = self._blocks[number] = self._cursor.read_block()
        self._blocks.move_to_end(number)
        if len(self._blocks) > _KEPT_BLOCKS:
            self._blocks.popitem(last=False)
        return block
