"""Dolphin's RVZ, and the WIA that it grew from: two big-endian headers, a table of regions, and one of groups."""

import struct
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gpudec._containers.blocks import BlockImage, BlockWrapper, Run, join_run, open_once
from gpudec._containers.container import Opened
from gpudec._containers.refused import WII_DISC
from gpudec._core.errors import CorruptError, NotReadError, UnsupportedError, truncated
from gpudec._core.format import divide_up
from gpudec._core.span import Span

if TYPE_CHECKING:
    from gpudec._containers.discs.rvz_groups import Method

# The oldest version that can read it, the second header's size and SHA-1, the disc's size, and this header's SHA-1.
_FIRST = struct.Struct(">8xII20sQ8x20s")
# The console, the method, the chunks' size, the disc's first bytes, two tables, and the method's properties.
_SECOND = struct.Struct(">II4xI128s36x16s16sx7s")
_TABLE = struct.Struct(">IQI")  # the count, the offset and the stored size
_REGION = struct.Struct(">QQII")  # its offset and size in the disc, its first group, and their count
_GROUPS = {b"RVZ\1": struct.Struct(">III"), b"WIA\1": struct.Struct(">II")}
_NEWEST_VERSION = 0x01000000
_WII = 2
_SECTOR = 0x8000
_LARGEST_CHUNK = 128 << 20
_IS_COMPRESSED = 1 << 31  # of an RVZ's stored size
_JUNK_RUN = 72  # bytes that stand for up to a sector


class _Group(NamedTuple):
    offset: int = 0
    stored_size: int = 0  # 0 for a chunk of zeros
    is_compressed: bool = False
    packed_size: int = 0  # of its runs, if it has any


