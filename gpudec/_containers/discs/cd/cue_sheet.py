"""CUE and GDI: a text that lists the files of a disc's tracks. Its layer is those files, one after another."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from gpudec._containers.container import CUE_SHEET_SUFFIXES, Opened, PlainCopy, PlainFile, Wrapper, chunks_of
from gpudec._containers.discs.cd.cue_sheet_text import SheetFile, as_bytes, read_cue, read_gdi
from gpudec._containers.discs.cd.sectors import open_tracks
from gpudec._containers.discs.cd.tracks import RAW_SECTOR, Track
from gpudec._core import fs
from gpudec._core.disk import FileStore, open_file
from gpudec._core.errors import CorruptError, Error
from gpudec._core.format import divide_up
from gpudec._core.span import Layer, Span

_LARGEST_SHEET = 1 << 16
_LONGEST_TRACK = 1 << 20  # sectors: more than a GD-ROM has
_START = re.compile(rb"FILE\s.*\sTRACK\s|\A\s*\d+\s+\d+\s+\d+\s+\d\s+\d{4}\s", re.IGNORECASE | re.DOTALL)


class _TrackFile(NamedTuple):
    name: str  # as the sheet spells it, without folders
    path: str | None  # None if it is missing
    size: int


class CueSheet(Wrapper):
    has_plain_copy = True

    def recognises(self, head: bytes, span: Span) -> bool:
        """Games have files of their own with these suffixes."""
        is_named_so = span.path is not None and span.path.lower().endswith(CUE_SHEET_SUFFIXES)
        return is_named_so and span.size <= _LARGEST_SHEET and _START.search(_text_of(span)[:4096]) is not None

    def open(self, span: Span) -> Opened:
        listed, files = _read_sheet(span)
        size = sum(file.size for file in files)
        layer = Layer(self, span.start, span.size, tuple(files), size)
        return open_tracks(layer.open(span), list(_place_tracks(listed, files)))

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span(_JoinedFiles(_files(layer)), 0, layer.unpacked_size, (*packed.layers, layer))

    def other_files(self, layer: Layer) -> list[str]:
        return [file.path for file in _files(layer) if file.path]

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        """Under another name, the tracks get other names too, so that both sets can share a folder."""
        old_stem, suffix = os.path.splitext(os.path.basename(packed.path or ""))
        stem = os.path.splitext(name)[0]
        text, (listed, _) = _text_of(packed), _read_sheet(packed)
        tracks: dict[str, PlainFile] = {}
        pieces: list[bytes] = []  # of the new text
        start = copied = 0
        for entry, file in zip(listed, _files(layer), strict=True):
            if file.path is None:
                raise CorruptError(f"cannot be patched: the track {file.name} is missing")
            new_name = file.name if stem == old_stem else _renamed(file.name, old_stem, stem)
            if new_name.casefold() in tracks:
                raise CorruptError(f"cannot be patched: two of its files are named {file.name}")
            tracks[new_name.casefold()] = PlainFile(new_name, chunks_of(patched.part(start, file.size)))
            start += file.size
            if os.fsencode(new_name) != entry.name:
                needs_quotes = " " in new_name or suffix.lower() == ".cue"
                pieces += text[copied : entry.place[0]], os.fsencode(f'"{new_name}"' if needs_quotes else new_name)
                copied = entry.place[1]
        sheet_name = name if name.lower().endswith(suffix.lower()) else stem + suffix
        return PlainCopy([PlainFile(sheet_name, [*pieces, text[copied:]]), *tracks.values()])


class SheetSet(NamedTuple):
    sheet: str
    tracks: list[str]  # those that are there
    is_one_file: bool  # of which the sheet tells nothing that the file itself does not


def sets_among(paths: Iterable[str]) -> Iterator[SheetSet]:
    """A sheet that cannot be read makes none: a scan reports it, and reads its tracks on their own."""
    for path in paths:
        if path[-4:].lower() not in CUE_SHEET_SUFFIXES or not fs.isfile(path):
            continue
        with suppress(Error):
            span = open_file(path)
            if CueSheet().recognises(b"", span):
                listed, files = _read_sheet(span)
                tracks = [file.path for file in files if file.path]
                kinds = [track.mode > 0 for track in listed[0].tracks]
                is_one_file = len(files) == len(tracks) == 1 and kinds[:1] == [True] and not any(kinds[1:])
                yield SheetSet(path, tracks, is_one_file)


def _text_of(span: Span) -> bytes:
    return as_bytes(span.read(0, span.size))


def _read_sheet(span: Span) -> tuple[list[SheetFile], list[_TrackFile]]:
    assert span.path is not None
    listed = (read_gdi if span.path.lower().endswith(".gdi") else read_cue)(_text_of(span))
    return listed, [_find_file(os.path.dirname(span.path), entry.name) for entry in listed]


def _files(layer: Layer) -> tuple[_TrackFile, ...]:
    return cast(tuple[_TrackFile, ...], layer.detail)


def _renamed(name: str, old_stem: str, stem: str) -> str:
    return stem + name[len(old_stem) :] if name.lower().startswith(old_stem.lower()) else f"{stem}_{name}"


def _find_file(folder: str, stored: bytes) -> _TrackFile:
    """Only among what the folder lists, so no name leads outside it. Many sheets keep their maker's whole path."""
    spellings = []
    for encoding in ("utf-8", "cp932", "cp1252"):
        with suppress(UnicodeDecodeError):
            spellings.append(re.split(r"[/\\]", stored.decode(encoding)))
    spellings.append(re.split(r"[/\\]", stored.decode(errors="surrogateescape")))
    for steps in spellings:
        path = _follow(folder, steps) or _follow(folder, steps[-1:])
        if path and fs.isfile(path):
            return _TrackFile(steps[-1], path, fs.getsize(path))
    return _TrackFile(spellings[0][-1], None, 0)


