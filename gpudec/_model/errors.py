"""Everything that gpudec raises about its input or its devices."""

from typing import Self

from gpudec._model.origin import Origin
from gpudec._model.text import label, printable


class Error(Exception):
    """The base class. `source`, `member` and `offset` say where, as far as that is known."""

    def __init__(self, reason: str, source: str | None = None, member: str = "", offset: int | None = None) -> None:
        super().__init__(reason)
        self.source = source
        self.member = member
        self.offset = offset
        self._item_name: str | None = None  # set where just one texture or palette is lost

    def __str__(self) -> str:
        reason = printable(self.args[0])
        return reason if self.source is None else f"{label(self.source, self.member)}: {reason}"

    def _at(self, origin: Origin) -> Self:
        """Fill in the place, unless code nearer to the cause already has."""
        if self.source is None:
            self.source, self.member, self.offset = origin.source, origin.member, origin.offset()
        return self

    def _of_item(self, origin: Origin) -> Self:
        self._item_name = origin.name
        return self._at(origin)


class UnknownFormatError(Error):
    """The file holds nothing that gpudec knows."""


class CorruptError(Error):
    """The format is known, and the file breaks its rules or ends early."""


class UnsupportedError(Error):
    """The file may be sound, but is a variant that gpudec does not read, or is past a limit."""


class PaletteError(Error):
    """A palette is missing, or does not fit the texture."""


class BackendError(Error):
    """The OpenGL device or display asked for is unavailable, or failed."""


class PictureError(Error, ValueError):
    """A picture cannot replace the texture."""


class FileError(Error, OSError):
    """The operating system refused. Callers may catch it as either base class."""


class MissingFileError(FileError, FileNotFoundError):
    pass


class ExistingFileError(FileError, FileExistsError):
    pass


def file_error(error: OSError, path: str, action: str) -> FileError:
    kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
    wrapped = kind(f"cannot {action}: {error.strerror or error}", path)
    wrapped.errno = error.errno
    return wrapped
