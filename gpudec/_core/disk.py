"""Files and streams, as spans."""

import io
import os
import stat
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TypeAlias

from gpudec._core import fs
from gpudec._core.errors import Error, UnsupportedError, file_error
from gpudec._core.limits import MAX_PIPED
from gpudec._core.span import Span

Stamp: TypeAlias = tuple[int, int, int] | None

READ_WHOLE = 1 << 20  # a file up to this size is read at once
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def stamp_of(path: str) -> Stamp:
    """What changes when the file does."""
    try:
        status = os.stat(fs.long(path))
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def open_file(path: str) -> Span:
    try:
        descriptor = os.open(fs.long(path), _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                with open(descriptor, "rb", closefd=False) as pipe:
                    return _read_pipe(pipe, path)
            if status.st_size > READ_WHOLE:
                return Span(FileStore(path), 0, status.st_size)
            data = _read_up_to(descriptor, status.st_size)
            return Span(FileStore(path), 0, len(data), (), data)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise file_error(error, path, "read it") from None


def _read_up_to(descriptor: int, count: int) -> bytes:
    """Python's own file objects take longer to make than a texture does to read."""
    data = os.read(descriptor, count)
    while len(data) < count and (more := os.read(descriptor, count - len(data))):
        data += more
    return data


def _read_pipe(pipe: BinaryIO, name: str | None) -> Span:
    """It cannot be read twice, so all of it must be held."""
    held = io.BytesIO()
    with suppress(MemoryError):
        while held.tell() <= MAX_PIPED:
            if not held.write(pipe.read(1 << 20)):
                return Span.from_bytes(held.getvalue())
    held.close()
    raise UnsupportedError(f"a pipe is held in memory, up to a limit of {MAX_PIPED >> 20:,} MiB; name a file", name)


def open_stream(stream: BinaryIO) -> Span:
    """From the stream's present position to its end."""
    if not stream.seekable():
        return _read_pipe(stream, "<stream>")
    first = stream.tell()
    size = stream.seek(0, os.SEEK_END) - first
    return Span(_StreamStore(stream, first), 0, size)


class FileStore(NamedTuple):
    """Opens the file for each read, so that no span needs closing and no file stays locked."""

    path: str
    is_on_disk: bool = True
    is_costly: bool = False

    def read(self, start: int, count: int) -> bytes:
        try:
            descriptor = os.open(fs.long(self.path), _READ)
            try:
                os.lseek(descriptor, start, os.SEEK_SET)
                data = _read_up_to(descriptor, count)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise file_error(error, self.path, "read it") from None
        if len(data) < count:
            raise Error("the file shrank while it was being read", self.path)
        return data


class _StreamStore(NamedTuple):
    stream: BinaryIO
    first: int
    is_on_disk: bool = False
    is_costly: bool = False
    path: None = None

    def read(self, start: int, count: int) -> bytes:
        self.stream.seek(self.first + start)
        return self.stream.read(count)
