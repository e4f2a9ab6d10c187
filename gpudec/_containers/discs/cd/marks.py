"""Raw sectors, known by their own marks: the sync, or in sectors of 2336 bytes the subheader that is there twice."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gpudec._containers.container import SECTOR
from gpudec._containers.discs.cd.tracks import (
    FRAME,
    LEAD_IN,
    MODE_2_SECTOR,
    MOST_TRACKS,
    RAW_SECTOR,
    RAW_STRIDES,
    SYNC,
    Track,
    stated_lba,
)
from gpudec._core.errors import UnreadableError
from gpudec._core.format import divide_up
from gpudec._core.span import Span

_MARK = re.compile(re.escape(SYNC) + rb"...[\x01\x02]|(\x00\x00[\x08\x09\x88\x89]\x00)\1", re.DOTALL)
_PROOF = 2 * FRAME + 16  # from a mark to the end of those that confirm it
_READ_AT_ONCE = 1 << 20
_LEAST_PROBE_STEP, _MOST_PROBES = 32 << 10, 128
_SYSTEM_AREA = 16  # sectors in front of a volume descriptor


class Mark(NamedTuple):
    start: int  # of its sector
    stride: int
    mode: int
    lba: int | None  # None if the sectors state none

    @property
    def sector_size(self) -> int:
        return min(self.stride, RAW_SECTOR)

    def is_in_step_with(self, start: int, stride: int) -> bool:
        return stride == self.stride and (self.start - start) % stride == 0


class Run(NamedTuple):
    """Raw sectors that follow each other."""

    first: Mark
    sector_count: int

    @property
    def end(self) -> int:
        return self.first.start + self.sector_count * self.first.stride


def first_mark(image: Span, start: int, count: int) -> Mark | None:
    """Of a sector that starts within those bytes, if the sectors behind it confirm it."""
    data = b""
    with suppress(UnreadableError):  # whatever reads those bytes in earnest reports it
        data = image.read(start, count + _PROOF)
    for match in _MARK.finditer(data, 0, count + 15):
        confirm = _confirm_sync if match[0].startswith(SYNC) else _confirm_subheader
        if mark := confirm(data, match.start()):
            return mark._replace(start=start + mark.start)
    return None


def probed_marks(image: Span) -> Iterator[Mark]:
    """From a few places all over it, which is quick however large it is."""
    for start in range(0, image.size, max(image.size // _MOST_PROBES, _LEAST_PROBE_STEP)):
        if mark := first_mark(image, start, FRAME):
            yield mark


def find_runs(image: Span) -> list[Run]:
    """All of them, or else more than a disc can have. Only what lies between them is read whole."""
    runs: list[Run] = []
    position = 0
    while position < image.size and len(runs) <= MOST_TRACKS:
        mark = first_mark(image, position, _READ_AT_ONCE)
        if mark is None:
            position += _READ_AT_ONCE
            continue
        run = Run(mark, _count_sectors(image, mark))
        if runs and _continues(runs[-1].first, mark):  # behind blank or damaged sectors
            first = runs.pop().first
            run = Run(first, (run.end - first.start) // mark.stride)
        runs.append(run)
        position = run.end
    return runs


def tracks_by_marks(image: Span) -> list[Track]:
    """A stretch between the runs may be a track of plain sectors, so each becomes one, behind the others."""
    tracks: list[Track] = []
    stretches, position = [], 0
    for run in find_runs(image):
        first, skipped = run.first, _sectors_before_volume(image, run, position)
        start = first.start + skipped * first.stride
        lba = 0 if first.lba is None else first.lba + skipped
        count = run.sector_count - skipped
        tracks.append(Track(max(lba, _next_lba(tracks)), count, start, first.stride, first.sector_size, first.mode))
        stretches.append((position, min(start, first.start)))
        position = run.end
    for start, end in [*stretches, (position, image.size)]:
        if start < end:
            tracks.append(Track(_next_lba(tracks), divide_up(end - start, SECTOR), start, SECTOR, SECTOR, 1))
    return tracks


def _next_lba(tracks: list[Track]) -> int:
    return tracks[-1].end if tracks else 0


def _confirm_sync(data: bytes, at: int) -> Mark | None:
    for stride in RAW_STRIDES:
        if data.startswith(SYNC, at + stride):
            lba, following = (stated_lba(data[start : start + 16]) for start in (at, at + stride))
            counts_up = lba is not None and following == lba + 1
            return Mark(at, stride, data[at + 15], lba if counts_up else None)
    return None


def _confirm_subheader(data: bytes, at: int) -> Mark | None:
    """A table may repeat the same eight bytes, but not just once in 2336."""
    following = _MARK.search(data, at + 1)
    if following and following.start() == at + MODE_2_SECTOR and _MARK.match(data, at + 2 * MODE_2_SECTOR):
        return Mark(at, MODE_2_SECTOR, 2, None)
    return None


def _count_sectors(image: Span, mark: Mark) -> int:
    """In doubling steps, and then by halving."""

    def is_past_run(number: int) -> bool:
        try:
            header = image.read(mark.start + number * mark.stride, 16)
        except UnreadableError:
            return True
        if mark.stride == MODE_2_SECTOR:
            return header[:4] != header[4:8] or not any(header[:4])
        return not header.startswith(SYNC) or (mark.lba is not None and stated_lba(header) != mark.lba + number)

    past = 2
    while not is_past_run(past):
        past *= 2
    return bisect_left(range(past), True, past // 2 + 1, key=is_past_run)


def _continues(first: Mark, mark: Mark) -> bool:
    if not mark.is_in_step_with(first.start, first.stride):
        return False
    if first.lba is None or mark.lba is None:
        return first.lba == mark.lba
    return mark.lba - first.lba == (mark.start - first.start) // first.stride


def _sectors_before_volume(image: Span, run: Run, earliest: int) -> int:
    """A track's gap has marks too. It is negative if the volume's first sectors are blank."""
    first = run.first
    data_start = Track(0, 0, 0, first.stride, first.sector_size, first.mode).data_start
    for number in range(min(run.sector_count, 2 * LEAD_IN)):
        with suppress(UnreadableError):
            if image.read(first.start + number * first.stride + data_start, 6) == b"\x01CD001":
                skipped = number - _SYSTEM_AREA
                return skipped if first.start + skipped * first.stride >= earliest else 0
    return 0
