"""A file appears whole or not at all: it is written under a temporary name beside its own, and then renamed."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from gpudec._core import fs
from gpudec._core.errors import Error, ExistingFileError, file_error

_PARTIAL = re.compile(r"\.gpudec-\d+-\d+\.part")
_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1.0)  # seconds
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


def partial_path(path: str, number: int) -> str:
    """`number` tells apart the files that one process is writing."""
    folder_end = max(path.rfind("/"), path.rfind(os.sep)) + 1
    return f"{path[:folder_end]}.gpudec-{os.getpid()}-{number}.part"


def is_partial(name: str) -> bool:
    return name.endswith(".part") and _PARTIAL.fullmatch(name) is not None


@contextmanager
def appearing(path: str) -> Iterator[str]:
    """Gives a temporary path to write to, which becomes `path` if the block succeeds."""
    partial = partial_path(path, threading.get_ident())
    try:
        yield partial
        rename(partial, path)
    except BaseException as error:
        remove_quietly(partial)
        if isinstance(error, OSError) and not isinstance(error, Error):
            raise file_error(error, path, "write it") from None
        raise


def rename(old: str, new: str) -> None:
    _patiently(os.replace, old, new)


def remove(path: str) -> None:
    _patiently(os.unlink, path)


def _patiently(action: Callable[..., None], *paths: str) -> None:
    """Windows refuses while a virus scanner or a picture viewer has the file open, which is seldom for long."""
    for pause in _PAUSES:
        try:
            action(*map(fs.long, paths))
            return
        except PermissionError:
            time.sleep(pause)
    action(*map(fs.long, paths))


def write(path: str, chunks: Iterable[bytes]) -> None:
    with appearing(path) as partial, open(_create(partial), "wb") as file:
        file.writelines(chunks)


def write_in_place(path: str, data: bytes) -> None:
    """With as few system calls as possible. The caller sees to the temporary name, and to any OSError."""
    descriptor = _create(path)
    try:
        write_all(descriptor, data)
    finally:
        os.close(descriptor)


def write_all(descriptor: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left) :]


def _create(path: str) -> int:
    try:
        return os.open(fs.long(path), _CREATE, 0o666)
    except FileNotFoundError:
        make_folder_of(path)
        return os.open(fs.long(path), _CREATE, 0o666)


def make_folder_of(path: str) -> None:
    os.makedirs(fs.long(os.path.dirname(path) or "."), exist_ok=True)


def remove_quietly(path: str) -> None:
    with suppress(OSError):
        os.unlink(fs.long(path))


def refuse_existing(path: str, remedy: str) -> None:
    if fs.lexists(path) or fs.lexists(fs.realpath(path)):
        raise ExistingFileError(f"exists already; {remedy} replaces it", path)


def identity_of(path: str) -> tuple[int, int] | None:
    """The same under any spelling or link, even one that leads through a folder which has yet to be made."""
    try:
        status = os.stat(fs.long(fs.realpath(path)))
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def is_same_file(first: str, second: str) -> bool:
    identity = identity_of(first)
    return identity is not None and identity == identity_of(second)
