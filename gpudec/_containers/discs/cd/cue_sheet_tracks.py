"""Where a sheet's tracks are in its files. Where the sectors' own marks say otherwise, they win."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._containers.container import SECTOR
from gpudec._containers.discs.cd.cue_sheet_text import SheetFile, SheetTrack
from gpudec._containers.discs.cd.marks import Run, find_runs, first_mark
from gpudec._containers.discs.cd.tracks import AUDIO, HIGH_DENSITY_AREA, MODE_2_SECTOR, RAW_SECTOR, RAW_STRIDES, Track
from gpudec._core.format import divide_up
from gpudec._core.span import Span

_LONGEST_TRACK = 1 << 20  # sectors: more than a GD-ROM has
_VOLUME_SECTOR = 16  # some rips leave those in front of it blank


class TrackFile(NamedTuple):
    name: str  # as the sheet spells it, without folders
    path: str | None  # None if it is missing
    size: int
    problem: str | None = None


def place_tracks(
    joined: Span, listed: Sequence[SheetFile], files: Sequence[TrackFile], warnings: list[str]
) -> list[Track]:
    if len(listed) == 1 and _lacks_gd_roms_gaps(joined, listed[0].tracks):
        return list(_place_by_headers(joined, listed[0].tracks))
    placed: list[Track] = []
    file_start = lba = 0
    for entry, file in zip(listed, files, strict=True):
        lba = lba if entry.lba is None else entry.lba  # of the sector at `position`
        position = sector = 0  # in the file, as bytes and as sectors
        for stated, following in zip(entry.tracks, [*entry.tracks[1:], None], strict=False):
            gap = max(stated.first - sector, 0)
            most = _LONGEST_TRACK if following is None else max(following.earliest - sector - gap, 0)
            stored = joined.part(file_start + position, min(file.size - position, (gap + most) * stated.stride))
            track = _as_stored(stated, stored, gap)
            if track != stated:
                warnings.append(f"track {len(placed) + 1} is {_kind(track)}, not {_kind(stated)} as the sheet says")
            lba += track.unstored_gap + gap
            position, sector = position + gap * track.stride, sector + gap
            count = divide_up(max(file.size - position, 0), track.stride)
            count = count if following is None else min(count, most)
            shown_count = _LONGEST_TRACK if file.problem and track.mode else count  # the next track cuts it short
            start, sector_size = file_start + position, min(track.stride, RAW_SECTOR)
            placed.append(Track(lba, shown_count, start, track.stride, sector_size, track.mode, gap, file.problem))
            lba, position, sector = lba + count, position + count * track.stride, sector + count
        file_start += file.size
    return placed


def _kind(track: SheetTrack) -> str:
    return "audio" if track.mode == AUDIO else f"data in sectors of {track.stride} bytes"


def _as_stored(track: SheetTrack, stored: Span, gap: int) -> SheetTrack:
    for stride in dict.fromkeys((track.stride, *RAW_STRIDES, MODE_2_SECTOR)):
        mark = first_mark(stored, gap * stride, 1 if track.mode == AUDIO else _VOLUME_SECTOR * stride + 1)
        if mark and mark.is_in_step_with(0, stride):
            is_as_stated = stride == track.stride and track.mode != AUDIO
            return track if is_as_stated else track._replace(mode=mark.mode, stride=stride)
    if track.stride != SECTOR and stored.read((gap + _VOLUME_SECTOR) * SECTOR, 6) == b"\x01CD001":
        return track._replace(mode=1, stride=SECTOR)
    return track


def _lacks_gd_roms_gaps(stored: Span, tracks: Sequence[SheetTrack]) -> bool:
    """chdman gives each track of a GD-ROM its LBA for an INDEX, and yet stores them back to back."""
    if len(tracks) < 3 or tracks[2].mode == AUDIO or tracks[2].first != HIGH_DENSITY_AREA:
        return False
    mark = first_mark(stored, HIGH_DENSITY_AREA * tracks[2].stride, 1)
    if mark and mark.lba == HIGH_DENSITY_AREA:
        return False
    return any(_holds_start(run, tracks[2]) for run in find_runs(stored))


def _place_by_headers(stored: Span, tracks: Sequence[SheetTrack]) -> Iterator[Track]:
    runs = find_runs(stored)
    for number, track in enumerate(tracks, 1):
        most = tracks[number].earliest - track.first if number < len(tracks) else _LONGEST_TRACK
        if track.mode == AUDIO:
            yield Track(track.first, most, 0, RAW_SECTOR, RAW_SECTOR, AUDIO)
            continue
        run = next((run for run in runs if _holds_start(run, track)), None)
        if run is None or run.first.lba is None:
            problem = f"truncated: the file lacks track {number}"
            yield Track(track.first, most, 0, RAW_SECTOR, RAW_SECTOR, track.mode, problem=problem)
            continue
        stride = run.first.stride
        start = max(run.first.start + (track.first - run.first.lba) * stride, 0)
        yield Track(track.first, (run.end - start) // stride, start, stride, RAW_SECTOR, run.first.mode)


def _holds_start(run: Run, track: SheetTrack) -> bool:
    return run.first.lba is not None and -_VOLUME_SECTOR <= track.first - run.first.lba < run.sector_count
