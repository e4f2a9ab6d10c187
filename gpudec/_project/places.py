"""Where sources are, both absolutely and as seen from the export folder, so that the two can be moved together."""

import os
from functools import lru_cache

from gpudec._core import fs


class Places:
    def __init__(self, export_folder: str) -> None:
        self.export_folder = fs.realpath(export_folder)
        self._absolute_folder = lru_cache(maxsize=64)(self._make_absolute)
        self._relative_folder = lru_cache(maxsize=64)(self._make_relative)

    def absolute(self, path: str) -> str:
        folder, name = _split(path)
        return self._absolute_folder(folder) + name

    def relative(self, absolute: str) -> str | None:
        """`/`-joined. None for a path on another drive."""
        folder, name = _split(absolute)
        relative_folder = self._relative_folder(folder)
        return None if relative_folder is None else relative_folder + name

    def resolve(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.export_folder, relative))

    def _make_absolute(self, folder: str) -> str:
        return os.path.join(os.path.abspath(folder), "")

    def _make_relative(self, folder: str) -> str | None:
        try:
            relative = os.path.relpath(fs.realpath(folder), self.export_folder)
        except ValueError:
            return None
        return relative.replace(os.sep, "/") + "/"


def _split(path: str) -> tuple[str, str]:
    """Quicker than os.path.split, and it keeps the separator."""
    folder_end = max(path.rfind("/"), path.rfind(os.sep)) + 1
    return path[:folder_end], path[folder_end:]
