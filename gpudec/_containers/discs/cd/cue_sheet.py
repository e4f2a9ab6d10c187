"""CUE and GDI: a text that lists the files of a disc's tracks. Its layer is those files, one after another."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from gpudec._containers.container import CUE_SHEET_SUFFIXES, Opened, PlainCopy, PlainFile, Wrapper, plain_part
from gpudec._containers.discs.cd.cue_sheet_text import Sheet, as_bytes, looks_like_sheet, read_cue, read_gdi
from gpudec._containers.discs.cd.cue_sheet_tracks import TrackFile, place_tracks
from gpudec._containers.discs.cd.sectors import open_tracks
from gpudec._core import fs
from gpudec._core.disk import FileStore, open_file
from gpudec._core.errors import CorruptError, Error
from gpudec._core.span import Layer, Span

_LARGEST_SHEET = 1 << 16


class CueSheet(Wrapper):
    name = "cue"
    has_plain_copy = True

    def recognises(self, head: bytes, span: Span) -> bool:
        """Games have files of their own with these suffixes."""
        is_named_so = span.path is not None and span.path.lower().endswith(CUE_SHEET_SUFFIXES)
        return is_named_so and span.size <= _LARGEST_SHEET and looks_like_sheet(_text_of(span))

    def open(self, span: Span) -> Opened:
        sheet, files = _read_sheet(span)
        size = sum(file.size for file in files)
        layer = Layer(self, span.start, span.size, tuple(files), size)
        joined, warnings = layer.open(span), list(sheet.warnings)
        tracks = place_tracks(joined, sheet.files, files, warnings)
        return open_tracks(joined, tracks)._replace(warnings=warnings)

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span(_JoinedFiles(_files(layer)), 0, layer.unpacked_size, (*packed.layers, layer))

    def other_files(self, layer: Layer) -> list[str]:
        return [file.path for file in _files(layer) if file.path]

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        """Under another name, the tracks get other names too, so that both sets can share a folder."""
        old_stem, suffix = os.path.splitext(os.path.basename(packed.path or ""))
        stem = os.path.splitext(name)[0]
        text, (sheet, _) = _text_of(packed), _read_sheet(packed)
        tracks: dict[str, PlainFile] = {}
        pieces: list[bytes] = []  # of the new text
        start = copied = 0
        for entry, file in zip(sheet.files, _files(layer), strict=True):
            if file.path is None:
                raise CorruptError(f"cannot be patched: {file.problem}")
            new_name = file.name if stem == old_stem else _renamed(file.name, old_stem, stem)
            if new_name.casefold() in tracks:
                raise CorruptError(f"cannot be patched: two of its files are named {file.name}")
            is_last = start + file.size == layer.unpacked_size and file.size > 0  # which may have grown
            tracks[new_name.casefold()] = plain_part(new_name, patched, start, None if is_last else file.size)
            start += file.size
            if os.fsencode(new_name) != entry.name:
                needs_quotes = " " in new_name or suffix.lower() == ".cue"
                pieces += text[copied : entry.place[0]], os.fsencode(f'"{new_name}"' if needs_quotes else new_name)
                copied = entry.place[1]
        sheet_name = name if name.lower().endswith(suffix.lower()) else stem + suffix
        return PlainCopy([PlainFile(sheet_name, Span.from_bytes(b"".join([*pieces, text[copied:]]))), *tracks.values()])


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
                sheet, files = _read_sheet(span)
                tracks = [file.path for file in files if file.path]
                kinds = [track.mode > 0 for track in sheet.files[0].tracks]
                is_one_file = len(files) == len(tracks) == 1 and kinds[:1] == [True] and not any(kinds[1:])
                yield SheetSet(path, tracks, is_one_file)


def _text_of(span: Span) -> bytes:
    return as_bytes(span.read(0, span.size))


def _read_sheet(span: Span) -> tuple[Sheet, list[TrackFile]]:
    assert span.path is not None
    sheet = (read_gdi if span.path.lower().endswith(".gdi") else read_cue)(_text_of(span))
    return sheet, [_find_file(os.path.dirname(span.path), entry.name) for entry in sheet.files]


def _files(layer: Layer) -> tuple[TrackFile, ...]:
    return cast(tuple[TrackFile, ...], layer.detail)


def _renamed(name: str, old_stem: str, stem: str) -> str:
    return stem + name[len(old_stem) :] if name.lower().startswith(old_stem.lower()) else f"{stem}_{name}"


def _find_file(folder: str, stored: bytes) -> TrackFile:
    """Only among what the folder lists, so no name leads outside it. Many sheets keep their maker's whole path."""
    spellings = []
    for encoding in ("utf-8", "cp932", "cp1252"):
        with suppress(UnicodeDecodeError):
            spellings.append(re.split(r"[/\\]", stored.decode(encoding)))
    spellings.append(re.split(r"[/\\]", stored.decode(errors="surrogateescape")))
    for steps in spellings:
        path = _follow(folder, steps) or _follow(folder, steps[-1:])
        if path and fs.isfile(path):
            return TrackFile(steps[-1], path, fs.getsize(path))
    problem = f"the track {spellings[0][-1]} is missing"
    if stored.decode(errors="ignore").encode() != stored:
        problem += ", or its name is misread: the sheet's encoding is not UTF-8, so save it as that"
    return TrackFile(spellings[0][-1], None, 0, problem)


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


class _JoinedFiles(NamedTuple):
    files: tuple[TrackFile, ...]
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
