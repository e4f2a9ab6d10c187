"""A file appears whole or not at all."""

import glob
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from gpudec._model.errors import Error, ExistingFileError, file_error

_PARTIAL = ".gpudec-{process}-{thread}.part"


@contextmanager
def appearing(path: str) -> Iterator[str]:
    """Gives a temporary path to write to, which becomes `path` if the block succeeds."""
    partial = os.path.join(os.path.dirname(path), _PARTIAL.format(process=os.getpid(), thread=threading.get_ident()))
    try:
        yield partial
        os.replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError) and not isinstance(error, Error):
            raise file_error(error, path, "write it") from None
        raise


def write(path: str, chunks: Iterable[bytes]) -> None:
    with appearing(path) as partial, _created(partial) as file:
        file.writelines(chunks)


def _created(path: str) -> BinaryIO:
    try:
        return open(path, "wb", 1 << 13)  # a stated buffer size saves system calls
    except FileNotFoundError:
        make_folder_of(path)
        return open(path, "wb")


def make_folder_of(path: str) -> None:
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)


def remove_partials(folder: str, processes: Iterable[int | None]) -> None:
    """What killed processes left."""
    for process in processes:
        for name in glob.glob(_PARTIAL.format(process=process, thread="*"), root_dir=folder):
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


def refuse_existing(path: str, remedy: str) -> None:
    if os.path.lexists(path):
        raise ExistingFileError(f"exists already; {remedy} replaces it", path)
