"""A CHD as a container: of a DVD's ISO, or of the frames of a CD's or GD-ROM's tracks."""

import os
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from gpudec._containers.blocks import BlockStore, forget_open_images, open_once
from gpudec._containers.container import Opened, PlainCopy, PlainFile, Wrapper, plain_image
from gpudec._containers.discs.cd.marks import tracks_by_marks
from gpudec._containers.discs.cd.sectors import open_tracks
from gpudec._containers.discs.cd.tracks import AUDIO, FRAME, RAW_SECTOR, Track, as_time
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.format import divide_up, round_up
from gpudec._core.span import Layer, Span

if TYPE_CHECKING:
    from gpudec._containers.discs.chd.image import ChdImage

_CD_TAGS, _GD_TAGS = (b"CHT2", b"CHTR"), (b"CHGD", b"CHGT")
_TYPES = {  # the mode, and how much of a sector is stored
    "AUDIO": (AUDIO, RAW_SECTOR),
    "MODE1": (1, 2048),
    "MODE1_RAW": (1, RAW_SECTOR),
    "MODE2": (2, 2336),
    "MODE2_FORM1": (2, 2048),
    "MODE2_FORM2": (2, 2324),
    "MODE2_FORM_MIX": (2, 2336),
    "MODE2_RAW": (2, RAW_SECTOR),
}
_GDI = "the plain image that `chdman extractcd` writes as a GDI, not to Redump's BIN files"
_CUE = "the plain image that `chdman extractcd` writes as a CUE and one BIN"
_MOST_PADDING = 4  # frames that fill the last hunk


class _Disc(NamedTuple):
    """A layer's detail. A DVD has no tracks."""

    tracks: tuple[Track, ...]
    is_gd_rom: bool
    unlisted: int = 0  # frames behind the last track


def _open_image(packed: Span) -> "ChdImage":
    from gpudec._containers.discs.chd.image import ChdImage

    return ChdImage(packed)


class Chd(Wrapper):
    name = "chd"
    expands = True
    has_plain_copy = True
    patch_refusal = "it is a compressed image inside another file; take it out first"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"MComprHD")

    def open(self, span: Span) -> Opened:
        image = open_once(_open_image, span)
        if image.lacks_parent:
            forget_open_images()  # the parent may be there next time
        disc = _read_disc(image)
        layer = Layer(self, span.start, span.size, disc, image.size)
        hunks = Span(BlockStore(_open_image, span, image), 0, image.size, (*span.layers, layer))
        problems = [CorruptError(image.parent_problem)] if image.lacks_parent else []
        if not disc.tracks:
            return Opened(hunks, problems)
        if disc.unlisted:
            problems.append(_ends_early(disc))
        return open_tracks(hunks, [*disc.tracks, *_unlisted_tracks(hunks, disc)])._replace(problems=problems)

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span(BlockStore(_open_image, packed), 0, layer.unpacked_size, (*packed.layers, layer))

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        tracks, is_gd_rom, unlisted = disc = cast(_Disc, layer.detail)
        if unlisted:
            raise _ends_early(disc)
        if not tracks:
            return plain_image(patched, name, "chdman createdvd -i FILE -o NEW.chd")
        added = (patched.size - layer.unpacked_size) // FRAME
        stem, tracks = os.path.splitext(name)[0], (*tracks[:-1], tracks[-1].ending_at(tracks[-1].end + added))
        files = _gdi_files(patched, tracks, stem) if is_gd_rom else _cue_files(patched, tracks, stem)
        return PlainCopy(files, "chdman createcd -i FILE -o NEW.chd", _GDI if is_gd_rom else _CUE)


def _read_disc(image: "ChdImage") -> _Disc:
    entries = [(tag, text) for tag, text in image.metadata() if tag in _CD_TAGS + _GD_TAGS]
    if image.unit_size != FRAME:
        return _Disc((), False)
    tracks, lba, frame = [], 0, 0
    for _, text in entries:
        words = dict(word.partition(":")[::2] for word in text.split())
        if words.get("TYPE") not in _TYPES:
            raise UnsupportedError(f"the CHD has a track of the unknown type {words.get('TYPE')}")
        counts = [words.get(name, "0") for name in ("FRAMES", "PREGAP", "PAD", "POSTGAP")]
        if not all(count.isascii() and count.isdecimal() for count in counts):
            raise CorruptError("damaged: the CHD's list of tracks cannot be read")
        frames, gap, filler, postgap = map(int, counts)
        stored_gap = gap if words.get("PGTYPE", "").startswith("V") else 0
        mode, sector_size = _TYPES[words["TYPE"]]
        start, count = (frame + stored_gap) * FRAME, frames - stored_gap - filler
        tracks.append(Track(lba + gap, count, start, FRAME, sector_size, mode, stored_gap))
        lba += gap + frames - stored_gap + postgap
        frame += round_up(frames, 4)
    if not tracks:
        raise UnsupportedError(
            "a CHD of a CD with no list of tracks; update it first with `chdman copy -i FILE -o NEW.chd`"
        )
    if tracks[-1].start + tracks[-1].sector_count * FRAME > image.size:
        raise CorruptError("damaged: the CHD's tracks are longer than its data")
    unlisted = image.size // FRAME - frame
    return _Disc(tuple(tracks), entries[0][0] in _GD_TAGS, unlisted if unlisted > _MOST_PADDING else 0)


