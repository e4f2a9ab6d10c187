"""An image of ISO 9660, or a disc's tracks that hold its volumes."""

from collections.abc import Sequence

from gpudec._containers.archive import Archive
from gpudec._containers.container import SECTOR, Listing
from gpudec._containers.discs.cd.sectors import tracks_of
from gpudec._containers.discs.cd.tracks import LEAD_IN, SYNC, Track
from gpudec._containers.discs.iso.volumes import has_volume, read_volume, read_volumes
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Edited
from gpudec._core.errors import UnreadableError
from gpudec._core.span import Span


class HoldsAVolume(Archive):
    """Its listing's detail is its volumes."""

    def rebuilt(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        from gpudec._containers.discs.iso.rebuild import IsoRebuilder

        return IsoRebuilder(span, listing, rebuild).with_files(changed)


class Iso9660(HoldsAVolume):
    name = "iso"

    def recognises(self, head: bytes, span: Span) -> bool:
        if tracks := tracks_of(span):
            return not _are_raw_after_all(span, tracks)
        return has_volume(span, 0) or has_volume(span, LEAD_IN * SECTOR)

    def read_directory(self, span: Span) -> Listing:
        tracks = tracks_of(span)
        if not tracks:  # Nero keeps the lead-in
            return read_volume(span, 0 if has_volume(span, 0) else LEAD_IN * SECTOR)
        readable = [track for track in tracks if track.is_data and not track.problem]
        stretches = [(track.lba * SECTOR, min(track.end * SECTOR, span.size)) for track in readable]
        starts = [start for start, _ in stretches if has_volume(span, start)]
        if not starts and has_volume(span, LEAD_IN * SECTOR):
            starts = [LEAD_IN * SECTOR]
        return read_volumes(span, starts, stretches, tracks)


def _are_raw_after_all(span: Span, tracks: Sequence[Track]) -> bool:
    """As in a CHD that was made with a sheet which said 2048 of a raw track."""
    try:
        return tracks[0].sector_size == SECTOR and span.read(0, len(SYNC)) == SYNC
    except UnreadableError:
        return False
