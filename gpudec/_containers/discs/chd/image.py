"""A CHD's header and metadata, its parent, and which packed bytes make each hunk."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from gpudec._containers.blocks import LARGEST_BLOCK, BlockImage, Run
from gpudec._containers.discs.chd import codecs, hunk_map
from gpudec._core import fs
from gpudec._core.disk import FileStore, open_file
from gpudec._core.errors import CorruptError, Error, NotReadError, UnreadableError, UnsupportedError, truncated
from gpudec._core.span import Span

# The version, four codecs, the size, the map's and the metadata's offsets, the hunk and unit sizes, and the identities.
_HEADER = struct.Struct(">12xI16sQQQII20x20s20s")
_IDENTITY_START, _IDENTITY_SIZE = 84, 20
_METADATA = struct.Struct(">4sIQ")  # a tag, a flag byte and a u24 length, the next one's offset
_NO_CODEC = bytes(4)
_MOST_METADATA = 1024
_MOST_PARENTS = 8
_MOST_COPIES_OF_COPIES = 8


class ChdImage(BlockImage):
    def __init__(self, packed: Span, generation: int = 0) -> None:
        version = int.from_bytes(packed.read(12, 4), "big")
        if version != 5 and packed.size >= 16:
            raise NotReadError(
                f"CHD version {version} is not read; update it first with `chdman copy -i FILE -o NEW.chd`"
            )
        if packed.size < _HEADER.size:
            raise truncated("the CHD header", _HEADER.size - packed.size)
        header = _HEADER.unpack(packed.read(0, _HEADER.size))
        _, tags, size, self._map_start, self._metadata_start, hunk_size, self.unit_size, _, parent_identity = header
        if not 512 <= hunk_size <= LARGEST_BLOCK or not 0 < self.unit_size <= hunk_size:
            raise CorruptError(f"impossible CHD header: hunks of {hunk_size:,} bytes, in units of {self.unit_size:,}")
        super().__init__(size, hunk_size)
        self._packed = packed
        self._codecs = [tags[at : at + 4] for at in range(0, len(tags), 4)]
        for tag in set(self._codecs) - codecs.KNOWN_CODECS - {_NO_CODEC}:
            raise UnsupportedError(f"the CHD codec {tag.decode('latin-1')} is not supported")

        self._map = None
        if self._codecs[0] != _NO_CODEC:
            self._map = hunk_map.read_map(packed, self._map_start, self.block_count, hunk_size, self.unit_size)
        elif self._map_start + 4 * self.block_count > packed.size:
            raise CorruptError(f"truncated, or an impossible size: the map of {self.block_count:,} hunks is not there")

        self._has_parent = any(parent_identity)
        self._parent: ChdImage | None = None
        self.parent_problem = "damaged: it refers to a parent, and names none"
        if self._has_parent:
            self._open_parent(parent_identity, generation)

    @property
    def lacks_parent(self) -> bool:
        return self._has_parent and self._parent is None

    def metadata(self) -> Iterator[tuple[bytes, str]]:
        position = self._metadata_start
        for _ in range(_MOST_METADATA):
            if not position:
                return
            if position + _METADATA.size > self._packed.size:
                raise CorruptError("truncated or damaged: the CHD's metadata is not there")
            tag, word, following = _METADATA.unpack(self._packed.read(position, _METADATA.size))
            text = self._packed.read(position + _METADATA.size, min(word & 0xFFFFFF, 256))
            yield tag, text.partition(b"\0")[0].decode("latin-1")
            position = following
        raise CorruptError("damaged: the CHD's metadata loops")

    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        if self._map is None:
            places = struct.unpack(f">{count}I", self._packed.read(self._map_start + 4 * first, 4 * count))
            hunks = [self._plain_hunk(number, place) for number, place in enumerate(places, first)]
        else:
            entries = self._map[first : first + count]
            own = entries[entries["kind"] <= hunk_map.STORED]  # they lie back to back, so one read gets them all
            start = int(own["place"][0]) if len(own) else 0
            length = min(int(own["length"].sum(dtype=np.int64)), count * self.block_size)
            packed = self._packed.holding(start, self._packed.read(start, length))
            hunks = [self._mapped_hunk(packed, number, entry) for number, entry in enumerate(entries.tolist(), first)]
        return partial(codecs.expand_run, first, hunks, self.block_size)

    def _plain_hunk(self, number: int, place: int) -> codecs.PackedHunk | bytes | str:
        if not place:
            return self._from_parent(number * self.block_size) if self._has_parent else bytes(self.block_size)
        data = self._packed.read(place * self.block_size, self.block_size)
        return data if len(data) == self.block_size else f"truncated: the CHD ends before hunk {number:,} does"

    def _mapped_hunk(self, packed: Span, number: int, entry: tuple[int, ...]) -> codecs.PackedHunk | bytes | str:
        assert self._map is not None
        kind, length, place, crc = entry
        for _ in range(_MOST_COPIES_OF_COPIES):
            if kind == hunk_map.COPY and place < self.block_count:
                kind, length, place, crc = self._map[place].tolist()
            if kind != hunk_map.COPY:
                break
        if kind == hunk_map.PARENT:
            return self._from_parent(place * self.unit_size)
        codec = (
            codecs.STORED if kind == hunk_map.STORED else self._codecs[kind] if kind < hunk_map.STORED else _NO_CODEC
        )
        if codec == _NO_CODEC or length > 2 * self.block_size:
            return f"damaged: the CHD's map is wrong about hunk {number:,}"
        return codecs.PackedHunk(codec, packed.read(place, length), crc)

    def _from_parent(self, start: int) -> bytes | str:
        """Past its end there are zeros."""
        if self._parent is None:
            return self.parent_problem
        count = min(self.block_size, self._parent.block_count * self._parent.block_size - start)
        try:
            return (self._parent.read(start, count) if count > 0 else b"").ljust(self.block_size, b"\0")
        except UnreadableError as error:
            return f"in its parent: {error.args[0]}"

    def _open_parent(self, identity: bytes, generation: int) -> None:
        self.parent_problem = f"its parent is missing: put the CHD with the SHA-1 {identity.hex()} in its folder"
        if generation >= _MOST_PARENTS:
            raise UnsupportedError(f"it has more than the limit of {_MOST_PARENTS} generations of parents")
        path = next(_neighbours_with(identity, self._packed.path), None)
        if path is not None:
            try:
                self._parent = ChdImage(open_file(path), generation + 1)
            except Error as error:
                self.parent_problem = f"its parent {os.path.basename(path)} cannot be read: {error.args[0]}"


def _neighbours_with(identity: bytes, path: str | None) -> Iterator[str]:
    if path is None:
        return
    folder = os.path.dirname(path)
    with suppress(OSError):
        for name in sorted(
            os.listdir(fs.long(folder or ".")), key=lambda name: (not name.lower().endswith(".chd"), name)
        ):
            neighbour = os.path.join(folder, name)
            with suppress(Error):
                if fs.isfile(neighbour) and FileStore(neighbour).read(_IDENTITY_START, _IDENTITY_SIZE) == identity:
                    yield neighbour
