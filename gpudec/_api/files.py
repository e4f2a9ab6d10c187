"""Every file in a folder, disc or archive, whether or not it holds a texture."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator

from gpudec._api.arguments import check_source
from gpudec._core.errors import Error, located
from gpudec._core.span import Span
from gpudec._core.text import label
from gpudec._core.texture import Item
from gpudec._scan.listing.files import FileList, ListedFile
from gpudec._scan.listing.ledger import FileNote
from gpudec._scan.reread import Rereader
from gpudec._scan.scanner import Scanner, open_in_memory
from gpudec._scan.selection import Selection
from gpudec._scan.sources import Source, source_name


class _Reader:
    """The files of one call share it, so that reading them in turn expands each archive once."""

    def __init__(self, in_memory: Span | None) -> None:
        self._rereader = Rereader(in_memory)
        self._lock = threading.Lock()

    def read(self, note: FileNote) -> bytes:
        try:
            with self._lock:
                return self._rereader.read(note.origin, note.size)
        except Error as error:
            raise located(error, note.origin) from None


class File:
    """A file at any depth. Get one from `files`."""

    __slots__ = ("_listed", "_reader")

    def __init__(self, listed: ListedFile, reader: _Reader) -> None:
        self._listed = listed
        self._reader = reader

    @property
    def source(self) -> str:
        """The outermost file."""
        return self._listed.note.origin.source

    @property
    def member(self) -> str:
        """The `/`-joined path inside `source`. Empty for that itself."""
        return self._listed.note.origin.member

    @property
    def size(self) -> int:
        """Once it is expanded."""
        return self._listed.note.size

    @property
    def kind(self) -> str | None:
        """A container's or file type's name in lower case, or a compression's where that is all that is known."""
        return self._listed.note.kind

    @property
    def texture_count(self) -> int:
        """An archive's includes its members'."""
        return self._listed.texture_count

    def read(self) -> bytes:
        """Its bytes, with their compression removed."""
        return self._reader.read(self._listed.note)

    def __repr__(self) -> str:
        return f"<File {label(self.source, self.member)}: {self.kind or 'unknown'}, {self.size} bytes>"


def files(source: Source, *, on_error: Callable[[Error], object] | None = None) -> Iterator[File]:
    """Every file at every depth, each archive before its members.

    `on_error` receives each error, and the listing goes on; without it, the first error is raised.
    """
    check_source(source)
    ledger = FileList()
    scan: Iterable[Item]
    if isinstance(source, str | os.PathLike):
        reader, scan = _Reader(None), (found.item for found in Selection([os.fspath(source)]).everything(ledger))
    else:
        whole = open_in_memory(source, source_name(source))
        reader, scan = _Reader(whole.span), Scanner(ledger=ledger).read_all([whole])
    return (File(listed, reader) for listed in ledger.during(scan, on_error or _raise))


def _raise(error: Error) -> None:
    raise error
