"""The lines of the manifest. Users store these: docs/manifest.md is the contract."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from xxhash import xxh3_128, xxh3_128_hexdigest

from gpudec._core import fs
from gpudec._core.disk import FileStore
from gpudec._core.errors import Error, file_error
from gpudec._core.texture import TextureRecord

SCHEMA = 1
UNWRITTEN = ("failure", "skipped")
_HASHED_END = 16 << 20
_ENCODER = json.JSONEncoder(check_circular=False)

Record: TypeAlias = dict[str, Any]


def failure_record(error: Error, kind: str) -> Record:
    return {
        "schema": SCHEMA,
        "kind": kind,
        "source": os.path.abspath(error.source or ""),
        "member": error.member,
        "offset": error.offset,
        "error": error.args[0],
    }


def key(record: Record) -> str:
    """A later record with the same key replaces an earlier one."""
    if record["kind"] in UNWRITTEN:
        return f"\0{record['source']}\0{record['member']}"
    return str(record.get("key") or record["output"])


def line(record: Record) -> bytes:
    return _ENCODER.encode(record).encode() + b"\n"


def made_with(record: Record, assumed: Sequence[str] = ()) -> tuple[str, ...]:
    """The first release did not record it, and could not flip."""
    return tuple(record.get("made_with", [flag for flag in assumed if flag != "flipped"]))


def is_flipped(record: Record) -> bool:
    return "flipped" in made_with(record)


def mip_name(output: str, level: int) -> str:
    return f"{output.removesuffix('.png')}.mip{level}.png"


def level_shown(output: str, name: str) -> int:
    """Which level one of a record's files holds. Only those of level 0 are ever imported."""
    if name == output:
        return 0
    number = name.removeprefix(f"{output.removesuffix('.png')}.mip").removesuffix(".png")
    return int(number) if number.isdecimal() else 0


def hash_of_bytes(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def hash_of_file(path: str) -> str | None:
    """None if there is no such file."""
    if not fs.isfile(path):
        return None
    try:
        with open(fs.long(path), "rb") as file:
            return hash_of_bytes(file.read())
    except OSError as error:
        raise file_error(error, path, "read it") from None


def source_hash(texture: TextureRecord, size: int | None = None) -> str | None:
    """Of a large file, only the size and both ends, so that nothing waits for a whole disc. Tracks count too."""
    origin = texture.origin
    try:
        if size is None:
            status = os.stat(fs.long(origin.source))
            if not stat.S_ISREG(status.st_mode):  # a pipe cannot be read twice
                return None
            size = status.st_size
        digest = xxh3_128(b"%d " % size)
        if not origin.member and not origin.layers:  # the texture is the file, but for stray bytes
            digest.update(texture.data)
            return digest.hexdigest()
        outermost = origin.layers[0] if origin.layers else None
        for path in (origin.source, *(outermost.packing.other_files(outermost) if outermost else ())):
            for chunk in _both_ends(path):
                digest.update(chunk)
    except (OSError, Error):
        return None
    return digest.hexdigest()


def _both_ends(path: str) -> Iterator[bytes]:
    size = fs.getsize(path)
    front_end = min(size, _HASHED_END)
    for start, end in ((0, front_end), (max(size - _HASHED_END, front_end), size)):
        for position in range(start, end, 1 << 20):
            yield FileStore(path).read(position, min(end - position, 1 << 20))
