"""The text of CUE and GDI sheets. Names are kept as bytes, since a sheet does not say what its encoding is."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gpudec._containers.discs.cd.tracks import AUDIO, HIGH_DENSITY_AREA, MOST_TRACKS, RAW_SECTOR, sectors_in
from gpudec._core.errors import CorruptError, UnsupportedError

_LINE = re.compile(rb"[^\r\n]+")
_LONGEST_LINE = 1024
_MOST_SHOWN = 60  # characters of a line
# A web page indents with no-break spaces, and DOS ends a text with Ctrl-Z.
_SPACE = rb"(?:[\s\x00\x1a]|\xc2?\xa0)"


def _pattern(words: bytes) -> re.Pattern[bytes]:
    """For a whole line. A space stands for any run of them."""
    return re.compile(b"%s*%s%s*" % (_SPACE, words.replace(b" ", _SPACE + b"+"), _SPACE), re.IGNORECASE)


_NAME = rb'(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s"].*?))'
_CUE_FILE = _pattern(rb"FILE %s(?: \w+)?" % _NAME)
_CUE_TRACK = _pattern(rb"TRACK \d+ (?P<type>\w+)(?:/(?P<size>\d{4}))?")
_CUE_TIME = _pattern(rb"(?:INDEX 0*(?P<index>\d+)|(?P<gap>PRE|POST)GAP) (\d{1,4}):(\d\d?):(\d\d?)")
_CUE_AREA = _pattern(rb"REM HIGH-DENSITY AREA")
_CUE_REMARK = _pattern(rb"(?:REM|CATALOG|CDTEXTFILE|FLAGS|ISRC|PERFORMER|SONGWRITER|TITLE|;|//).*")
_GDI_COUNT = _pattern(rb"(?P<count>\d{1,9})")
_GDI_TRACK = _pattern(rb"\d+ (?P<lba>\d{1,9}) (?P<type>\d) (?P<size>\d{4}) %s -?\d+" % _NAME)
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


class Sheet(NamedTuple):
    files: list[SheetFile]
    warnings: Sequence[str] = ()


def as_bytes(stored: bytes) -> bytes:
    """Without a byte-order mark, and in UTF-8 if it was UTF-16."""
    if stored.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return stored.decode("utf-16", "replace").encode()
    return stored.removeprefix(codecs.BOM_UTF8)


def looks_like_sheet(text: bytes) -> bool:
    """A GDI starts with a count and a track, and a CUE has a line for a track or an index."""
    lines = [line for line in islice(_lines(text), 200) if len(line[0]) <= _LONGEST_LINE]
    if len(lines) > 1 and _GDI_COUNT.fullmatch(lines[0][0]) and re.search(rb"\d{4}", lines[1][0]):
        return True
    return any(_CUE_TRACK.fullmatch(line[0]) or _CUE_TIME.fullmatch(line[0]) for line in lines)


def read_gdi(text: bytes) -> Sheet:
    files: list[SheetFile] = []
    lines = list(_lines(text))
    for line in lines[1:]:
        match = len(line[0]) <= _LONGEST_LINE and _GDI_TRACK.fullmatch(text, line.start(), line.end())
        if not match:
            raise CorruptError(f"{_describe(line)} is not: number, LBA, type, sector size, name, 0")
        stride = _checked_stride(int(match["size"]))
        mode = AUDIO if match["type"] == b"0" else 2 if stride == 2336 else 1
        files.append(SheetFile(*_name_in(match), [SheetTrack(mode, stride, 0)], int(match["lba"])))
    first_line = _GDI_COUNT.fullmatch(lines[0][0]) if lines else None
    if not first_line or int(first_line["count"]) != len(files):
        raise CorruptError(f"truncated or damaged GDI: its first line does not count its {len(files)} tracks")
    return Sheet(_checked(files))


def read_cue(text: bytes) -> Sheet:
    files: list[SheetFile] = []
    unknown: list[re.Match[bytes]] = []
    next_lba, postgap, has_stray_index = None, 0, False
    for line in _lines(text):
        if len(line[0]) > _LONGEST_LINE:
            unknown.append(line)
        elif _CUE_AREA.fullmatch(line[0]):
            next_lba = HIGH_DENSITY_AREA
        elif match := _CUE_FILE.fullmatch(text, line.start(), line.end()):
            files.append(SheetFile(*_name_in(match), [], next_lba))
            next_lba = None
        elif files and (match := _CUE_TRACK.fullmatch(line[0])):
            kind = match["type"].upper()
            if kind not in _CUE_MODES:
                raise UnsupportedError(f"{_describe(line)} has an unknown type of track")
            stride = _checked_stride(int(match["size"] or (2448 if kind == b"CDG" else RAW_SECTOR)))
            files[-1].tracks.append(SheetTrack(_CUE_MODES[kind], stride, unstored_gap=postgap))
            postgap = 0
        elif files and (match := _CUE_TIME.fullmatch(line[0])):
            tracks, sectors = files[-1].tracks, sectors_in(*map(int, match.groups()[2:]))
            if (match["gap"] or b"").upper() == b"POST":
                postgap = sectors
            elif tracks:
                has_stray_index |= match["index"] == b"1" and not _may_start_at(sectors, tracks)
                tracks[-1] = _with_time(tracks[-1], match["index"], sectors)
        elif not _CUE_REMARK.fullmatch(line[0]):
            unknown.append(line)
    if not unknown:
        return Sheet(_checked(files))
    problem = f"{_describe(unknown[0])} is not understood"
    if has_stray_index or not files or any(not file.tracks or _lacks_index(file) for file in files):
        raise CorruptError(f"{problem}, and a track would be lost without it")
    return Sheet(_checked(files), [problem if len(unknown) == 1 else f"{problem}, nor are {len(unknown) - 1} more"])


def _lines(text: bytes) -> Iterator[re.Match[bytes]]:
    return (line for line in _LINE.finditer(text) if line[0].strip(b" \t\f\0\x1a\xc2\xa0"))


def _describe(line: re.Match[bytes]) -> str:
    number = len(line.string[: line.start() + 1].splitlines())
    return f"line {number} (`{line[0].decode(errors='replace').strip()[:_MOST_SHOWN]}`)"


def _may_start_at(sector: int, tracks: list[SheetTrack]) -> bool:
    """Whether the last of a file's tracks may. If not, the line of a track or of a file was passed over."""
    return tracks[-1].first < 0 and (len(tracks) == 1 or tracks[-2].first < sector)


def _lacks_index(file: SheetFile) -> bool:
    return any(track.mode != AUDIO and track.first < 0 for track in file.tracks)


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
    if any(map(_lacks_index, files)):
        raise CorruptError("a data track of the sheet has no INDEX 01")
    return files
