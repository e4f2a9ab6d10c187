"""The lines of the manifest. Users store these: docs/manifest.md is the contract."""

import json
import os
import stat
from typing import Any, TypeAlias

from xxhash import xxh3_128, xxh3_128_hexdigest

from gpudec._model import describe
from gpudec._model.errors import Error
from gpudec._model.texture import ALPHA_MODES, Alpha, Texture
from gpudec._scan.sources import read_at

SCHEMA = 1
UNWRITTEN = ("failure", "skipped")
_HASHED_END = 16 << 20

Record: TypeAlias = dict[str, Any]


def of_texture(texture: Texture, path: str, output: str, alpha: Alpha) -> Record:
    record: Record = {"schema": SCHEMA, "kind": "texture", "output": output, **describe.texture(texture)}
    record["source"] = source = os.path.abspath(texture.source)
    if palette := record["palette"]:
        palette["source"] = source if palette["embedded"] else os.path.abspath(palette["source"])
    record["path"], record["alpha"] = path, texture._applied_alpha(alpha)
    record["hash"], record["salvaged"] = texture._content_hash(), texture._missing > 0
    return record


def of_failure(error: Error, kind: str) -> Record:
    return {
        "schema": SCHEMA,
        "kind": kind,
        "source": os.path.abspath(error.source or ""),
        "member": error.member,
        "offset": error.offset,
        "error": error.args[0],
    }


def check(record: Record) -> None:
    """Raises KeyError or TypeError if a field that gpudec reads back is missing or of another type."""
    texts = [record["source"], record["member"]]
    if record["kind"] not in UNWRITTEN:
        palette, files = record["palette"], record["files"] if record["kind"] != "duplicate" else {}
        texts += record["output"], record["path"], record["hash"]
        texts += [palette["source"], palette["member"]] if palette and not palette["embedded"] else []
        if record["alpha"] not in ALPHA_MODES or not isinstance(files, dict):
            raise TypeError
    if not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise TypeError


def key(record: Record) -> str:
    """A later record with the same key replaces an earlier one."""
    if record["kind"] in UNWRITTEN:
        return f"\0{record['source']}\0{record['member']}"
    return str(record.get("key") or record["output"])


def line(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def file_hash(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def source_hash(texture: Texture) -> str | None:
    """Of a large file, only the size and both ends, so that nothing waits for a whole disc to be read."""
    try:
        status = os.stat(texture.source)
        if not stat.S_ISREG(status.st_mode):  # a pipe cannot be read twice
            return None
        size = status.st_size
        digest = xxh3_128(b"%d " % size)
        if not texture.member and not texture._origin.layers:  # the texture is the file, but for stray bytes
            digest.update(texture._data)
        else:
            for start, end in ((0, min(size, _HASHED_END)), (max(size - _HASHED_END, _HASHED_END), size)):
                for position in range(start, end, 1 << 20):
                    digest.update(read_at(texture.source, position, min(end - position, 1 << 20)))
    except (OSError, Error):
        return None
    return digest.hexdigest()
