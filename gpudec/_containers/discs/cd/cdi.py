"""DiscJuggler's CDI: the tracks back to back, each behind its gap, and then their records."""

import struct

from gpudec._containers.container import Opened, Wrapper
from gpudec._containers.discs.cd.sectors import open_tracks
from gpudec._containers.discs.cd.tracks import AUDIO, FRAME, LEAD_IN, MOST_TRACKS, RAW_SECTOR, Track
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
        return span.size > RAW_SECTOR and _RECORD_MARK in _read_records(span)

    def open(self, span: Span) -> Opened:
        tracks: list[Track] = []
        start = 0
        for record in _read_records(span).split(_RECORD_MARK)[1 : MOST_TRACKS + 2]:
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
        if all(track.mode == AUDIO for track in tracks) or start > span.size:
            raise CorruptError("truncated or damaged CDI: its records give no data track that the file holds")
        return open_tracks(span, tracks)


def _read_records(span: Span) -> bytes:
    version, place = _FOOTER.unpack(span.read(span.size - _FOOTER.size, _FOOTER.size))
    if version not in _VERSIONS or place > span.size:
        return b""
    return span.read(span.size - place if version == _VERSIONS[-1] else place, _LONGEST_RECORDS)


def _read_fields(record: bytes) -> tuple[int, ...] | None:
    """They follow 4 bytes, a name behind its length, 19 bytes and a u32, which may announce 8 more."""
    position = 5 + sum(record[4:5]) + 19
    position += 12 if record[position : position + 4] == _LONGER_RECORD else 4
    return _RECORD.unpack_from(record, position) if position + _RECORD.size <= len(record) else None
