"""A file appears whole or not at all."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeAlias

from gpudec._model.errors import Error, ExistingFileError, file_error

if TYPE_CHECKING:
    from gpudec._model.texture import Bytes

Chunks: TypeAlias = "Iterable[bytes | bytearray | memoryview | Bytes]"

PARTIAL_PATTERN = ".gpudec-*.part"


@contextmanager
def appearing(path: str) -> Iterator[str]:
    """Gives a temporary path to write to, which becomes `path` if the block succeeds."""
    name = PARTIAL_PATTERN.replace("*", f"{os.getpid()}-{threading.get_ident():x}")
    folder = os.path.dirname(path)
    partial = os.path.join(folder, name)
    try:
        if folder and not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        yield partial
        os.replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError) and not isinstance(error, Error):
            raise file_error(error, path, "write it") from None
        raise


def write(path: str, chunks: Chunks) -> None:
    with appearing(path) as partial, open(partial, "wb") as file:
        file.writelines(chunks)  # type: ignore[arg-type]


def refuse_existing(path: str, remedy: str) -> None:
    if os.path.lexists(path):
        raise ExistingFileError(f"exists already; {remedy} replaces it", path)
