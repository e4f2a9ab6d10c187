"""Tells a picture that nobody has edited. Its hash may not: each backend deflates the same pixels in its own way."""

import os

from gpudec._core import fs
from gpudec._core.errors import file_error
from gpudec._core.texture import TextureRecord
from gpudec._export import records
from gpudec._export.encoder import Encoder, order_for
from gpudec._export.records import Record
from gpudec._export.settings import Settings
from gpudec._pictures import png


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
    settings = Settings(folder)
    ((ours,),) = Encoder(settings, None).encode([order_for(texture, record, [name], settings)])
    return is_same_picture(path, ours)