def _follow(folder: str, steps: Sequence[str]) -> str | None:
    import unicodedata

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    for step in steps:
        try:
            names = sorted(os.listdir(fs.long(folder or ".")))
        except OSError:
            return None
        name = step if step in names else next((name for name in names if folded(name) == folded(step)), None)
        if name is None:
            return None
        folder = os.path.join(folder, name)
    return folder


def _place_tracks(listed: Sequence[SheetFile], files: Sequence[_TrackFile]) -> Iterator[Track]:
    file_start = lba = 0
    for entry, file in zip(listed, files, strict=True):
        lba = lba if entry.lba is None else entry.lba  # of the sector at `position`
        position = sector = 0  # in the file, as bytes and as sectors
        for number, track in enumerate(entry.tracks):
            gap = max(track.first - sector, 0)
            lba += track.unstored_gap + gap
            position, sector = position + gap * track.stride, sector + gap
            count = divide_up(max(file.size - position, 0), track.stride)
            if number + 1 < len(entry.tracks):
                count = min(max(entry.tracks[number + 1].earliest - sector, 0), count)
            problem = None if file.path else f"the track {file.name} is missing"
            shown_count = _LONGEST_TRACK if problem and track.mode else count  # the next track cuts it short
            sector_size = min(track.stride, RAW_SECTOR)
            yield Track(lba, shown_count, file_start + position, track.stride, sector_size, track.mode, gap, problem)
            lba, position, sector = lba + count, position + count * track.stride, sector + count
        file_start += file.size


class _JoinedFiles(NamedTuple):
    files: tuple[_TrackFile, ...]
    is_on_disk: bool = True
    is_costly: bool = False
    path: None = None

    def read(self, start: int, count: int) -> bytes:
        parts = []
        for file in self.files:
            taken = min(file.size - start, count)
            if taken > 0 and file.path:
                parts.append(FileStore(file.path).read(start, taken))
                count -= taken
            start = max(start - file.size, 0)
        return b"".join(parts)
