"""Writes the patched copy, and keeps it only once it has been read back."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gpudec._decoder import decode
from gpudec._export import files
from gpudec._model.errors import Error
from gpudec._model.texture import Texture
from gpudec._patch.edit import Edit
from gpudec._patch.layers import patches
from gpudec._scan.sources import Stamp, open_file, stamp_of
from gpudec._scan.walker import Walker


def check_output(output: str, inputs: Iterable[str], *, overwrite: bool) -> None:
    if os.path.exists(output) and any(os.path.exists(path) and os.path.samefile(path, output) for path in inputs):
        raise Error("is one of the inputs, which are never written to; choose another output", output)
    if not overwrite:
        files.refuse_existing(output, "--overwrite")


def write(source: str, stamp: Stamp, edits: Sequence[Edit], output: str) -> None:
    """`stamp` is the source's from before its textures were read."""
    changes = list(patches(open_file(source), [edit for edit in edits if edit.is_change]))
    with files.appearing(output) as partial:
        files.make_folder_of(output)
        shutil.copyfile(source, partial)
        with open(partial, "r+b") as file:
            for offset, data in changes:
                file.seek(offset)
                file.write(data)
        if stamp_of(source) != stamp:
            raise Error("it changed while it was being patched", source)
        _check(partial, source, edits)


def _check(path: str, source: str, edits: Sequence[Edit]) -> None:
    expected = {edit.texture.member: edit.texture for edit in edits}
    for found in Walker(members=list(expected)).walk_copy(path, source):
        if isinstance(found, Texture) and found.member in expected and _is_same(found, expected[found.member]):
            del expected[found.member]
    for texture in expected.values():
        raise Error("the patched copy does not read back as it should, so it was not kept")._at(texture._origin)


def _is_same(found: Texture, expected: Texture) -> bool:
    found = replace(found, _given_palette=expected._given_palette)
    return (found._layout, found._data) == (expected._layout, expected._data) and np.array_equal(
        decode(found), decode(expected)
    )
