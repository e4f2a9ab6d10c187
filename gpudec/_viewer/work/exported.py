"""Which picture of an export folder stands for which texture."""

import os
from contextlib import suppress
from typing import NamedTuple

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._project import records
from gpudec._project.manifest import read_lines
from gpudec._project.names import MANIFEST
from gpudec._project.places import Places
from gpudec._viewer.model.entry import Key


class ExportedPicture(NamedTuple):
    folder: str
    name: str
    recorded_hash: str
    line_start: int  # of the texture's record, which is too large to keep for every texture

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.folder, self.name))

    def has_other_bytes(self) -> bool:
        return records.hash_of_file(self.path) not in (self.recorded_hash, None)


def read_pictures(folder: str) -> dict[Key, ExportedPicture]:
    """By the source's real path, where it was and where it is if it was moved with the export. A PNG is preferred."""
    places, hashes = Places(folder), {}
    pictures: dict[Key, ExportedPicture] = {}
    real_paths: dict[str, set[str]] = {}
    with suppress(Error):  # `import` explains a damaged manifest
        for start, _, record in read_lines(os.path.join(folder, MANIFEST)):
            hashes.update(record.get("files", {}))
            if record.get("output") not in hashes:
                continue
            source, name = record["source"], record["output"]
            if source not in real_paths:
                moved = places.resolve(record.get("relative_source") or source)
                real_paths[source] = {fs.realpath(source), moved}
            bank = (record["palette"] or {}).get("bank", 0)
            for key in ((path, record["member"], bank) for path in real_paths[source]):
                if key not in pictures or name.endswith(".png"):
                    pictures[key] = ExportedPicture(folder, name, hashes[name], start)
    return pictures
