"""Knows a source again: by the names, sizes and times of its files, and by samples of their contents."""

import os
import time
from collections.abc import Collection
from typing import NamedTuple

from xxhash import xxh3_128

from gpudec._containers.container import CUE_SHEET_SUFFIXES
from gpudec._containers.discs.chd.container import has_parent
from gpudec._containers.registry import base_name
from gpudec._core import fs
from gpudec._core.disk import open_file
from gpudec._core.errors import Error
from gpudec._plugins.registry import LOADED
from gpudec._scan.sources import list_files, list_folder

_LARGE = 1 << 20  # every file of this size is sampled
_SMALL_FILES_SAMPLED = 500
_SAMPLES, _SAMPLE_SIZE = 32, 4096


class Fingerprint(NamedTuple):
    digest: str
    last_change: int  # in nanoseconds. Times that lie in the future do not count.


def fingerprint_of(path: str, base_names: Collection[str]) -> Fingerprint | None:
    """A file depends on those beside it that have one of the base names. None if something cannot be read."""
    try:
        is_folder = fs.isdir(path)
        paths = _with_tracks(_files_under(path) if is_folder else _with_neighbours(path, base_names))
        prefix_size = len(os.path.join(path if is_folder else os.path.dirname(path), ""))
        digest, times = xxh3_128(), set[int]()
        for number, each in enumerate(paths):
            status = os.stat(fs.long(each))
            times.update((status.st_mtime_ns, status.st_ctime_ns))
            digest.update(ascii((each[prefix_size:], status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
            if status.st_size >= _LARGE or number % (len(paths) // _SMALL_FILES_SAMPLED + 1) == 0:
                digest.update(_samples_of(each, status.st_size))
        for folder in set(map(os.path.dirname, paths)) if is_folder else ():
            times.add(os.stat(fs.long(folder)).st_mtime_ns)  # which tells that a file has gone
    except (Error, OSError):
        return None
    now = time.time_ns()
    return Fingerprint(digest.hexdigest(), max((each for each in times if each <= now), default=0))


def plugins_in_use() -> list[tuple[object, ...]] | None:
    """Each with a hash of its file. None if one has no file."""
    plugins: list[tuple[object, ...]] = []
    for key in LOADED:
        try:
            with open(fs.long(key.file), "rb") as file:
                plugins.append((*key, xxh3_128(file.read()).hexdigest()))
        except OSError:
            return None
    return plugins


def _files_under(folder: str) -> list[str]:
    paths = []
    for file in list_files(folder):
        if isinstance(file, Error):
            raise file
        paths.append(file.path)
    return paths


def _with_neighbours(path: str, base_names: Collection[str]) -> list[str]:
    folder, own_name = os.path.split(path)
    wanted = {base_name(own_name).casefold(), *base_names}
    names = list_folder(folder)[0]
    if not has_parent(open_file(path)):  # which may have any name
        names = [name for name in names if base_name(name).casefold() in wanted]
    return [path, *(os.path.join(folder, name) for name in names if name != own_name)]


def _with_tracks(paths: list[str]) -> list[str]:
    if not any(path[-4:].lower() in CUE_SHEET_SUFFIXES for path in paths):
        return paths
    from gpudec._containers.discs.cd.cue_sheet import sets_among

    return paths + [track for cue_sheet in sets_among(paths) for track in cue_sheet.tracks]


def _samples_of(path: str, size: int) -> bytes:
    """Spread evenly, from its first byte to its last."""
    with open(fs.long(path), "rb", buffering=0) as file:
        if size <= _SAMPLES * _SAMPLE_SIZE:
            return file.readall()
        samples = []
        for number in range(_SAMPLES):
            file.seek((size - _SAMPLE_SIZE) * number // (_SAMPLES - 1))
            samples.append(file.read(_SAMPLE_SIZE))
        return b"".join(samples)
