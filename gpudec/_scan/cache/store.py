"""The cache's folder. Nothing in it is ever needed, so whatever goes wrong there is passed over.

Each file ends in a checksum, and appears whole or not at all.
"""

import os
import re
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from xxhash import xxh3_128, xxh3_128_digest

from gpudec._core import files, fs
from gpudec._core.errors import Error
from gpudec._core.version import __version__

SIZE_LIMIT = 2 << 30
FEWEST_TEXTURES = 500  # a source with fewer is read quickly enough
_OWN_NAME = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{16})?\.(list|descriptors|features)")  # the folder may hold other files
_CHECKSUM_SIZE = 16
_ABANDONED_AFTER = 3600  # seconds, for what a killed process was writing


class Cache:
    def __init__(self) -> None:
        self.folder = os.path.abspath(os.environ.get("GPUDEC_CACHE") or _usual_folder())

    def read(self, name: str) -> memoryview | None:
        """That makes it the newest."""
        path = fs.long(os.path.join(self.folder, name))
        try:
            with open(path, "rb") as file:
                whole = memoryview(file.read())
        except OSError:
            return None
        contents = whole[:-_CHECKSUM_SIZE]
        if _checksum(name, [contents]) != whole[-_CHECKSUM_SIZE:]:
            self.drop(name)
            return None
        with suppress(OSError):
            os.utime(path)
        return contents

    def write(self, name: str, chunks: Sequence[bytes]) -> None:
        with suppress(Error, OSError):
            files.write(os.path.join(self.folder, name), [*chunks, _checksum(name, chunks)])
            self._drop_oldest()

    def drop(self, name: str) -> None:
        files.remove_quietly(os.path.join(self.folder, name))

    def names(self) -> list[str]:
        return sorted(filter(_OWN_NAME.fullmatch, self._statuses()))

    def size(self) -> int:
        return sum(status.st_size for status in self._statuses().values())

    def _statuses(self) -> dict[str, os.stat_result]:
        statuses = {}
        with suppress(OSError), os.scandir(fs.long(self.folder)) as entries:
            for entry in entries:
                with suppress(OSError):  # another command may have dropped it
                    if _OWN_NAME.fullmatch(entry.name) or files.is_partial(entry.name):
                        statuses[entry.name] = entry.stat()
        return statuses

    def _drop_oldest(self) -> None:
        size = 0
        for name, status in sorted(self._statuses().items(), key=lambda each: -each[1].st_mtime_ns):
            size += status.st_size
            is_abandoned = status.st_mtime < time.time() - _ABANDONED_AFTER
            if is_abandoned if files.is_partial(name) else size > SIZE_LIMIT:
                self.drop(name)


def key_for(*facts: object) -> str:
    """It differs for any other copy of gpudec."""
    return xxh3_128(ascii((_code_version(), facts)).encode()).hexdigest()


def _checksum(name: str, chunks: Sequence[bytes | memoryview]) -> bytes:
    digest = xxh3_128(name.encode())
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _usual_folder() -> str:
    from platformdirs import user_cache_dir

    return user_cache_dir("gpudec", appauthor=False)


@cache
def _code_version() -> bytes:
    """The version number alone would not tell that a checkout was updated."""
    package = os.path.dirname(sys.modules["gpudec"].__file__ or "")
    paths = [sys.executable] if getattr(sys, "frozen", False) else []
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    statuses = map(os.stat, sorted(paths))
    return xxh3_128_digest(repr((__version__, [(each.st_size, each.st_mtime_ns) for each in statuses])).encode())