class _RvzImage(BlockImage):
    def __init__(self, packed: Span) -> None:
        from gpudec._containers.discs.rvz_groups import Method

        size, second = _checked_headers(packed)
        console, method, chunk_size, self._first_bytes, regions, groups, properties = _SECOND.unpack_from(second)
        if console == _WII:
            raise NotReadError(WII_DISC)
        if not _SECTOR <= chunk_size <= _LARGEST_CHUNK or chunk_size % _SECTOR:
            raise UnsupportedError(f"its chunks of {chunk_size:,} bytes are impossible, or past the limit of 128 MiB")
        super().__init__(size, chunk_size)
        self._packed = packed
        self._method = Method(method, properties)
        self._method.check()
        self._groups = self._groups_by_chunk(regions, groups)

    @property
    def padding(self) -> int:
        return min(sum(map(self._may_be_padding, self._groups)) * self.block_size, self.size)

    def is_padding(self, number: int) -> bool:
        from gpudec._containers.discs.rvz_groups import runs_in

        group = self._groups[number]
        if number == 0 or not self._may_be_padding(group):
            return False
        try:
            packed = _expand(self._method, group, self._stored(group), group.packed_size) if group.stored_size else b""
            return not packed or all(run.is_junk for run in runs_in(packed, self._size_of(number)))
        except CorruptError:  # reading it reports that
            return False

    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        stored = [self._stored(group) for group in self._groups[first : first + count]]
        return partial(self._make_run, first, stored)

    def _may_be_padding(self, group: _Group) -> bool:
        return not group.stored_size or 0 < group.packed_size <= _JUNK_RUN * (self.block_size // _SECTOR + 1)

    def _size_of(self, number: int) -> int:
        return min(self.block_size, self.size - number * self.block_size)

    def _stored(self, group: _Group) -> bytes:
        return self._packed.read(group.offset, min(group.stored_size, 2 * self.block_size))

    def _make_run(self, first: int, stored: list[bytes]) -> Run:
        return join_run(first, [self._make_chunk(*each) for each in enumerate(stored, first)], self.block_size)

    def _make_chunk(self, number: int, stored: bytes) -> bytes | str:
        from gpudec._containers.discs.rvz_groups import join_runs

        group, size = self._groups[number], self._size_of(number)
        if group.stored_size and group.offset + group.stored_size > self._packed.size:
            return f"truncated: the image ends before chunk {number:,} does"
        try:
            if group.packed_size > 2 * self.block_size:
                raise CorruptError("its runs are too long")
            data = _expand(self._method, group, stored, group.packed_size or size) if group.stored_size else bytes(size)
            if group.stored_size and group.packed_size:
                data = join_runs(data, number * self.block_size, size)
        except CorruptError as error:
            return f"damaged: chunk {number:,} of the image: {error}"
        return data if number else self._first_bytes + data[len(self._first_bytes) :]

    def _groups_by_chunk(self, region_table: bytes, group_table: bytes) -> list[_Group]:
        """A GameCube disc is one region. Were there more, each would have to start with a chunk."""
        rows = self._read_table(group_table, _GROUPS[self._packed.read(0, 4)])
        groups = [_Group()] * self.block_count
        for offset, size, first_row, count in self._read_table(region_table, _REGION):
            first, off_grid = divmod(offset - offset % _SECTOR, self.block_size)
            is_inside = offset + size <= self.size and first_row + count <= len(rows)
            if off_grid or not is_inside or count != divide_up(offset + size, self.block_size) - first:
                raise CorruptError("damaged: its regions do not fit its groups")
            groups[first : first + count] = map(_as_group, rows[first_row : first_row + count])
        return groups

    def _read_table(self, place: bytes, row: struct.Struct) -> list[tuple[int, ...]]:
        count, offset, stored_size = _TABLE.unpack(place)
        if count > (16 if row is _REGION else self.block_count + 16):
            raise CorruptError(f"impossible count: a table of {count:,} rows")
        if offset + stored_size > self._packed.size:
            raise truncated("the image's table", offset + stored_size - self._packed.size)
        stream = self._packed.read(offset, min(stored_size, 2 * count * row.size + 4096))
        try:
            return list(row.iter_unpack(self._method.expand(stream, count * row.size)))
        except CorruptError:
            raise CorruptError("damaged: one of the image's tables does not expand") from None


class Rvz(BlockWrapper):
    image_type = _RvzImage

    def __init__(self, name: str) -> None:
        self.name = name
        self._magic = name.upper().encode() + b"\1"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(self._magic)

    def open(self, span: Span) -> Opened:
        return super().open(span)._replace(padding=open_once(_RvzImage, span).padding)


def _checked_headers(packed: Span) -> tuple[int, bytes]:
    """The disc's size, and the second header."""
    from hashlib import sha1

    if packed.size < _FIRST.size + _SECOND.size:
        raise truncated("the image's header", _FIRST.size + _SECOND.size - packed.size)
    first = packed.read(0, _FIRST.size)
    needed_version, second_size, second_hash, size, own_hash = _FIRST.unpack(first)
    second = packed.read(_FIRST.size, min(max(second_size, _SECOND.size), 4096))
    if sha1(first[:-20]).digest() != own_hash or sha1(second[:second_size]).digest() != second_hash:
        raise CorruptError("damaged: the image's header fails its SHA-1")
    if needed_version > _NEWEST_VERSION:
        raise UnsupportedError(f"the image needs a reader of version {needed_version:#x}, which is newer than this one")
    return size, second


def _as_group(row: tuple[int, ...]) -> _Group:
    """The offset is stored divided by 4. A WIA's groups are always compressed, and have no runs."""
    if len(row) == 2:
        return _Group(4 * row[0], row[1], True)
    return _Group(4 * row[0], row[1] & ~_IS_COMPRESSED, bool(row[1] & _IS_COMPRESSED), row[2])


def _expand(method: "Method", group: _Group, stored: bytes, size: int) -> bytes:
    if group.is_compressed:
        return method.expand(stored, size)
    if len(stored) < size:
        raise CorruptError("it is too short")
    return stored[:size]
