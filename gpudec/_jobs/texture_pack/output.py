"""A pack's folder. A replacement may be several files, which must not be mixed with those of an earlier one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, takewhile

from gpudec._consoles.emulator import Emulator
from gpudec._core import files, fs
from gpudec._core.errors import file_error
from gpudec._project import records


class PackFolder:
    def __init__(self, folder: str, emulator: Emulator, *, overwrite: bool, is_dry_run: bool) -> None:
        self.written = self.kept = self.unchanged = 0
        self.differing: list[str] = []  # of those that were kept
        self._folder = folder
        self._emulator = emulator
        self._overwrite = overwrite
        self._is_dry_run = is_dry_run
        self._existing: set[str] = set()
        with suppress(FileNotFoundError):
            self._existing.update(name.lower() for name in os.listdir(fs.long(folder)))

    def write(self, name: str, suffix: str, levels: Sequence[bytes]) -> list[str]:
        """`name` ends in .png. `levels` has the main file, and then those of any mips. Returns the paths written."""
        stem = name.removesuffix(".png")
        names = [stem + suffix, *(self._emulator.mip_name(name, level) for level in range(1, len(levels)))]
        existing = self._files_of(name)
        if not existing:
            if not self._is_dry_run:
                self._write_new(names, levels)
            self.written += len(names)
            return [os.path.join(self._folder, each) for each in names]
        is_same = {each: each in existing and self._holds(each, data) for each, data in zip(names, levels, strict=True)}
        main = next((each for each in existing if each.startswith(f"{stem}.")), None)  # without it, a run was killed
        if main and not self._overwrite and not is_same.get(main):
            self.kept += len(existing)
            self.differing.append(main)
            return []
        written: list[str] = []
        may_replace = self._overwrite or main is None
        # The main file comes last, so that it is never there without its mips.
        for each, data in reversed(list(zip(names, levels, strict=True))):
            if is_same[each] and self._overwrite:
                self.unchanged += 1
            elif is_same[each] or (each in existing and not may_replace):
                self.kept += 1
                self.differing += [] if is_same[each] else [each]
            else:
                written.insert(0, os.path.join(self._folder, each))
                if not self._is_dry_run:
                    files.write(written[0], [data])
        for each in set(existing).difference(names) if may_replace and not self._is_dry_run else ():
            files.remove_quietly(os.path.join(self._folder, each))
        self.written += len(written)
        return written

    def _write_new(self, names: Sequence[str], levels: Sequence[bytes]) -> None:
        """Mips need no temporary names: they count for nothing until the main file is there."""
        for name, data in zip(names[1:], levels[1:], strict=True):
            path = os.path.join(self._folder, name)
            try:
                files.write_in_place(path, data)
            except OSError as error:
                raise file_error(error, path, "write it") from None
        files.write(os.path.join(self._folder, names[0]), levels[:1])

    def _files_of(self, name: str) -> list[str]:
        """Those that exist. Dolphin refuses a DDS that has a PNG mip beside it."""
        mains = [each for each in (name, name.removesuffix(".png") + ".dds") if each in self._existing]
        if not self._emulator.loads_mip_files:
            return mains
        mips = (self._emulator.mip_name(name, level) for level in count(1))
        return [*mains, *takewhile(self._existing.__contains__, mips)]

    def _holds(self, name: str, data: bytes) -> bool:
        return records.hash_of_file(os.path.join(self._folder, name)) == records.hash_of_bytes(data)
