"""Everything that gpudec raises about its input or its devices."""

from typing import TypeVar

from gpudec._core.origin import Origin
from gpudec._core.text import counted, label, printable


class Error(Exception):
    """The base class. `source`, `member` and `offset` say where, as far as that is known."""

    def __init__(self, reason: str, source: str | None = None, member: str = "", offset: int | None = None) -> None:
        super().__init__(reason)
        self.source = source
        self.member = member
        self.offset = offset
        self._lost_name: str | None = None

    def __str__(self) -> str:
        reason = printable(self.args[0])
        return reason if self.source is None else f"{label(self.source, self.member)}: {reason}"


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


class NotReadError(UnsupportedError):
    """A kind of file that is recognised, and that another tool must convert. An export's summary counts these."""


class UnreadableError(CorruptError):
    """A stretch of an image is damaged or missing. What lies around it can be read."""

    start = end = 0  # in the layer that was being read


class ArgumentError(Error, ValueError):
    """What the user asked for cannot be."""


class PictureError(Error, ValueError):
    """A picture cannot replace the texture."""


class NoArrayError(PictureError, TypeError):
    """What was passed for a picture is no array at all."""


class SlotError(PictureError):
    """Compressed again, an entry is too long for its place."""


class SwizzleError(UnsupportedError, ValueError):
    """A texture of this kind or size cannot have the swizzle that was asked for."""


class FileError(Error, OSError):
    """The operating system refused. Callers may catch it as either base class."""


class MissingFileError(FileError, FileNotFoundError):
    pass


class ExistingFileError(FileError, FileExistsError):
    pass


_Error = TypeVar("_Error", bound=Error)


def located(error: _Error, origin: Origin) -> _Error:
    """Fills in where it happened, unless code nearer to the cause already has."""
    if error.source is None:
        error.source, error.member, error.offset = origin.source, origin.member, origin.file_offset()
    return error


def located_in_item(error: _Error, origin: Origin) -> _Error:
    """The same, for an error that loses just the texture or palette at `origin`."""
    error._lost_name = origin.name
    return located(error, origin)


def lost_name(error: Error) -> str | None:
    """The name of the one item that the error loses, or None if it may lose any number."""
    return error._lost_name


def is_nothing_found(error: Error) -> bool:
    """Whether it says only that a sound file has no texture."""
    return isinstance(error, UnknownFormatError) and error.args[0].startswith("holds no ")


def unreadable(reason: str, start: int, end: int) -> UnreadableError:
    error = UnreadableError(reason)
    error.start, error.end = start, end
    return error


def truncated(what: str, missing: int) -> CorruptError:
    return CorruptError(f"truncated: {what} lacks {counted(missing, 'byte')}")


def file_error(error: OSError, path: str, action: str) -> FileError:
    kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
    wrapped = kind(f"cannot {action}: {error.strerror or error}", path)
    wrapped.errno = error.errno
    return wrapped
