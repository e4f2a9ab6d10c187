"""Turns whatever goes wrong in a plug-in into an error that names its file and line."""

import traceback
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from gpudec._core.errors import Error, FileError, UnreadableError
from gpudec._core.limits import MAX_MEMBERS
from gpudec._plugins.registry import LOADED, PluginKey

_Result = TypeVar("_Result")


def describe_exception(error: BaseException) -> str:
    if isinstance(error, Error):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def line_of_exception(error: BaseException, file: str) -> int | None:
    """The innermost in that file."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
    return lines[-1] if lines else None


class Method:
    """One of a plug-in's."""

    def __init__(self, key: PluginKey, name: str) -> None:
        if key not in LOADED:
            raise Error(f"the plug-in {key.name} is no longer loaded")
        self._key = key
        self._name = name
        self._function: Callable[..., Any] = getattr(LOADED[key].plugin, name)

    def call(self, kind: type[_Result], *arguments: object) -> _Result:
        """`kind` is bool or bytes."""
        try:
            result = self._function(*arguments)
            if kind is bytes and not isinstance(result, bytes | bytearray | memoryview):
                raise TypeError(f"{self._name} must return bytes, not {type(result).__name__}")
            return kind(result)  # type: ignore[call-arg]
        except (Exception, SystemExit) as error:
            raise self.blame(error) from error

    def each(self, *arguments: object) -> Iterator[tuple[object, int | None]]:
        """What it yields, each with its line if that is known."""
        try:
            results = self._function(*arguments)
            for result in [results] if isinstance(results, bytes | bytearray) else results:
                frame = getattr(results, "gi_frame", None)
                yield result, frame and frame.f_lineno
        except (Exception, SystemExit) as error:
            raise self.blame(error) from error

    def entries(self, *arguments: object) -> Iterator[tuple[object, int | None]]:
        """The same, up to the limit for a directory."""
        for count, (result, line) in enumerate(self.each(*arguments), 1):
            if count > MAX_MEMBERS:
                raise self.fault(f"it is past the limit of {MAX_MEMBERS:,} entries", line)
            yield result, line

    def blame(self, error: BaseException, line: int | None = None) -> Error:
        if isinstance(error, FileError | UnreadableError):  # of the file that it was reading
            return error
        return self.fault(describe_exception(error), line_of_exception(error, self._place()[0]) or line)

    def fault(self, problem: str, line: int | None = None) -> Error:
        file, first_line = self._place()
        return Error(f"plug-in {self._key.name} ({file}, line {line or first_line}): {problem}")

    def _place(self) -> tuple[str, int]:
        from inspect import unwrap

        code = getattr(unwrap(self._function), "__code__", None)
        return (code.co_filename, code.co_firstlineno) if code else (self._key.file, 1)
