"""The 2048 bytes of data in each sector of a disc's tracks, as one span in which a sector is at its LBA."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from gpudec._containers.container import SECTOR, Container, Opened
from gpudec._containers.discs.cd.tracks import MOST_SECTORS, MOST_TRACKS, RAW_SECTOR, SYNC, Track, stated_lba
from gpudec._core.changes import Edited
from gpudec._core.errors import CorruptError, Error, UnreadableError, unreadable
from gpudec._core.format import divide_up
from gpudec._core.processes.notices import notify
from gpudec._core.span import Layer, Span


class Sectors(Container):
    """Other containers find the tracks, which are the layer's detail."""

    name = "cd"
    has_gaps = True

    def recognises(self, head: bytes, span: Span) -> bool:
        return False

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span(_SectorStore(packed, _tracks(layer)), 0, layer.unpacked_size, (*packed.layers, layer))

    def packed_position(self, layer: Layer, position: int) -> int | None:
        sector, within = divmod(position, SECTOR)
        track = _track_at(_tracks(layer), sector)
        return track and track.start + (sector - track.lba) * track.stride + track.data_start + within

    def unpacked_position(self, layer: Layer, packed_position: int) -> int | None:
        for track in _tracks(layer):
            number, within = divmod(packed_position - track.start - track.data_start, track.stride)
            if 0 <= number < track.sector_count and within < SECTOR:
                return (track.lba + number) * SECTOR + within
        return None

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        from gpudec._containers.discs.cd.patching import with_new_data

        return with_new_data(packed, _tracks(layer), self.unpack(packed, layer), unpacked)

    def layer_after(self, layer: Layer, patched: Span) -> Layer:
        if patched.size == layer.size:
            return layer
        *others, last = _tracks(layer)
        whole_sectors = min(last.sector_count, (layer.size - last.start) // last.stride)
        last = last.ending_at(last.lba + whole_sectors + (patched.size - layer.size) // last.stride)
        return layer._replace(size=patched.size, detail=(*others, last), unpacked_size=last.end * SECTOR)


def open_tracks(image: Span, tracks: Sequence[Track], *, trusts_headers: bool = True) -> Opened:
    """A raw sector states its own mode and LBA. Those win: a sheet may be wrong, and a short track moves the next."""
    checked: list[Track] = []
    moved = 0  # how far the last header moved its track
    for stated in tracks:
        is_left_behind = moved > 0 and stated.lba < checked[-1].end  # as audio is, which has no header
        track = stated._replace(lba=stated.lba + moved) if is_left_behind else stated
        if track.is_data and track.sector_size == RAW_SECTOR and not track.problem:
            track = _as_its_header_says(image, track, checked[-1].lba + 1 if checked else 0, trusts_headers)
            moved = track.lba - stated.lba
        if checked and checked[-1].end > track.lba:
            checked[-1] = checked[-1].ending_at(track.lba)
        checked.append(track)
    if len(checked) > MOST_TRACKS or any(track.sector_count < 0 or track.end > MOST_SECTORS for track in checked):
        raise CorruptError("impossible tracks: there are too many, or they are out of order or too long")

    data_tracks = [track for track in checked if track.is_data]
    size = max((_data_end(image, track) for track in data_tracks), default=0)
    layer = Layer(Sectors(), image.start, image.size, tuple(checked), size)
    problems: list[Error] = [CorruptError(problem) for problem in dict.fromkeys(t.problem for t in checked) if problem]
    sectors = layer.open(image)

    def checked_as(label: str) -> Span:
        return Span(_SectorStore(image, _tracks(layer), label), 0, size, sectors.layers)

    return Opened(sectors, problems, checked_as=checked_as)


def tracks_of(span: Span) -> tuple[Track, ...]:
    """None, unless the span is the whole of a disc's sectors."""
    if not span.layers or not isinstance(span.layers[-1].packing, Sectors):
        return ()
    return _tracks(span.layers[-1]) if span.size == span.layers[-1].unpacked_size else ()


def _as_its_header_says(image: Span, track: Track, least_lba: int, trusts_lba: bool) -> Track:
    for number in (0, 16):  # some rips leave the first sixteen blank
        try:
            header = image.read(track.start + number * track.stride, 16)
        except UnreadableError:
            continue
        if header.startswith(SYNC) and header[15:] in (b"\1", b"\2") and number < track.sector_count:
            lba = stated_lba(header)
            is_plausible = trusts_lba and lba is not None and lba - number >= least_lba
            return track.with_header(header[15], lba - number if lba is not None and is_plausible else track.lba)
    return track


def _data_end(image: Span, track: Track) -> int:
    """A truncated image may end inside a sector."""
    whole_sectors, rest = divmod(image.size - track.start, track.stride)
    if track.problem or whole_sectors >= track.sector_count:
        return track.end * SECTOR
    return (track.lba + max(whole_sectors, 0)) * SECTOR + min(max(rest - track.data_start, 0), SECTOR)


def _tracks(layer: Layer) -> tuple[Track, ...]:
    return cast(tuple[Track, ...], layer.detail)


def _track_at(tracks: Sequence[Track], sector: int) -> Track | None:
    return next((track for track in tracks if track.is_data and track.lba <= sector < track.end), None)


class _SectorStore(NamedTuple):
    image: Span
    tracks: tuple[Track, ...]
    label: str | None = None  # of the image, if its sectors are to be checked
    path: None = None

    @property
    def is_on_disk(self) -> bool:
        return self.image.is_on_disk

    @property
    def is_costly(self) -> bool:
        return self.image.is_costly

    def read(self, start: int, count: int) -> bytes:
        parts, end = [], start + count
        while start < end:
            track = _track_at(self.tracks, start // SECTOR)
            if track is None:
                following = min((each.lba * SECTOR for each in self.tracks if each.lba * SECTOR > start), default=end)
                raise unreadable(f"truncated: sector {start // SECTOR:,} is in no data track", start, following)
            if track.problem:
                raise unreadable(track.problem, track.lba * SECTOR, track.end * SECTOR)
            stop = min(end, track.end * SECTOR)
            parts.append(self._read_in(track, start, stop - start))
            start = stop
        return b"".join(parts)

    def _read_in(self, track: Track, start: int, count: int) -> bytes:
        from gpudec._containers.discs.cd.loops import are_sound, data_in

        first, within = divmod(start - track.lba * SECTOR, SECTOR)
        last = first + (within + count - 1) // SECTOR
        length = (last - first) * track.stride + track.sector_size
        try:
            raw = self.image.read(track.start + first * track.stride, length)
        except UnreadableError as error:
            bad_start, bad_end = (position - self.image.start - track.start for position in (error.start, error.end))
            sectors = bad_start // track.stride, divide_up(bad_end, track.stride)
            raise unreadable(error.args[0], *((track.lba + sector) * SECTOR for sector in sectors)) from None
        if self.label is not None and not are_sound(raw, track):
            notify(
                f"{self.label}: some sectors do not fit their checksums (EDC). In a patched image that is harmless; "
                "otherwise the image is damaged, and pictures may be wrong or missing"
            )
        data = data_in(raw, track, within, count)
        if len(data) < count:
            raise unreadable("truncated: the image ends inside a track", start + len(data), track.end * SECTOR)
        return data
