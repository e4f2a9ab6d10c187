"""The text of CUE and GDI sheets. Names are kept as bytes, since a sheet does not say what its encoding is."""

import codecs
import re
from typing import NamedTuple

from gpudec._containers.discs.cd.tracks import AUDIO, HIGH_DENSITY_AREA, MOST_TRACKS, RAW_SECTOR, sectors_in
from gpudec._core.errors import CorruptError, UnsupportedError

_LINE = re.compile(rb"[^\r\n]+")
_NAME = rb'(?:"(?P<quoted>[^"]*)"|(?P<bare>\S.*?))'
_CUE_FILE = re.compile(rb"\s*FILE\s+%s\s+(?P<type>\w+)\s*" % _NAME, re.IGNORECASE)
_CUE_TRACK = re.compile(rb"\s*TRACK\s+\d+\s+(?P<type>\w+)(?:/(?P<size>\d{4}))?\s*", re.IGNORECASE)
_CUE_TIME = re.compile(
    rb"\s*(?:INDEX\s+0*(?P<index>\d+)|(?P<gap>PRE|POST)GAP)\s+(\d{1,4}):(\d\d?):(\d\d?)\s*", re.IGNORECASE
)
_CUE_AREA = re.compile(rb"\s*REM\s+HIGH-DENSITY\s+AREA\s*", re.IGNORECASE)
_GDI_TRACK = re.compile(rb"\s*\d+\s+(?P<lba>\d{1,9})\s+(?P<type>\d)\s+(?P<size>\d{4})\s+%s\s+-?\d+\s*" % _NAME)
_CUE_MODES = {b"AUDIO": AUDIO, b"CDG": AUDIO, b"MODE1": 1, b"MODE2": 2, b"CDI": 2}
_STRIDES = (2048, 2324, 2336, RAW_SECTOR, 2448)


class SheetTrack(NamedTuple):
    mode: int
    stride: int
    first: int = -1  # its index 1, in sectors from its file's start
    gap_first: int | None = None  # its index 0
    unstored_gap: int = 0

    @property
    def earliest(self) -> int:
        return self.first if self.gap_first is None else self.gap_first


class SheetFile(NamedTuple):
    name: bytes
    place: tuple[int, int]  # of the name in the text, with any quotes
    tracks: list[SheetTrack]
    lba: int | None = None  # None if it follows the file before it


def as_bytes(stored: bytes) -> bytes:
    """Without a byte-order mark, and in UTF-8 if it was UTF-16."""
    if stored.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return stored.decode("utf-16", "replace").encode()
    return stored.removeprefix(codecs.BOM_UTF8)


def read_gdi(text: bytes) -> list[SheetFile]:
    files: list[SheetFile] = []
    lines = [line for line in _LINE.finditer(text) if line[0].strip(b" \t\0\x1a")]
    for line in lines[1:]:
        match = _GDI_TRACK.fullmatch(text, line.start(), line.end())
        if not match:
            raise CorruptError(f"the line for track {len(files) + 1} is not: number, LBA, type, sector size, name, 0")
        stride = _checked_stride(int(match["size"]))
        mode = AUDIO if match["type"] == b"0" else 2 if stride == 2336 else 1
        files.append(SheetFile(*_name_in(match), [SheetTrack(mode, stride, 0)], int(match["lba"])))
    if not lines or lines[0][0].strip().lstrip(b"0") != b"%d" % len(files):
        raise CorruptError(f"truncated or damaged GDI: its first line does not count its {len(files)} tracks")
    return _checked(files)


def read_cue(text: bytes) -> list[SheetFile]:
    files: list[SheetFile] = []
    next_lba, postgap = None, 0
    for line in _LINE.finditer(text):
        if _CUE_AREA.fullmatch(line[0]):
            next_lba = HIGH_DENSITY_AREA
        elif match := _CUE_FILE.fullmatch(text, line.start(), line.end()):
            files.append(SheetFile(*_name_in(match), [], next_lba))
            next_lba = None
        elif files and (match := _CUE_TRACK.fullmatch(line[0])):
            kind = match["type"].upper()
            if kind not in _CUE_MODES:
                raise UnsupportedError(f"unknown type of track {kind.decode()}")
            stride = _checked_stride(int(match["size"] or (2448 if kind == b"CDG" else RAW_SECTOR)))
            files[-1].tracks.append(SheetTrack(_CUE_MODES[kind], stride, unstored_gap=postgap))
            postgap = 0
        elif files and files[-1].tracks and (match := _CUE_TIME.fullmatch(line[0])):
            sectors = sectors_in(*map(int, match.groups()[2:]))
            if (match["gap"] or b"").upper() == b"POST":
                postgap = sectors
            else:
                files[-1].tracks[-1] = _with_time(files[-1].tracks[-1], match["index"], sectors)
    return _checked(files)


def _with_time(track: SheetTrack, index: bytes | None, sectors: int) -> SheetTrack:
    mode, stride, first, gap_first, unstored_gap = track
    if index is None:
        unstored_gap += sectors
    elif index == b"0":
        gap_first = sectors
    elif index == b"1":
        first = sectors
    return SheetTrack(mode, stride, first, gap_first, unstored_gap)


def _name_in(match: re.Match[bytes]) -> tuple[bytes, tuple[int, int]]:
    if match["quoted"] is None:
        return match["bare"], match.span("bare")
    return match["quoted"], (match.start("quoted") - 1, match.end("quoted") + 1)


def _checked_stride(stride: int) -> int:
    if stride not in _STRIDES:
        raise UnsupportedError(f"sectors of {stride} bytes are not supported")
    return stride


def _checked(files: list[SheetFile]) -> list[SheetFile]:
    tracks = [track for file in files for track in file.tracks]
    if not 0 < len(tracks) <= MOST_TRACKS or len(files) > MOST_TRACKS:
        raise CorruptError(f"the sheet lists {len(tracks)} tracks, and a disc has 1 to {MOST_TRACKS}")
    if any(track.mode != AUDIO and track.first < 0 for track in tracks):
        raise CorruptError("a data track of the sheet has no INDEX 01")
    return files
