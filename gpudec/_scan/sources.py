"""The files that a path stands for."""

import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO, TypeAlias

from gpudec._containers.container import CUE_SHEET_SUFFIXES
from gpudec._core import fs
from gpudec._core.disk import open_file
from gpudec._core.errors import Error, file_error
from gpudec._core.span import Span
from gpudec._scan.context import ParentFolder, ScanContext, Unread, UnreadFile
from gpudec._scan.work_budget import WorkBudget

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO


def source_name(source: Source) -> str:
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>"
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<stream>"


def split_label(argument: str) -> tuple[str, str]:
    path, _, member = argument.partition("::")
    return (argument, "") if not member or fs.exists(argument) else (path, member)


def split_source(source: Source) -> tuple[Source, str]:
    """A path may be FILE::MEMBER."""
    if isinstance(source, str | os.PathLike) and "::" in os.fspath(source):
        return split_label(os.fspath(source))
    return source, ""


def file_context(path: str, span: Span) -> ScanContext:
    folder, name = os.path.split(path)
    return ScanContext(path, WorkBudget(span.size), name, ParentFolder(folder))


def open_unread_file(path: str) -> Unread:
    span = open_file(path)
    return Unread(span, file_context(path, span))


def list_files(path: str) -> Iterator[UnreadFile | Error]:
    """The file itself, or each ordinary file under a folder: by name, a folder's files before its subfolders."""
    if not fs.isdir(path):
        yield UnreadFile(path)
        return
    pending, seen, repeats = [path], set(), set[str]()
    while pending:
        folder = pending.pop()
        try:
            real_path = fs.realpath(folder)
            if real_path in seen:
                continue  # a link back to a folder that was already walked
            seen.add(real_path)
            files, folders = list_folder(folder)
        except OSError as error:
            yield file_error(error, folder, "list it")
            continue
        prefix = os.path.join(folder, "")
        paths = [prefix + name for name in files]
        repeats |= repeated_by_cue_sheets(paths)
        for file in paths:
            if file not in repeats:
                yield UnreadFile(file, True)
        pending += [prefix + name for name in reversed(folders)]


def repeated_by_cue_sheets(paths: Sequence[str]) -> set[str]:
    """A CUE or GDI and its tracks are one disc. If that is one file, it is read on its own; otherwise the sheet is."""
    repeats: set[str] = set()
    sheets = [path for path in paths if path[-4:].lower() in CUE_SHEET_SUFFIXES]
    if not sheets:
        return repeats

    from gpudec._containers.discs.cd.cue_sheet import sets_among

    for sheet, tracks, is_one_file in sets_among(sheets):
        if (is_one_file and tracks[0] in paths) or (tracks and repeats.issuperset(tracks)):  # or another sheet has them
            repeats.add(sheet)
        else:
            repeats.update(track for track in tracks if track != sheet)
    return repeats


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The names of its ordinary files and of its subfolders. Pipes and dead links are neither."""
    files, folders = [], []
    with os.scandir(fs.long(folder or ".")) as entries:
        for entry in entries:
            # Asking the entry of a link that loops would raise.
            is_file = fs.isfile(entry.path) if entry.is_symlink() else entry.is_file()
            if is_file:
                files.append(entry.name)
            elif fs.isdir(entry.path):
                folders.append(entry.name)
    return sorted(files), sorted(folders)
