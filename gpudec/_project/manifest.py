"""manifest.jsonl. An export only appends to it, and tidies it at the end, so one that is cut short loses nothing."""

import codecs
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple, Self

from gpudec._core import files, fs
from gpudec._core.errors import CorruptError, Error, UnsupportedError, file_error
from gpudec._project import records
from gpudec._project.checking import FieldError, check, with_paths_as_on_disk
from gpudec._project.names import MANIFEST, fingerprint
from gpudec._project.records import SCHEMA, UNWRITTEN, Record

_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
_LINE_START = b'{"schema"'


class Line(NamedTuple):
    start: int
    end: int
    record: Record


def read_lines(path: str, first_start: int = 0) -> Iterator[Line]:
    """A last line that a crash tore is left out."""
    with _reporting(path, "read it"), open(fs.long(path), "rb") as file:
        end = file.seek(first_start)
        for number, text in enumerate(file, 1):
            start, end = end, end + len(text)
            if not text.removeprefix(codecs.BOM_UTF8).strip():
                continue
            try:
                record = _parse(text, path)
            except FieldError as error:
                reason = f"line {number:,} is no gpudec record: its `{error}` is missing or wrong; mend it"
                raise CorruptError(reason, path) from None
            except (ValueError, TypeError, KeyError, RecursionError):
                if _is_torn(text):
                    return
                raise CorruptError(_explain(text, number), path) from None
            yield Line(start, end, record)


def has_records(folder: str) -> bool:
    path = os.path.join(folder, MANIFEST)
    return fs.isfile(path) and fs.getsize(path) > 0


def current_records(folder: str) -> Iterator[Record]:
    """Without those that later ones replace."""
    path = os.path.join(folder, MANIFEST)
    latest = {fingerprint(records.key(line.record)): line.start for line in read_lines(path)}
    starts = set(latest.values())
    return (line.record for line in read_lines(path) if line.start in starts)


def _parse(text: bytes, path: str) -> Record:
    record: Record = json.loads(text.decode("utf-8-sig"))
    if record["schema"] > SCHEMA:
        raise UnsupportedError(f"schema {record['schema']} needs a newer gpudec", path)
    check(record)
    return with_paths_as_on_disk(record, os.path.dirname(path)) if _has_accents(text) else record


def _has_accents(text: bytes) -> bool:
    return b"\\u" in text or not text.isascii()


def _is_torn(text: bytes) -> bool:
    """Whether it is the start of one line as gpudec writes them."""
    starts_well = _LINE_START.startswith(text[: len(_LINE_START)])
    return starts_well and b"\n" not in text and b"\r" not in text and text.count(_LINE_START) <= 1


def _explain(text: bytes, number: int) -> str:
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in text[:2]:
        return "it was saved as UTF-16; save it as UTF-8"
    if b"\r" in text.strip():
        return "its lines end in CR alone; save it with LF or CR LF line ends"
    return f"line {number:,} is no gpudec record; mend it, or move the file away"


class Manifest:
    """Of the textures' records it holds only where they are, so its memory stays small."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, MANIFEST)
        self._starts: dict[int, int] = {}  # by key, in the order in which the keys first came
        self._old_failures: dict[str, Record] = {}
        self._new_failures: dict[str, Record] = {}
        self._replacements: set[int] = set()  # the starts of appended lines whose keys were there before
        self._needs_tidying = False
        self._size = 0
        if fs.exists(self._path):
            self._index_earlier_records()
        with _reporting(self._path, "write it"):
            self._appender = os.open(fs.long(self._path), _APPEND, 0o666)
            os.ftruncate(self._appender, self._size)
            self._reader = open(fs.long(self._path), "rb")  # noqa: SIM115 (closed by __exit__)
        if self._size and not self._ends_with_newline():  # an editor dropped it
            self._write(b"\n")
        self._earlier_size = self._size

    @property
    def has_earlier_records(self) -> bool:
        return bool(self._starts)

    def earlier_line(self, key: str) -> bytes | None:
        """What an earlier export recorded."""
        start = self._starts.get(fingerprint(key)) if self._starts else None
        if start is None:
            return None
        text = self._read_line(start)
        return records.line(_parse(text, self._path)) if _has_accents(text) else text

    def append(self, new_lines: bytes, replacing_lines: Sequence[tuple[str, bytes]]) -> None:
        start = self._size + len(new_lines)
        self._write(new_lines + b"".join(line for _, line in replacing_lines))
        for key, line in replacing_lines:
            self._starts[fingerprint(key)] = start
            self._replacements.add(start)
            self._needs_tidying = True
            start += len(line)

    def add_failure(self, error: Error, kind: str = "failure") -> None:
        record = records.failure_record(error, kind)
        self._new_failures[records.key(record) + record["error"]] = record
        self._old_failures.pop(records.key(record), None)

    def forget_failures_under(self, paths: Iterable[str]) -> None:
        """Those paths have been read again, whole."""
        roots = tuple(os.path.join(os.path.abspath(path), "") for path in paths)
        for key, record in list(self._old_failures.items()):
            if os.path.join(record["source"], "").startswith(roots):
                del self._old_failures[key]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self._close()
        else:
            with suppress(Error):  # the first error is the one to tell
                self._close()

    def _close(self) -> None:
        failure_lines = [records.line(record) for record in self._new_failures.values()]
        try:
            if not self._needs_tidying:
                self._write(b"".join(failure_lines))
        finally:
            os.close(self._appender)
            self._reader.close()
        if self._needs_tidying:
            files.write(self._path, self._tidy_lines(failure_lines))
        elif not self._size:
            os.unlink(fs.long(self._path))

    def _index_earlier_records(self) -> None:
        for start, end, record in read_lines(self._path):
            key = records.key(record)
            if record["kind"] in UNWRITTEN:
                self._old_failures[key] = record
                self._needs_tidying = True  # failures stand last
            else:
                self._needs_tidying |= fingerprint(key) in self._starts
                self._starts[fingerprint(key)] = start
            self._size = end

    def _tidy_lines(self, failure_lines: list[bytes]) -> Iterator[bytes]:
        """Each key's last record, where its first one stood. Then the new keys, and then the failures."""
        with open(fs.long(self._path), "rb") as file:
            for start in self._starts.values():
                file.seek(start)
                yield file.readline().removeprefix(codecs.BOM_UTF8)
            start = file.seek(self._earlier_size)
            for text in file:
                if start not in self._replacements:
                    yield text
                start += len(text)
        yield from map(records.line, self._old_failures.values())
        yield from failure_lines

    def _read_line(self, start: int) -> bytes:
        with _reporting(self._path, "read it"):
            self._reader.seek(start)
            return self._reader.readline()

    def _ends_with_newline(self) -> bool:
        return self._read_line(self._size - 1) == b"\n"

    def _write(self, lines: bytes) -> None:
        """Whole lines, or on a full disk none."""
        with _reporting(self._path, "write it"):
            try:
                files.write_all(self._appender, lines)
                self._size += len(lines)
            except BaseException:
                os.ftruncate(self._appender, self._size)
                raise


@contextmanager
def _reporting(path: str, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file_error(error, path, action) from None
