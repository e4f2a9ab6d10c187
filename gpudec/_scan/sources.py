"""Files, folders, bytes and streams, as spans."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, TypeAlias

from gpudec._formats.span import Span
from gpudec._model.errors import Error, file_error

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO
Stamp: TypeAlias = tuple[int, int, int] | None

_READ_WHOLE = 1 << 20


def source_name(source: Source) -> str:
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>"
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<stream>"


def stamp_of(path: str) -> Stamp:
    """What changes when the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def open_file(path: str) -> Span:
    """A small file is read at once. A large one is opened for each read, so no span needs closing."""
    try:
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if status.st_size > _READ_WHOLE and stat.S_ISREG(status.st_mode):
                return Span(partial(read_at, path), 0, status.st_size)
            return Span.of(file.readall()) if stat.S_ISREG(status.st_mode) else open_stream(file)
    except OSError as error:
        raise file_error(error, path, "read it") from None


def read_at(path: str, start: int, count: int) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(start)
            data = file.read(count)
    except OSError as error:
        raise file_error(error, path, "read it") from None
    if len(data) < count:
        raise Error("the file shrank while it was being read", path)
    return data


def open_stream(stream: BinaryIO) -> Span:
    """From the stream's present position to its end."""
    if not stream.seekable():
        return Span.of(stream.read())
    first = stream.tell()
    size = stream.seek(0, os.SEEK_END) - first

    def fetch(start: int, count: int) -> bytes:
        stream.seek(first + start)
        return stream.read(count)

    return Span(fetch, 0, size)


def files_under(root: str) -> Iterator[tuple[str, str] | Error]:
    """(folder, file name) for each ordinary file, sorted by name, a folder's files before its subfolders."""
    pending, seen = [root], set()
    while pending:
        folder = pending.pop()
        try:
            if (real := os.path.realpath(folder)) in seen:
                continue  # a link back to a folder that was already walked
            seen.add(real)
            files, folders = list_folder(folder)
        except OSError as error:
            yield file_error(error, folder, "list it")
            continue
        yield from ((folder, name) for name in files)
        pending += [os.path.join(folder, name) for name in reversed(folders)]


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The names of its ordinary files and of its subfolders. Pipes and dead links are neither."""
    files, folders = [], []
    with os.scandir(folder or ".") as entries:
        for entry in entries:
            plain = not entry.is_symlink()  # asking a link that loops raises
            if entry.is_file() if plain else os.path.isfile(entry):
                files.append(entry.name)
            elif os.path.isdir(entry):
                folders.append(entry.name)
    return sorted(files), sorted(folders)
