"""A pack's folder. A replacement may be several files, which must not be mixed with those of an earlier one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, takewhile

from gpudec._consoles.emulator import Emulator
from gpudec._core import files, fs
from gpudec._project import records


class PackFolder:
    def __init__(self, folder: str, emulator: Emulator, *, overwrite: bool) -> None:
        self.written = self.kept = self.unchanged = 0
        self.differing: list[str] = []  # of those that were kept
        self._folder = folder
        self._emulator = emulator
        self._overwrite = overwrite
        self._existing: set[str] = set()
        with suppress(FileNotFoundError):
            self._existing.update(name.lower() for name in os.listdir(fs.long(folder)))

    def write(self, name: str, suffix: str, levels: Sequence[bytes]) -> None:
        """`name` ends in .png. `levels` has the main file, and then those of any mips."""
        stem = name.removesuffix(".png")
        names = [stem + suffix, *(self._emulator.mip_name(name, level) for level in range(1, len(levels)))]
        stale = [each for each in self._files_of(name) if each not in names]
        is_same = {
            each: self._holds(each, data) for each, data in zip(names, levels, strict=True) if each in self._existing
        }
        other_main = [each for each in stale if each.startswith(f"{stem}.")]
        if not self._overwrite and (other_main or is_same.get(names[0]) is False):
            self.kept += len(is_same) + len(stale)
            self.differing.append(other_main[0] if other_main else names[0])
            return
        # The main file comes last, so that it is never there without its mips.
        for each, data in reversed(list(zip(names, levels, strict=True))):
            if each not in is_same or (self._overwrite and not is_same[each]):
                files.write(os.path.join(self._folder, each), [data])
                self.written += 1
            elif self._overwrite:
                self.unchanged += 1
            else:
                self.kept += 1
                self.differing += [] if is_same[each] else [each]
        for each in stale if self._overwrite else ():
            files.remove_quietly(os.path.join(self._folder, each))

    def _files_of(self, name: str) -> list[str]:
        """Those that exist. Dolphin refuses a DDS that has a PNG mip beside it."""
        mains = [each for each in (name, name.removesuffix(".png") + ".dds") if each in self._existing]
        if not self._emulator.loads_mip_files:
            return mains
        mips = (self._emulator.mip_name(name, level) for level in count(1))
        return [*mains, *takewhile(self._existing.__contains__, mips)]

    def _holds(self, name: str, data: bytes) -> bool:
        return records.hash_of_file(os.path.join(self._folder, name)) == records.hash_of_bytes(data)
