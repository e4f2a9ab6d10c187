"""Writes the patched copy, and keeps it only once it has been read back."""

import shutil
from collections.abc import Iterable, Sequence

from gpudec._core import files
from gpudec._core.disk import Stamp, open_file, stamp_of
from gpudec._core.errors import Error, located
from gpudec._core.span import Change
from gpudec._core.texture import TextureRecord
from gpudec._edit.edit import Edit
from gpudec._scan.context import Unread
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import file_context


def check_output(output: str, inputs: Iterable[str], *, overwrite: bool) -> None:
    if any(files.is_same_file(output, path) for path in inputs):
        raise Error("is one of the inputs, which are never written to; choose another output", output)
    if not overwrite:
        files.refuse_existing(output, "--overwrite")


def write_copy(source: str, stamp: Stamp, changes: Sequence[Change], edits: Sequence[Edit], output: str) -> None:
    """`stamp` is the source's from before its textures were read."""
    with files.appearing(output) as partial:
        files.make_folder_of(output)
        shutil.copyfile(source, partial)
        with open(partial, "r+b") as file:
            for offset, data in changes:
                file.seek(offset)
                file.write(data)
        if stamp_of(source) != stamp:
            raise Error("it changed while it was being patched", source)
        _read_back(partial, source, edits)


def _read_back(copy: str, source: str, edits: Sequence[Edit]) -> None:
    """The copy is scanned under the source's name, which may tell what it is."""
    expected = {edit.texture.origin.member: edit.texture for edit in edits}
    span = open_file(copy)
    for found in Scanner(members=list(expected)).read_all([Unread(span, file_context(source, span))]):
        if isinstance(found, TextureRecord) and found.origin.member in expected:
            texture = expected[found.origin.member]
            if found.data == texture.data:
                del expected[found.origin.member]
    for texture in expected.values():
        raise located(Error("the patched copy does not read back as it should, so it was not kept"), texture.origin)
