"""ISO 9660 around files of other sizes. No other file is ever shifted: one that outgrows its sectors moves alone."""

import struct
from collections.abc import Iterator, Sequence
from typing import cast

from gpudec._containers.archive import in_place, padded
from gpudec._containers.container import SECTOR, Listing
from gpudec._containers.discs.cd.lone import is_nero
from gpudec._containers.discs.cd.sectors import tracks_of
from gpudec._containers.discs.cd.tracks import HIGH_DENSITY_AREA, LEAD_IN
from gpudec._containers.discs.iso import udf
from gpudec._containers.discs.iso.addressing import SectorAddressing
from gpudec._containers.discs.iso.volumes import DESCRIPTOR, VOLUME_SIZE, Volume, files_of_descriptor
from gpudec._containers.placing import count_zeros, zeros
from gpudec._containers.rebuild import NEEDS_MOVING, ChangedMember, Rebuild, slot_error
from gpudec._core.changes import Change, Edited, Piece, Stretch
from gpudec._core.errors import SlotError, UnsupportedError
from gpudec._core.format import round_up
from gpudec._core.span import Span

_PRIMARY, _SUPPLEMENTARY, _TERMINATOR = 1, 2, 255  # types of descriptor
_MOST_DESCRIPTORS = 16
_ONE_LAYER, _TWO_LAYERS = 2_295_104 * SECTOR, 4_173_824 * SECTOR  # of a DVD
_LARGEST_FILE = 0xFFFFFFFF
_MARGIN = 16 * SECTOR  # behind a GD-ROM's directories, whose last sectors may be zeros


def both_orders(value: int) -> bytes:
    return value.to_bytes(4, "little") + value.to_bytes(4, "big")