def _ends_early(disc: _Disc) -> CorruptError:
    return CorruptError(
        f"damaged: the CHD's list of tracks ends at track {len(disc.tracks)}, and {disc.unlisted:,} sectors follow it"
    )


def _unlisted_tracks(frames: Span, disc: _Disc) -> list[Track]:
    """Those that their marks give away."""
    start, lba, tracks = frames.size - disc.unlisted * FRAME, disc.tracks[-1].end, []
    for track in tracks_by_marks(frames.part(start)):
        if track.stride == FRAME:
            tracks.append(track._replace(lba=max(track.lba, lba), start=start + track.start))
            lba = tracks[-1].end
    return tracks


def _gdi_files(frames: Span, tracks: tuple[Track, ...], stem: str) -> list[PlainFile]:
    lines, files = [str(len(tracks))], []
    for number, track in enumerate(tracks, 1):
        name = f"{stem}{number:02}.{'bin' if track.is_data else 'raw'}"
        shown = f'"{name}"' if " " in name else name
        lines.append(f"{number} {track.lba} {4 if track.is_data else 0} {track.sector_size} {shown} 0")
        files.append(_TrackSectors.as_file(name, frames, [track._replace(stored_gap=0)]))
    return [_text_file(f"{stem}.gdi", lines), *files]


def _cue_files(frames: Span, tracks: tuple[Track, ...], stem: str) -> list[PlainFile]:
    lines, stored, lba = [f'FILE "{stem}.bin" BINARY'], 0, 0
    for number, track in enumerate(tracks, 1):
        lines.append(f"  TRACK {number:02} " + (f"MODE{track.mode}/{track.sector_size}" if track.is_data else "AUDIO"))
        if unstored_gap := track.lba - track.stored_gap - lba:
            lines.append(f"    PREGAP {as_time(unstored_gap)}")
        if track.stored_gap:
            lines.append(f"    INDEX 00 {as_time(stored)}")
        lines.append(f"    INDEX 01 {as_time(stored + track.stored_gap)}")
        stored, lba = stored + track.stored_gap + track.sector_count, track.end
    return [_text_file(f"{stem}.cue", lines), _TrackSectors.as_file(f"{stem}.bin", frames, tracks)]


def _text_file(name: str, lines: list[str]) -> PlainFile:
    return PlainFile(name, Span.from_bytes(os.fsencode("\r\n".join([*lines, ""]))))


class _TrackSectors(NamedTuple):
    """Tracks back to back, with their stored gaps and without their subcodes. A CHD keeps audio's bytes swapped."""

    frames: Span
    tracks: Sequence[Track]  # each starts with its gap
    is_on_disk: bool = False
    is_costly: bool = True
    path: None = None

    @classmethod
    def as_file(cls, name: str, frames: Span, tracks: Sequence[Track]) -> PlainFile:
        with_gaps = [
            each._replace(start=each.start - each.stored_gap * FRAME, sector_count=each.stored_gap + each.sector_count)
            for each in tracks
        ]
        store, size = cls(frames, with_gaps), sum(each.sector_count * each.sector_size for each in with_gaps)
        return PlainFile(name, Span(store, 0, size), store.position_of)

    def position_of(self, position: int) -> int | None:
        before = 0
        for track in self.tracks:
            number, within = divmod(position - track.start, FRAME)
            if 0 <= number < track.sector_count:
                return before + number * track.sector_size + min(within, track.sector_size - 1)
            before += track.sector_count * track.sector_size
        return None

    def read(self, start: int, count: int) -> bytes:
        parts = []
        for track in self.tracks:
            size = track.sector_count * track.sector_size
            if (taken := min(size - start, count)) > 0:
                parts.append(self._read_in(track, start, taken))
                count -= taken
            start = max(start - size, 0)
        return b"".join(parts)

    def _read_in(self, track: Track, start: int, count: int) -> bytes:
        first, within = divmod(start, track.sector_size)
        size = divide_up(within + count, track.sector_size) * FRAME
        data = memoryview(self.frames.read(track.start + first * FRAME, size))
        sectors = array("H", b"".join([data[at : at + track.sector_size] for at in range(0, len(data), FRAME)]))
        if not track.is_data:
            sectors.byteswap()
        return sectors.tobytes()[within : within + count]


def has_parent(file: Span) -> bool:
    """Whether it is a CHD whose header has a parent's SHA-1."""
    return file.read(0, 8) == b"MComprHD" and any(file.read(104, 20))
