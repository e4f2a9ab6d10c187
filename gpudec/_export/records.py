"""The lines of the manifest. Users store these: docs/manifest.md is the contract."""

import json
import os
from contextlib import suppress
from typing import Any, TypeAlias

from xxhash import xxh3_128, xxh3_128_hexdigest

from gpudec._model import describe
from gpudec._model.errors import Error
from gpudec._model.texture import Alpha, Texture

SCHEMA = 1
_HASHED_END = 16 << 20

Record: TypeAlias = dict[str, Any]


def of_texture(texture: Texture, path: str, output: str, alpha: Alpha) -> Record:
    record: Record = {"schema": SCHEMA, "kind": "texture", "output": output, **describe.texture(texture)}
    for located in filter(None, (record, record["palette"])):
        located["source"] = os.path.abspath(located["source"])
    return record | {
        "path": path,
        "alpha": texture._applied_alpha(alpha),
        "hash": texture._content_hash(),
        "salvaged": texture._missing > 0,
    }


def of_failure(error: Error) -> Record:
    return {
        "schema": SCHEMA,
        "kind": "failure",
        "source": os.path.abspath(error.source or ""),
        "member": error.member,
        "offset": error.offset,
        "error": error.args[0],
    }


def key(record: Record) -> str:
    """A later record with the same key replaces an earlier one."""
    if record["kind"] == "failure":
        return f"\0{record['source']}\0{record['member']}"
    return str(record.get("key") or record["output"])


def line(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def file_hash(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def source_hash(path: str) -> str | None:
    """Of a large file, only the size and both ends, so that nothing waits for a whole disc to be read."""
    if os.path.isfile(path):  # a pipe cannot be read twice
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            digest = xxh3_128(b"%d " % size)
            for start, end in ((0, min(size, _HASHED_END)), (max(size - _HASHED_END, _HASHED_END), size)):
                for position in range(start, end, 1 << 20):
                    file.seek(position)
                    digest.update(file.read(min(end - position, 1 << 20)))
            return digest.hexdigest()
    return None
