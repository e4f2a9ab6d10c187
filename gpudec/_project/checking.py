"""A record as another program may have left it: with fields of other types, or with its accents decomposed."""

import os
import unicodedata
from types import NoneType

from gpudec._core import fs
from gpudec._core.alpha import ALPHA_MODES
from gpudec._project.records import UNWRITTEN, Record

_Types = dict[str, type | tuple[type, ...]]

# The fields that gpudec reads back. Those that may be absent are apart.
_PLACE: _Types = {"source": str, "member": str}
_FAILURE: _Types = _PLACE | {"error": str}
_WRITTEN: _Types = _PLACE | {"output": str, "path": str, "hash": str, "alpha": str, "width": int, "height": int}
_TEXTURE: _Types = _WRITTEN | {"palette": (dict, NoneType), "files": dict}
_DUPLICATE: _Types = _WRITTEN | {"palette": (dict, NoneType), "key": str}
_OPTIONAL: _Types = {
    "offset": (int, NoneType),
    "relative_source": (str, NoneType),
    "source_hash": (str, NoneType),
    "metadata": dict,
    "made_with": list,
    "plugins": list,
    "files": dict,
    "key": str,
    "bank": int,
    "level_count": int,
    "swizzle": str,
}


class FieldError(ValueError):
    """Its argument is the field's name."""


def check(record: Record) -> None:
    if not isinstance(record.get("kind"), str):
        raise FieldError("kind")
    if record["kind"] in UNWRITTEN:
        _check_fields(record, _FAILURE)
        return
    _check_fields(record, _DUPLICATE if record["kind"] == "duplicate" else _TEXTURE)
    _check_fields(record.get("metadata", {}), {})
    if palette := record["palette"]:
        _check_fields(palette, {"embedded": bool} | ({} if palette.get("embedded") else _PLACE))
    for plugin in record.get("plugins", ()):
        _check_fields(plugin if isinstance(plugin, dict) else {}, {"name": str, "file": str})
    if record["alpha"] not in ALPHA_MODES:
        raise FieldError("alpha")
    if "\0" in "".join(record.get("files", ())):
        raise FieldError("files")
    if not all(isinstance(flag, str) for flag in record.get("made_with", ())):
        raise FieldError("made_with")


def _check_fields(fields: Record, required: _Types) -> None:
    for name, kind in required.items():
        if name not in fields or not isinstance(fields[name], kind):
            raise FieldError(name)
    for name, value in fields.items():
        if name in _OPTIONAL and not isinstance(value, _OPTIONAL[name]):
            raise FieldError(name)
        if name in ("source", "relative_source", "output", "path") and isinstance(value, str) and "\0" in value:
            raise FieldError(name)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def with_paths_as_on_disk(record: Record, folder: str) -> Record:
    """Some editors decompose accents, and the files keep theirs."""

    def on_disk(path: str) -> str:
        return path if composed(path) == path or fs.exists(os.path.join(folder, path)) else composed(path)

    if record["kind"] in UNWRITTEN:
        return record
    for place in (record, record["palette"] or {}):
        for name in ("source", "relative_source", "output"):
            if isinstance(place.get(name), str):
                place[name] = on_disk(place[name])
    if "files" in record:
        record["files"] = {on_disk(name): file_hash for name, file_hash in record["files"].items()}
    if composed(record["source"]) == record["source"]:
        record["path"] = composed(record["path"])
    return record
