"""Raw sectors around new data. They are made only as they are read, since a moved file may fill much of a disc."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpudec._containers.container import SECTOR
from gpudec._containers.discs.cd.checksums import IS_FORM_2, repair
from gpudec._containers.discs.cd.tracks import LEAD_IN, MODE_2_SECTOR, RAW_SECTOR, SYNC, Track, as_time, stated_lba
from gpudec._containers.placing import count_zeros
from gpudec._core.arrays import Bytes
from gpudec._core.changes import Edited, Piece, Stretch
from gpudec._core.errors import SlotError, UnsupportedError
from gpudec._core.format import divide_up
from gpudec._core.span import Span

_CD_SECTORS = 360_000  # of 80 minutes
_DATA, _END_OF_FILE = 0x08, 0x89  # submodes
_MOST_STRAY_BYTES = 15
_SECTORS_AT_ONCE = 256


def with_new_data(image: Span, tracks: Sequence[Track], old_data: Span, edited: Edited) -> Edited:
    tracks, last = list(tracks), tracks[-1]
    whole_sectors = min(last.sector_count, max(image.size - last.start, 0) // last.stride)
    old_end, growth = last.start + whole_sectors * last.stride, 0
    if divide_up(edited.size, SECTOR) > divide_up(old_data.size, SECTOR):
        _check_can_grow(image, last, old_end, divide_up(edited.size, SECTOR))
        tracks[-1] = last.ending_at(divide_up(edited.size, SECTOR))
        growth = (tracks[-1].sector_count - whole_sectors) * last.stride
    data, file_ends = edited.applied_to(old_data), frozenset(_file_ends(edited, old_data.size))
    stored = image.part(0, old_end) if growth else image
    new_sectors = {
        track: Span(_NewSectors(stored, track, data, file_ends), 0, track.sector_count * track.stride)
        for track in tracks
        if track.is_data
    }

    def as_sectors(start: int, end: int, old_start: int | None = None) -> Iterator[Stretch]:
        for track, sectors in new_sectors.items():
            first, stop = max(start // SECTOR, track.lba), min(divide_up(end, SECTOR), track.end)
            if first < stop:
                within = (first - track.lba) * track.stride
                was_at = None if old_start is None else _position(tracks, first + (old_start - start) // SECTOR)
                yield Stretch(track.start + within, sectors.part(within, (stop - first) * track.stride), was_at)

    pieces: list[Piece] = [each for piece in edited.visible() for each in as_sectors(piece.offset, piece.end)]
    for move in edited.moves:
        assert move.old_offset is not None
        _check_is_plain_data(image, tracks, move.old_offset, move.source.size)
        if (move.offset - move.old_offset) % SECTOR == 0:
            pieces += as_sectors(move.offset, move.end, move.old_offset)
    if growth:
        pieces.append(Stretch(old_end + growth, image.part(old_end)))
    return Edited(pieces, image.size + growth)


def _position(tracks: Sequence[Track], sector: int) -> int | None:
    track = next((each for each in tracks if each.is_data and each.lba <= sector < each.end), None)
    return track and track.start + (sector - track.lba) * track.stride


def _check_can_grow(image: Span, last: Track, end: int, sector_count: int) -> None:
    """Growing any other track would move those behind it."""
    rest = image.part(end)
    is_last = rest.size <= _MOST_STRAY_BYTES or count_zeros(rest) == rest.size
    is_data = last.is_data and (last.sector_size != RAW_SECTOR or image.read(end - last.stride, len(SYNC)) == SYNC)
    if not (is_last and is_data):
        raise SlotError(
            "a file must move to the disc's end, but sound or the image's own records follow the data; "
            "for a Dreamcast game, --patch-format dcp needs no room"
        )
    if last.end <= _CD_SECTORS < sector_count:
        raise SlotError(f"the disc is full: it would have {sector_count:,} sectors, and a CD holds {_CD_SECTORS:,}")


def _check_is_plain_data(image: Span, tracks: Sequence[Track], start: int, size: int) -> None:
    for track in tracks:
        if track.mode != 2 or track.sector_size < MODE_2_SECTOR:
            continue
        first, stop = max(start // SECTOR, track.lba), min(divide_up(start + size, SECTOR), track.end)
        for sector in range(first, stop, _SECTORS_AT_ONCE):
            count = min(_SECTORS_AT_ONCE, stop - sector)
            stored = image.read(track.start + (sector - track.lba) * track.stride, count * track.stride)
            if any(submode & IS_FORM_2 for submode in stored[track.data_start - 6 :: track.stride]):
                raise UnsupportedError("sound or film in sectors of form 2 would have to move, and would be spoilt")


def _file_ends(edited: Edited, old_size: int) -> Iterator[int]:
    """The last sector of each thing that was appended."""
    end = old_size
    for piece in sorted(edited.changes, key=lambda piece: (piece.offset, -piece.end)):
        if piece.end > end:
            end = piece.end
            yield (end - 1) // SECTOR


class _NewSectors(NamedTuple):
    """A track. A sector whose data stays as it was is not touched, even if its checksums are wrong."""

    image: Span
    track: Track
    data: Span
    file_ends: frozenset[int]
    is_on_disk: bool = False
    is_costly: bool = False
    path: None = None

    def read(self, start: int, count: int) -> bytes:
        stride = self.track.stride
        first, stop = start // stride, divide_up(start + count, stride)
        numbers = range(first, stop, _SECTORS_AT_ONCE)
        stored = b"".join([self._sectors(number, min(_SECTORS_AT_ONCE, stop - number)) for number in numbers])
        return stored[start % stride :][:count]

    def _sectors(self, first: int, count: int) -> bytes:
        track = self.track
        old = self.image.read(track.start + first * track.stride, count * track.stride)
        rows = _as_rows(old, count, track.stride)
        data = _as_rows(self.data.read((track.lba + first) * SECTOR, count * SECTOR), count, SECTOR)
        is_changed = (rows[:, track.data_start : track.data_start + SECTOR] != data).any(axis=1)
        for row in range(divide_up(len(old), track.stride), count):
            rows[row, : track.data_start] = np.frombuffer(self._front(first + row), np.uint8)
            is_changed[row] = True
        rows[:, track.data_start : track.data_start + SECTOR] = data
        if track.sector_size >= MODE_2_SECTOR and is_changed.any():
            missing = RAW_SECTOR - track.sector_size  # the sync and the header
            raw = np.zeros((np.count_nonzero(is_changed), RAW_SECTOR), np.uint8)
            raw[:, 15] = 2
            raw[:, missing:] = rows[is_changed, : track.sector_size]
            repair(raw)
            rows[is_changed, : track.sector_size] = raw[:, missing:]
        return rows.tobytes()

    def _front(self, number: int) -> bytes:
        """What a new sector has in front of its data. Its address goes on from that of the image's last."""
        track = self.track
        last = (self.image.size - track.start) // track.stride - 1
        last_lba = stated_lba(self.image.read(track.start + last * track.stride, 16))
        lba = track.lba + number if last_lba is None else last_lba + number - last
        header = SYNC + bytes.fromhex(as_time(lba + LEAD_IN).replace(":", "")[-6:]) + bytes([track.mode])
        subheader = bytes([0, 0, _END_OF_FILE if track.lba + number in self.file_ends else _DATA, 0]) * 2
        front = header + subheader if track.mode == 2 else header
        return front[len(front) - track.data_start :]


def _as_rows(data: bytes, count: int, size: int) -> Bytes:
    return np.frombuffer(bytearray(data.ljust(count * size, b"\0")), np.uint8).reshape(count, size)
