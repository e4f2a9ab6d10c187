"""Cuts an export's input into parts that workers can read for themselves. Only large files are opened here."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import TypeGuard

from gpudec._containers.container import CUE_SHEET_SUFFIXES
from gpudec._core import fs
from gpudec._core.errors import UnreadableError
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.messages import Part
from gpudec._scan.context import Compressed, CompressedRun, Found, Unread, UnreadFile
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import Root
from gpudec._scan.sources import list_files

PART_BYTES = 4 << 20
PART_LENGTH = 256


class PartCutter:
    """Where the parts end changes nothing in the result."""

    def __init__(self, scanner: Scanner, wants_file: Callable[[str], bool]) -> None:
        self._wants_file = wants_file
        self._scanner = scanner

    def cut(self, roots: Iterable[Root]) -> Iterator[Part]:
        part, length, size = Part([], {}), 0, 0
        for root in roots:
            for found, found_size, large_source in self._pieces(root):
                if part.found and (length >= PART_LENGTH or size >= PART_BYTES or large_source != part.large_source):
                    yield part
                    part = Part([], {})
                if not part.found:
                    part, length, size = Part([], {}, large_source), 0, 0
                if not part.found or part.found[-1][0] is not root:
                    part.found.append((root, []))
                part.found[-1][1].append(found)
                if isinstance(found, UnreadFile) and found_size:
                    part.file_sizes[found.path] = found_size
                length += len(found.extents) if isinstance(found, CompressedRun) else 1
                size += found_size
        if part.found:
            yield part

    def _pieces(self, root: Root) -> Iterator[tuple[Found, int, str | None]]:
        """Each with its size, and with its file's path if it is only some of that file."""
        for file in list_files(root.path):
            if not isinstance(file, UnreadFile):
                yield file, 0, None
            elif not self._wants_file(file.path):
                continue
            elif (size := _size_for_a_worker(file.path)) is not None:
                yield file, size, None
            else:
                for found in self._open_large(file):
                    yield found, _size_of(found), file.path

    def _open_large(self, large: UnreadFile | Unread) -> Iterator[Found]:
        for found in self._scanner.look_into(large):
            if isinstance(found, Unread | Compressed | CompressedRun) and not found.span.is_on_disk:
                yield from self._scanner.read_all([found])  # no other process can get at it
            elif isinstance(found, Unread) and _size_of(found) > PART_BYTES:
                yield from self._open_large(found)
            elif _was_searched_in_blocks(found):
                yield _detached(found)
            else:
                yield found


def _was_searched_in_blocks(found: Found) -> TypeGuard[Compressed | CompressedRun]:
    """Whether the search has just expanded the blocks of a compressed image to find it."""
    if isinstance(found, Compressed):
        return found.span.is_costly and found.context.is_search_match
    return isinstance(found, CompressedRun) and found.span.is_costly


def _detached(entry: Compressed | CompressedRun) -> Compressed | CompressedRun:
    """With its bytes, so that a worker need not expand those blocks again."""
    try:
        return entry.detached() if entry.size <= PART_BYTES else entry
    except UnreadableError:  # the worker will report it
        return entry


def _size_for_a_worker(path: str) -> int | None:
    """None for a file that must be shared out, and for a pipe. A sheet is small, but its tracks are not."""
    if path[-4:].lower() in CUE_SHEET_SUFFIXES:
        return None
    try:
        status = os.stat(fs.long(path))
    except OSError:
        return 0  # the worker will report it
    return status.st_size if stat.S_ISREG(status.st_mode) and status.st_size <= PART_BYTES else None


def _size_of(found: Found) -> int:
    if isinstance(found, Compressed | CompressedRun):
        return found.size
    if isinstance(found, Unread):
        return found.layer.unpacked_size if found.layer else found.span.size
    return len(found.data) if isinstance(found, TextureRecord) else 0
