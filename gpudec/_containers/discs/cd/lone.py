"""An image of raw sectors that no sheet describes: BIN, IMG, MDF, Nero's NRG, or one track of a set."""

from gpudec._containers.container import Opened, Wrapper
from gpudec._containers.discs.cd.marks import probed_marks, tracks_by_marks
from gpudec._containers.discs.cd.sectors import open_tracks
from gpudec._containers.discs.cd.tracks import LEAD_IN, MODE_2_SECTOR, RAW_SECTOR, RAW_STRIDES, SYNC, Track
from gpudec._core.errors import UnsupportedError
from gpudec._core.format import divide_up
from gpudec._core.span import Span

_SMALLEST_LIKELY = 16 * MODE_2_SECTOR
_VOLUME_SECTORS = (16, LEAD_IN + 16)
_NERO_LEAD_IN = LEAD_IN * 2048  # some have it at this size, whatever their sectors are


class LoneImage(Wrapper):
    def recognises(self, head: bytes, span: Span) -> bool:
        if span.size < _SMALLEST_LIKELY:  # most members are, and must not cost many reads
            return _raw_mode(span, 0) is not None
        return _find_track(span) is not None or _has_other_sectors(span, None) or is_nero(span)

    def open(self, span: Span) -> Opened:
        track = _find_track(span)
        if _has_other_sectors(span, track):
            return open_tracks(span, tracks_by_marks(span), trusts_headers=False)
        if track is None:
            raise UnsupportedError("a Nero image whose data track cannot be found; convert it to CUE and BIN first")
        # Its sectors count from the file's first, whatever LBA that is.
        return open_tracks(span, [track], trusts_headers=False)


def _has_other_sectors(span: Span, track: Track | None) -> bool:
    """Raw ones that the track would shear. An archive's members are too many to probe."""
    if span.start:
        return False
    return any(track is None or not mark.is_in_step_with(track.start, track.stride) for mark in probed_marks(span))


def _find_track(span: Span) -> Track | None:
    if track := _track_from(span, 0):
        return track
    if mode := _raw_mode(span, 16 * RAW_SECTOR) or _raw_mode(span, 0):  # one sound sector among damaged ones
        return Track(0, divide_up(span.size, RAW_SECTOR), 0, RAW_SECTOR, RAW_SECTOR, mode)
    return _track_from(span, _NERO_LEAD_IN) if span.size > _NERO_LEAD_IN else None


def _track_from(span: Span, start: int) -> Track | None:
    data = span.part(start)
    for stride in RAW_STRIDES:
        numbers = [*_VOLUME_SECTORS, 0]
        if span.start == 0 and data.size % stride == 0:  # a whole image, whose first track may be audio
            numbers += data.size // stride // 2, max(data.size // stride - 2, 0)
        for number in numbers:
            mode = _raw_mode(data, number * stride)
            if mode and _raw_mode(data, (number + 1) * stride):
                return Track(0, divide_up(data.size, stride), start, stride, RAW_SECTOR, mode)
    has_volume = any(data.read(number * MODE_2_SECTOR + 8, 6) == b"\x01CD001" for number in _VOLUME_SECTORS)
    if has_volume or _is_mode_2(data):
        return Track(0, divide_up(data.size, MODE_2_SECTOR), start, MODE_2_SECTOR, MODE_2_SECTOR, 2)
    return None


def _raw_mode(span: Span, position: int) -> int | None:
    header = span.read(position, 16)
    return header[15] if header.startswith(SYNC) and header[15:] in (b"\1", b"\2") else None


def _is_mode_2(span: Span) -> bool:
    """With no volume to go by: a data sector's subheader is there twice, and its EDC is right."""
    subheader = span.read(0, 8)
    if len(subheader) < 8 or subheader[:4] != subheader[4:] or subheader[2] & 0x2E != 0x08:
        return False
    from gpudec._containers.discs.cd.loops import edc

    return edc(span.read(0, 2056)).to_bytes(4, "little") == span.read(2056, 4)


def is_nero(span: Span) -> bool:
    """It ends with a tag, and the offset of its table of tracks."""
    footer = span.read(span.size - 12, 12)
    if footer.startswith(b"NER5"):
        return 0 < int.from_bytes(footer[4:], "big") < span.size
    return footer[4:8] == b"NERO" and 0 < int.from_bytes(footer[8:], "big") < span.size
