"""An export folder as a whole: who may use it, and what lies in it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gpudec._core import files, fs
from gpudec._core.errors import Error, file_error
from gpudec._core.processes.locks import LOCK_FILE, trying_to_lock
from gpudec._project.names import MANIFEST


@contextmanager
def locked_for_export(folder: str) -> Iterator[None]:
    try:
        os.makedirs(fs.long(folder), exist_ok=True)
        if not os.access(fs.long(folder), os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        raise file_error(error, folder, "write to this folder") from None
    with locked(folder):
        yield


@contextmanager
def locked(folder: str) -> Iterator[None]:
    with trying_to_lock(folder) as is_ours:
        if not is_ours:
            raise Error("another gpudec is using this folder; try again when it has finished", folder)
        yield


def list_tree(folder: str) -> Iterator[str]:
    """Every file in it, `/`-joined and relative to it."""
    pending = [""]
    while pending:
        inner = pending.pop()
        with suppress(OSError), os.scandir(fs.long(os.path.join(folder, inner))) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{inner}{entry.name}/")
                else:
                    yield inner + entry.name


def is_empty(folder: str) -> bool:
    """But for gpudec's own files."""
    try:
        return set(os.listdir(fs.long(folder))) <= {MANIFEST, LOCK_FILE}
    except OSError:
        return False


def remove_partials(folder: str) -> None:
    """What an export that was stopped has left. The folder must be locked."""
    for name in list_tree(folder):
        if files.is_partial(name.rpartition("/")[2]):
            files.remove_quietly(os.path.join(folder, name))
