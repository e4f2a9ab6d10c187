"""Writes files that have no manifest, by an export's rules: whole or not at all, and never over one that exists."""

import os
from dataclasses import dataclass, field

from gpudec._core import files, fs
from gpudec._project import records

KEPT_THOUGH_DIFFERENT = "kept, though different; --overwrite replaces them"


@dataclass
class PlainFiles:
    folder: str
    overwrite: bool
    written: int = 0
    kept: int = 0
    differing: list[str] = field(default_factory=list)  # of those that were kept

    def write(self, name: str, data: bytes) -> None:
        path = os.path.join(self.folder, name)
        if self.overwrite or not fs.lexists(path):
            files.write(path, [data])
            self.written += 1
            return
        self.kept += 1
        if records.hash_of_file(path) != records.hash_of_bytes(data):
            self.differing.append(name)
