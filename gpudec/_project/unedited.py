"""Tells a picture that nobody has edited. Its hash may not: each backend deflates the same pixels in its own way."""

import os

from gpudec._consoles.decode import decode_level, texture_indices, texture_palette
from gpudec._core import fs
from gpudec._core.errors import file_error
from gpudec._core.texture import TextureRecord
from gpudec._pictures import png
from gpudec._project import records
from gpudec._project.records import Record


def is_same_picture(path: str, ours: bytes) -> bool:
    """Whether the file is what gpudec made, or would have made on another backend."""
    try:
        with open(fs.long(path), "rb") as file:
            theirs = file.read()
    except OSError as error:
        raise file_error(error, path, "read it") from None
    return theirs == ours or png.differ_only_in_deflating(theirs, ours)


def is_as_exported(folder: str, name: str, record: Record, texture: TextureRecord) -> bool:
    """For one of a record's files that exists. `texture` is what the record's source holds now."""
    path = os.path.join(folder, name)
    if records.hash_of_file(path) == record["files"][name]:
        return True
    if not records.key(record).endswith(".png") or texture.content_hash() != record["hash"]:
        return False
    return is_same_picture(path, _exported_png(texture.or_grey(), record, name))


def _exported_png(texture: TextureRecord, record: Record, name: str) -> bytes:
    level, alpha = records.level_shown(record["output"], name), record["alpha"]
    rows = slice(None, None, -1 if records.is_flipped(record) else 1)
    if "indexed" in records.made_with(record):
        return png.encode_indexed(texture_indices(texture, level)[rows], texture_palette(texture, alpha))
    return png.encode_rgba(decode_level(texture, level, alpha)[rows])
