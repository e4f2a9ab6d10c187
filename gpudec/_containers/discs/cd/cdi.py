"""DiscJuggler's CDI: the tracks back to back, each behind its gap, and then their records."""

import struct
from contextlib import suppress

from gpudec._containers.container import SECTOR, Opened, Wrapper
from gpudec._containers.discs.cd.marks import first_mark, probed_marks, tracks_by_marks
from gpudec._containers.discs.cd.sectors import open_tracks, tracks_of
from gpudec._containers.discs.cd.tracks import FRAME, LEAD_IN, MOST_TRACKS, RAW_SECTOR, Track
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.span import Span

_FOOTER = struct.Struct("<II")  # the version, and where the records are
_VERSIONS = (0x80000004, 0x80000005, 0x80000006)
_RECORD_MARK = (b"\0\0\1\0\0\0" + b"\xff" * 4) * 2
_RECORD = struct.Struct("<2xII6xI12xII16xI")  # gap, length, mode, LBA of the gap, stored sectors, size code
_LONGER_RECORD = b"\0\0\0\x80"
_STRIDES = {0: 2048, 1: 2336, 2: RAW_SECTOR, 4: FRAME}
_LONGEST_RECORDS = 1 << 17


class Cdi(Wrapper):
    def recognises(self, head: bytes, span: Span) -> bool:
        if span.size <= RAW_SECTOR or tracks_of(span):
            return False
        return _stated_records(span) is not None or (span.start == 0 and _tracks_without_footer(span) is not None)

    def open(self, span: Span) -> Opened:
        records = _stated_records(span)
        tracks, end = ([], 0) if records is None else _read_tracks(span.read(records, _LONGEST_RECORDS))
        if records is None or not _fit(span, tracks, records - end):
            if found := _tracks_without_footer(span):
                return open_tracks(span, found)
            if any(probed_marks(span)):
                warning = "its records of tracks are damaged, so its sectors are read by their own marks"
                return open_tracks(span, tracks_by_marks(span), trusts_headers=False)._replace(warnings=[warning])
        if not any(track.is_data for track in tracks) or end > span.size:
            raise CorruptError("truncated or damaged CDI: its records give no data track that the file holds")
        return open_tracks(span, tracks)


def _stated_records(span: Span) -> int | None:
    """Where the footer says that they start, if they are there."""
    version, place = _FOOTER.unpack(span.read(span.size - _FOOTER.size, _FOOTER.size))
    if version not in _VERSIONS or place > span.size:
        return None
    start = span.size - place if version == _VERSIONS[-1] else place
    return start if _RECORD_MARK in span.read(start, _LONGEST_RECORDS) else None


def _tracks_without_footer(span: Span) -> list[Track] | None:
    """A download may lack its last bytes, or be padded."""
    if span.size < LEAD_IN * SECTOR:
        return None
    tail_start = span.size - _LONGEST_RECORDS
    tail = span.read(tail_start, _LONGEST_RECORDS)
    first = tail.find(_RECORD_MARK)
    if first < 0:
        return None
    with suppress(UnsupportedError):
        tracks, end = _read_tracks(tail)
        if _fit(span, tracks, tail_start + first - end):
            return tracks
    return None


def _fit(span: Span, tracks: list[Track], bytes_before_records: int) -> bool:
    data_tracks = [track for track in tracks if track.is_data]
    for track in data_tracks:
        mark = first_mark(span, track.start, FRAME)
        if mark and not mark.is_in_step_with(track.start, track.stride):
            return False
    return bool(data_tracks) and 0 <= bytes_before_records < SECTOR


def _read_tracks(records: bytes) -> tuple[list[Track], int]:
    """And where the last one ends."""
    tracks: list[Track] = []
    start = 0
    for record in records.split(_RECORD_MARK)[1 : MOST_TRACKS + 2]:
        fields = _read_fields(record)
        if fields is None or not fields[1]:
            break  # the last one is no track
        gap, length, mode, gap_lba, stored_count, size_code = fields
        if stored_count < gap + length or mode > 2:
            break
        if size_code not in _STRIDES:
            raise UnsupportedError(f"track {len(tracks) + 1} of the CDI has the unknown sector size {size_code}")
        stride = _STRIDES[size_code]
        lba = max(gap_lba + gap - LEAD_IN, 0)
        tracks.append(Track(lba, length, start + gap * stride, stride, min(stride, RAW_SECTOR), mode, gap))
        start += stored_count * stride
    return tracks, start


def _read_fields(record: bytes) -> tuple[int, ...] | None:
    """They follow 4 bytes, a name behind its length, 19 bytes and a u32, which may announce 8 more."""
    position = 5 + sum(record[4:5]) + 19
    position += 12 if record[position : position + 4] == _LONGER_RECORD else 4
    return _RECORD.unpack_from(record, position) if position + _RECORD.size <= len(record) else None