class IsoRebuilder:
    def __init__(self, span: Span, listing: Listing, rebuild: Rebuild) -> None:
        self._span = span
        self._listing = listing
        self._rebuild = rebuild
        self._volumes = cast(tuple[Volume, ...], listing.detail)
        self._last = self._volumes[-1]
        self._tracks = tracks_of(span)
        self._end = span.size
        self._gd_room: list[tuple[int, int]] | None = None

    def with_files(self, changed: Sequence[ChangedMember]) -> Edited:
        span, rebuild = self._span, self._rebuild
        pieces = in_place(span, [member for member in changed if not member.is_resized])
        addressing = SectorAddressing(span, self._listing, self._last.origin)
        extents: udf.Extents = {}
        for member in filter(lambda member: member.is_resized, changed):
            start, old_size, size = member.listed.start - span.start, member.listed.size, member.edited.size
            try:
                new_start = self._place(member)
            except (SlotError, UnsupportedError) as error:
                rebuild.fail(member, error)
                continue
            filled = max(size, old_size) if new_start == start else round_up(size, SECTOR)
            pieces += padded(member.edited, filled).placed(span.part(start, old_size), start, new_start)
            extents[start, old_size] = new_start, size
            self._end = max(self._end, new_start + filled)
            sector = (new_start - self._last.origin) // SECTOR
            rebuild.note_size(member, "in its own sectors" if new_start == start else f"and moves to sector {sector:,}")
            if size > old_size and (sign := addressing.sign_for(start, old_size)):
                rebuild.warnings.append(f"{member.label}: {sign}, so the game may not see its new size or place")

        pieces += self._record_changes(extents)
        has_grown = self._end > round_up(span.size, SECTOR)
        for volume in self._volumes:
            bridge = udf.find_bridge(span, volume.start)
            if bridge:
                pieces += bridge.file_changes(extents, self._first_file(volume), rebuild)
            if bridge and has_grown and volume == self._last:
                pieces += bridge.with_last_sector(self._end)
                self._end += SECTOR
        if has_grown:
            count = both_orders((self._end - self._last.origin) // SECTOR)
            for number, _ in self._descriptors(self._last):
                pieces.append(Change(self._last.start + number * SECTOR + VOLUME_SIZE, count))
        gap = min(self._first_free(), self._end) - span.size
        return Edited([Stretch(span.size, zeros(gap)), *pieces], self._end)

    def _first_file(self, volume: Volume) -> int:
        starts = [member.start for member in self._listing.members if member.size and member.start > volume.start]
        return min(starts, default=self._span.size)

    def _place(self, member: ChangedMember) -> int:
        start, size = member.listed.start - self._span.start, member.edited.size
        room = round_up(member.listed.size, SECTOR)
        if size > _LARGEST_FILE or not self._listing.members[member.listed.number].size_fields:
            raise UnsupportedError("a file of 4 GiB or more takes several records, and cannot get another size")
        if size <= room:
            return start
        if not self._rebuild.may_move_files:
            advice = "; for a Dreamcast game, --patch-format dcp needs no room" if self._is_gd_rom() else ""
            raise slot_error(size, room, NEEDS_MOVING + advice)
        if start < self._last.start + DESCRIPTOR and (self._is_gd_rom() or not self._tracks):
            raise slot_error(size, room, "it is in the disc's first volume, which cannot grow, as another follows")
        new_start = self._take_gd_room(size) if self._is_gd_rom() else self._append(size)
        if new_start is None:
            advice = "; --patch-format dcp needs no room" if self._is_gd_rom() else ""
            raise slot_error(size, room, f"the disc is full{advice}")
        return new_start

    def _is_gd_rom(self) -> bool:
        return self._last.start - self._last.origin == HIGH_DENSITY_AREA * SECTOR

    def _first_free(self) -> int:
        """Sectors that no record lists are not free: games keep data there. A trimmed image lacks its last."""
        size = int.from_bytes(self._span.read(self._last.start + VOLUME_SIZE, 4), "little") * SECTOR
        stated_end = self._last.origin + size if size <= _TWO_LAYERS else 0
        return round_up(max(self._span.size, stated_end), SECTOR)

    def _append(self, size: int) -> int | None:
        if is_nero(self._span):
            raise UnsupportedError("a Nero image cannot grow; convert it to an ISO first")
        start = max(round_up(self._end, SECTOR), self._first_free())
        end = start + round_up(size, SECTOR) + SECTOR  # with room for UDF's anchor
        if start <= _ONE_LAYER < end:
            self._rebuild.warnings.append(
                "the image outgrows a DVD of one layer, so it cannot be burnt to one; use it in an emulator or a loader"
            )
        return None if start <= _TWO_LAYERS < end else start

    def _take_gd_room(self, size: int) -> int | None:
        """A GD-ROM is filled to its end. Its free room is the zeros between the directories and the first file."""
        if self._gd_room is None:
            first_file = self._first_file(self._last)
            track_ends = {track.end * SECTOR for track in self._tracks}
            self._gd_room = [
                (max(start, self._last.start + DESCRIPTOR), end - LEAD_IN * SECTOR if end in track_ends else end)
                for start, end in self._listing.unlisted
                if self._last.start < end <= first_file
            ]
        for number, (start, end) in enumerate(self._gd_room):
            needed = _MARGIN + round_up(size, SECTOR)
            while start + needed <= end:
                free = count_zeros(self._span.part(start, needed))
                if free == needed:
                    self._gd_room[number] = start + needed, end
                    return start + _MARGIN
                start = round_up(start + free + 1, SECTOR)
        return None

    def _descriptors(self, volume: Volume) -> Iterator[tuple[int, int]]:
        """The number and type of each that has a directory."""
        for number in range(_MOST_DESCRIPTORS):
            head = self._span.read(volume.start + DESCRIPTOR + number * SECTOR, 6)
            if head[1:] != b"CD001" or head[0] == _TERMINATOR:
                return
            if head[0] in (_PRIMARY, _SUPPLEMENTARY):
                yield number, head[0]

    def _record_changes(self, extents: udf.Extents) -> Iterator[Piece]:
        """Every record of those bytes, in Joliet's directories too."""
        files = list(self._listing.members)
        for volume in self._volumes:
            for number, type in self._descriptors(volume):
                files += files_of_descriptor(self._span, volume, number) if type == _SUPPLEMENTARY else []
        for file in files:
            start, size = extents.get((file.start, file.size), (file.start, file.size))
            for field in file.size_fields if size != file.size else ():
                yield Change(field, both_orders(size))
                if start != file.start:  # a count of sectors to skip, and the first sector
                    skipped, sector = struct.unpack("<BI", self._span.read(field - 9, 5))
                    yield Change(field - 9, b"\0" + both_orders(sector + skipped + (start - file.start) // SECTOR))
