"""manifest.jsonl. It is only appended to during an export, so one that is cut short loses nothing."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from gpudec._export import files, records
from gpudec._export.names import MANIFEST, fingerprint
from gpudec._export.records import SCHEMA, UNWRITTEN, Record
from gpudec._model.errors import CorruptError, Error, UnsupportedError, file_error


def read(path: str) -> Iterator[tuple[int, int, Record]]:
    """Each record, with where its line starts and ends. A last line that a crash tore is left out."""
    with _reporting(path, "read it"), open(path, "rb") as file:
        end = 0
        for number, text in enumerate(file, 1):
            start, end = end, end + len(text)
            if not text.strip():
                continue
            try:
                record = json.loads(text)
                if record["schema"] > SCHEMA:
                    raise UnsupportedError(f"schema {record['schema']} needs a newer gpudec", path)
                records.check(record)
            except (ValueError, TypeError, KeyError, RecursionError):
                if not text.endswith(b"\n") and b'{"schema"'.startswith(text[:9]):
                    return
                raise CorruptError(
                    f"line {number:,} is no gpudec record; mend it, or move the file away", path
                ) from None
            yield start, end, record


class Manifest:
    """Holds only where the earlier records are, so its memory stays small."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, MANIFEST)
        self._starts: dict[int, int] = {}
        self._replaced: set[int] = set()
        self._old_failures: list[tuple[int, str]] = []
        self._failures: list[Record] = []
        self._end = 0
        if os.path.exists(self._path):
            for start, self._end, record in read(self._path):  # noqa: B020
                self.replace(key := records.key(record))
                self._starts[fingerprint(key)] = start
                if record["kind"] in UNWRITTEN:
                    self._old_failures.append((start, record["source"]))
        with _reporting(self._path, "write it"):
            self._file = open(self._path, "a+b")  # noqa: SIM115
            self._file.truncate(self._end)
            self._file.seek(max(self._end - 1, 0))
            if self._file.read(1) not in (b"", b"\n"):  # an editor dropped it
                self.append([b"\n"])

    def earlier(self, key: str) -> Record | None:
        """What an earlier export recorded."""
        if not self._starts or (start := self._starts.get(fingerprint(key))) is None:
            return None
        self._file.seek(start)
        record: Record = json.loads(self._file.readline())
        return record

    def replace(self, key: str) -> None:
        """A record with this key has been appended."""
        if self._starts and (start := self._starts.get(fingerprint(key))) is not None:
            self._replaced.add(start)

    def append(self, lines: list[bytes]) -> None:
        """Whole lines, or on a full disk none."""
        left = memoryview(b"".join(lines))
        end = self._end + len(left)
        with _reporting(self._path, "write it"):
            try:
                while left:
                    left = left[os.write(self._file.fileno(), left) :]
                self._end = end
            except BaseException:
                os.ftruncate(self._file.fileno(), self._end)
                raise

    def add_failure(self, error: Error, kind: str = "failure") -> None:
        self._failures.append(records.of_failure(error, kind))

    def forget_failures(self, was_retried: Callable[[str], bool]) -> None:
        self._replaced.update(start for start, source in self._old_failures if was_retried(source))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with suppress(*[Error] * (kind is not None)):  # the first error is the one to tell
            with self._file:
                self.append(list(map(records.line, self._failures)))
            for record in self._failures:
                self.replace(records.key(record))
            if self._replaced:
                files.write(self._path, self._current_lines())
            elif not self._end:
                os.unlink(self._path)

    def _current_lines(self) -> Iterator[bytes]:
        with open(self._path, "rb") as file:
            start = 0
            for text in file:
                if start not in self._replaced:
                    yield text
                start += len(text)


@contextmanager
def _reporting(path: str, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file_error(error, path, action) from None
