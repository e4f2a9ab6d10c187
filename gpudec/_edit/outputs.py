"""Where a job's patched copies and new files go. Each is made in a hidden folder beside it, which is also its lock."""

import os
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from gpudec._containers.discs.cd.cue_sheet import sets_among
from gpudec._core import files, fs
from gpudec._core.errors import Error, file_error
from gpudec._core.processes.locks import LOCK_FILE, trying_to_lock

_WORK_FOLDER = re.compile(r"\.gpudec-[0-9a-f]{8}\.part")
_LONGEST_PAUSE = 3600  # seconds. A partial file that has no lock, and is older, is no longer being written.


class Outputs:
    """It looks at each folder once, however many files go there."""

    def __init__(self, inputs_at: Callable[[str], Iterable[str]], *, overwrite: bool) -> None:
        """`inputs_at` gives those of the job's inputs that an output may be."""
        self._inputs_at = inputs_at
        self._overwrite = overwrite
        self._taken: set[str] = set()
        self._swept: set[str] = set()
        self._sheets: dict[str, dict[str, list[str]]] = {}  # by folder, and then by their one track

    def check(self, paths: Sequence[str], being_read: Sequence[str] = ()) -> None:
        for path in paths:
            if path.casefold() in self._taken:  # as when game.chd and game.cso both become game.iso
                raise Error("two sources would both be written here; import them from separate exports", path)
            refuse_inputs(path, [*being_read, *self._inputs_at(path)])
            if not self._overwrite:
                files.refuse_existing(path, "--overwrite")

    def take(self, paths: Sequence[str]) -> None:
        self._taken.update(path.casefold() for path in paths)

    @contextmanager
    def appearing(self, paths: Sequence[str], being_read: Sequence[str] = ()) -> Iterator[list[str]]:
        """Gives temporary paths, with the same names, for files of one folder. The first appears last."""
        self._sweep(os.path.dirname(paths[0]))
        self.check(paths, being_read)
        work = _work_folder_for(paths[0])
        try:
            with _claimed(work) as is_ours:
                if not is_ours:
                    raise Error("another gpudec is writing it; choose another output", paths[0])
                self.check(paths, being_read)  # another may have just finished
                partials = [os.path.join(work, os.path.basename(path)) for path in paths]
                yield partials
                for partial, path in reversed(list(zip(partials, paths, strict=True))):
                    files.rename(partial, path)
        except OSError as error:
            raise error if isinstance(error, Error) else file_error(error, paths[0], "write it") from None
        self.take(paths)

    def sheets_of(self, track: str) -> list[str]:
        """Of a track that is read on its own. They go along with its copy."""
        folder = os.path.dirname(track)
        if folder not in self._sheets:
            self._sheets[folder] = {}
            for each in sets_among(_paths_in(folder)):
                if each.is_one_file:
                    self._sheets[folder].setdefault(each.tracks[0], []).append(each.sheet)
        return self._sheets[folder].get(track, [])

    def _sweep(self, folder: str) -> None:
        if folder not in self._swept:
            self._swept.add(folder)
            sweep(folder)


def sweep(folder: str) -> None:
    """Removes what runs that were killed have left."""
    for path in _paths_in(folder):
        with suppress(OSError):
            if _WORK_FOLDER.fullmatch(os.path.basename(path)) and not os.path.islink(fs.long(path)):
                with _claimed(path):
                    pass
            elif files.is_partial(os.path.basename(path)) and _is_abandoned(path):
                _remove(path)


def bytes_so_far(output: str) -> int:
    """Of an output that is being written, and the files that go with it."""
    size = 0
    for path in _paths_in(_work_folder_for(output)):
        with suppress(OSError):
            size += fs.getsize(path)
    return size


def _work_folder_for(output: str) -> str:
    folder, name = os.path.split(output)
    return os.path.join(folder, f".gpudec-{zlib.crc32(os.fsencode(name.casefold())):08x}.part")


def refuse_inputs(output: str, inputs: Iterable[str]) -> None:
    if fs.exists(fs.realpath(output)) and any(files.is_same_file(output, path) for path in inputs):
        raise Error("is one of the inputs, which are never written to; choose another output", output)


@contextmanager
def _claimed(work: str) -> Iterator[bool]:
    """If nobody else has it, the folder is empty meanwhile, and gone afterwards."""
    os.makedirs(fs.long(work), exist_ok=True)
    is_ours = False
    try:
        with trying_to_lock(work) as is_ours:
            if not is_ours:
                yield False
                return
            _empty(work)
            try:
                yield True
            finally:
                _empty(work)
                _remove_if_empty(work)  # while it is locked, so that nobody else has begun to use it
    finally:
        if is_ours and os.name == "nt":  # there, its lock was a file in it
            _remove_if_empty(work)


def _empty(work: str) -> None:
    for path in _paths_in(work):
        if os.path.basename(path) != LOCK_FILE:
            files.remove_quietly(path)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(fs.long(folder))


def _is_abandoned(path: str) -> bool:
    return time.time() - os.lstat(fs.long(path)).st_mtime > _LONGEST_PAUSE


def _remove(path: str) -> None:
    shutil.rmtree(fs.long(path), ignore_errors=True)
    files.remove_quietly(path)


def _paths_in(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(fs.long(folder or ".")))]
    except OSError:
        return []
