"""Writes the patched copy, and keeps it only once it has been read back."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from gpudec._containers.container import Container, PlainCopy, PlainFile, chunks_of
from gpudec._containers.discs.cd.cue_sheet import sets_among
from gpudec._core import files, fs
from gpudec._core.disk import Stamp, open_file, stamp_of
from gpudec._core.errors import Error, UnsupportedError, located
from gpudec._core.origin import Origin
from gpudec._core.span import Layer, Span
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._edit import xdelta
from gpudec._edit.edit import Replacement
from gpudec._edit.layers import put_back
from gpudec._edit.palettes import palette_bytes
from gpudec._scan.context import Unread
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import file_context

Check = Callable[[str, Sequence[str]], None]  # takes a path that would be written, and those that are being read


class Written(NamedTuple):
    paths: list[str]  # the first is the one to open
    advice: str | None = None


def check_output(output: str, inputs: Iterable[str], *, overwrite: bool) -> None:
    if any(files.is_same_file(output, path) for path in inputs):
        raise Error("is one of the inputs, which are never written to; choose another output", output)
    if not overwrite:
        files.refuse_existing(output, "--overwrite")


def check_patchable(origin: Origin) -> None:
    for layer in origin.layers[1 if _image_layer(origin) else 0 :]:
        if refusal := cast(Container, layer.packing).patch_refusal:
            raise located(UnsupportedError(f"cannot be patched: {refusal}"), origin)


class Patch:
    """The edits of one source. A compressed image, or a sheet and its tracks, is written as plain files."""

    def __init__(
        self,
        source: str,
        stamp: Stamp,
        edits: Sequence[Replacement],
        errors: list[Error],
        read_member: Callable[[Unread, str], Span] | None = None,
    ) -> None:
        """`stamp` is the source's from before its textures were read. What cannot be put back adds to `errors`.

        `read_member` is for raw data, which no scan of the copy would find.
        """
        self._read_member = read_member
        self._source = source
        self._edits = edits
        self._packed = open_file(source)
        self._image = _image_layer(edits[0].origin) if edits else None
        self._plain = self._image.open(self._packed) if self._image else self._packed
        others = self._image.packing.other_files(self._image) if self._image else []
        self._stamps = {source: stamp} | {path: stamp_of(path) for path in others}
        self._edited = put_back(self._plain, [edit for edit in edits if edit.is_change], errors)

    def write(self, output: str, check: Check, *, is_dry_run: bool = False) -> Written:
        folder, name = os.path.split(output)
        if self._image is None:
            companions = _companions(self._source) if name == os.path.basename(self._source) else []
            paths = [output, *(os.path.join(folder, each.name) for each in companions)]
            self._check_all(paths, check)
            if not is_dry_run:
                self._write_one(output)
                for path, companion in zip(paths[1:], companions, strict=True):
                    files.write(path, companion.chunks)
            return Written(paths)

        with self._naming_the_source():
            copy = self._plain_copy(self._patched(), name)
            paths = [os.path.join(folder, file.name) for file in copy.files]
            self._check_all(paths, check)
            if not is_dry_run:
                self._write_set(copy, paths)
        command = copy.compress_command and copy.compress_command.replace("FILE", f'"{printable(paths[0])}"')
        return Written(paths, command and f"it is not compressed; to compress it again, run: {command}")

    def write_xdelta(self, output: str, check: Check, *, is_dry_run: bool = False) -> Written:
        """A patch for each file that `write` would change."""
        folder, name = os.path.split(output)
        patches, advice = {}, None
        if self._image is None:
            check(f"{output}.xdelta", list(self._stamps))
            patches[f"{output}.xdelta"] = b"" if is_dry_run else xdelta.from_changes(self._plain, self._edited)
        else:
            with self._naming_the_source():
                before, after = self._plain_copy(self._plain, name), self._plain_copy(self._patched(), name)
                for old, new in zip(before.files, after.files, strict=True):
                    if patch := xdelta.from_files(old.chunks, new.chunks):
                        patches[os.path.join(folder, f"{new.name}.xdelta")] = patch
            advice = after.compress_command and "it applies to the plain image, and not to the compressed one"
        self._check_all(list(patches), check)
        self._check_stamps()
        for path, patch in {} if is_dry_run else patches.items():
            files.write(path, [patch])
        return Written(list(patches), advice)

    def _patched(self) -> Span:
        return self._edited.applied_to(self._plain)

    def _plain_copy(self, plain: Span, name: str) -> PlainCopy:
        assert self._image is not None
        return cast(Container, self._image.packing).plain_copy(self._packed, self._image, plain, name)

    @contextmanager
    def _naming_the_source(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            error.source = error.source or self._source
            raise

    def _check_all(self, paths: Sequence[str], check: Check) -> None:
        for path in paths:
            check(path, list(self._stamps))

    def _check_stamps(self) -> None:
        for path, stamp in self._stamps.items():
            if stamp_of(path) != stamp:
                raise Error("it changed while it was being patched", path)

    def _write_one(self, output: str) -> None:
        with files.appearing(output) as partial:
            files.make_folder_of(output)
            shutil.copyfile(fs.long(self._source), fs.long(partial))
            with open(fs.long(partial), "r+b") as file:
                for offset, data in self._edited.changes:
                    file.seek(offset)
                    file.write(data)
                file.truncate(self._edited.size)
            self._read_back(partial)

    def _write_set(self, copy: PlainCopy, paths: list[str]) -> None:
        """A sheet finds its tracks by name, so the set is checked in a folder of its own."""
        with files.appearing_together(paths) as partials:
            for partial, file in zip(partials, copy.files, strict=True):
                with open(fs.long(partial), "wb") as stream:
                    stream.writelines(file.chunks)
            self._read_back(partials[0])

    def _read_back(self, copy: str) -> None:
        """The copy is scanned under the source's name, which may tell what it is."""
        self._check_stamps()
        span = open_file(copy)
        file = Unread(span, file_context(self._source, span))
        for edit in self._missing_from(file):
            raise located(Error("the patched copy does not read back as it should, so it was not kept"), edit.origin)

    def _missing_from(self, file: Unread) -> list[Replacement]:
        if self._read_member:
            span = self._read_member(file, self._edits[0].origin.member)
            return [
                edit for edit in self._edits if span.read(edit.origin.start - span.start, len(edit.data)) != edit.data
            ]
        missing = {edit.origin.member: edit for edit in self._edits}
        for found in Scanner(members=list(missing)).read_all([file]):
            if isinstance(found, Error) or found.origin.member not in missing:
                continue
            data = found.data if isinstance(found, TextureRecord) else palette_bytes(found)
            if data == missing[found.origin.member].data:
                del missing[found.origin.member]
        return list(missing.values())


def _image_layer(origin: Origin) -> Layer | None:
    """The outermost layer, if it is the whole file and of a kind that is written plainly."""
    layers = origin.layers
    is_image = layers and layers[0].start == 0 and cast(Container, layers[0].packing).has_plain_copy
    return layers[0] if is_image else None


def _companions(source: str) -> list[PlainFile]:
    """The sheet of a track that is read on its own."""
    folder = os.path.dirname(source)
    try:
        neighbours = [os.path.join(folder, name) for name in sorted(os.listdir(fs.long(folder or ".")))]
    except OSError:
        return []
    sheets = [each.sheet for each in sets_among(neighbours) if each.tracks == [source] and each.is_one_file]
    return [PlainFile(os.path.basename(sheet), chunks_of(open_file(sheet))) for sheet in sheets]
