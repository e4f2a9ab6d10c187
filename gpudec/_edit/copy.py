"""Writes the patched copy, and keeps it only once it has been read back."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, cast

from gpudec._containers.container import Container, PlainCopy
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
from gpudec._edit.outputs import Outputs
from gpudec._edit.palettes import palette_bytes
from gpudec._scan.context import Unread
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import file_context


class Written(NamedTuple):
    paths: list[str]  # the first is the one to open
    advice: str | None = None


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

    def write(self, output: str, outputs: Outputs, *, is_dry_run: bool = False) -> Written:
        folder, name = os.path.split(output)
        if self._image is None:
            sheets = outputs.sheets_of(self._source) if name == os.path.basename(self._source) else []
            paths = [output, *(os.path.join(folder, os.path.basename(sheet)) for sheet in sheets)]
            self._write_with(partial(self._write_one, sheets), paths, outputs, is_dry_run)
            return Written(paths)

        with self._naming_the_source():
            copy = self._plain_copy(self._patched(), name)
            paths = [os.path.join(folder, file.name) for file in copy.files]
            self._write_with(partial(self._write_set, copy), paths, outputs, is_dry_run)
        command = copy.compress_command and copy.compress_command.replace("FILE", f'"{printable(paths[0])}"')
        return Written(paths, command and f"it is not compressed; to compress it again, run: {command}")

    def write_xdelta(self, output: str, outputs: Outputs, *, is_dry_run: bool = False) -> Written:
        """A patch for each file that `write` would change."""
        folder, name = os.path.split(output)
        patches, checksums, notes = {}, {}, []
        if self._image is None:
            outputs.check([f"{output}.xdelta"], list(self._stamps))
            patches[f"{output}.xdelta"] = b""
            if not is_dry_run:
                checksums[name] = xdelta.Checksum()
                patches[f"{output}.xdelta"] = xdelta.from_changes(self._plain, self._edited, checksums[name])
        else:
            with self._naming_the_source():
                before, after = self._plain_copy(self._plain, name), self._plain_copy(self._patched(), name)
                for old, new in zip(before.files, after.files, strict=True):
                    checksum = xdelta.Checksum()
                    if patch := xdelta.from_files(map(checksum.add, old.chunks), new.chunks):
                        patches[os.path.join(folder, f"{new.name}.xdelta")], checksums[new.name] = patch, checksum
            if after.compress_command:
                notes.append(f"it applies to {after.kind}, and not to the compressed one")
        notes += [f"for your readme, {printable(file)} must be {checksum}" for file, checksum in checksums.items()]
        if any(edit.is_change and self._is_compressed(edit.origin) for edit in self._edits):
            notes.append(
                "besides your changes, it holds the game's own data from each compressed file that they are in"
            )
        self._check_stamps()
        if patches:
            self._write_with(partial(_write_each, list(patches.values())), list(patches), outputs, is_dry_run)
        return Written(list(patches), "; ".join(notes))

    def _is_compressed(self, origin: Origin) -> bool:
        """Within the file that the patch is for."""
        inner_layers = origin.layers[len(self._plain.layers) :]
        return origin._replace(layers=inner_layers).file_offset() is None

    def _write_with(
        self, write: Callable[[list[str]], None], paths: list[str], outputs: Outputs, is_dry_run: bool
    ) -> None:
        if is_dry_run:
            outputs.check(paths, list(self._stamps))
            outputs.take(paths)
            return
        with outputs.appearing(paths, list(self._stamps)) as partials:
            write(partials)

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

    def _check_stamps(self) -> None:
        for path, stamp in self._stamps.items():
            if stamp_of(path) != stamp:
                raise Error("it changed while it was being patched", path)

    def _write_one(self, sheets: list[str], partials: list[str]) -> None:
        for source, path in zip([self._source, *sheets], partials, strict=True):
            shutil.copyfile(fs.long(source), fs.long(path))
        with open(fs.long(partials[0]), "r+b") as file:
            for offset, data in self._edited.changes:
                file.seek(offset)
                file.write(data)
            file.truncate(self._edited.size)
        self._read_back(partials[0])

    def _write_set(self, copy: PlainCopy, partials: list[str]) -> None:
        for path, file in zip(partials, copy.files, strict=True):
            with open(fs.long(path), "wb") as stream:
                stream.writelines(file.chunks)
        self._read_back(partials[0])

    def _read_back(self, copy: str) -> None:
        """The copy is scanned under the source's name, which may tell what it is."""
        self._check_stamps()
        span = open_file(copy)
        context = file_context(self._source, span)
        outermost = [layer for edit in self._edits[:1] for layer in edit.origin.layers[:1]]
        if not any(layer.member and layer.packing.other_files(layer) for layer in outermost):
            context = context.without_parent()  # so that its folder is not listed again for each file in it
        for edit in self._missing_from(Unread(span, context)):
            raise located(Error("the patched copy does not read back as it should, so it was not kept"), edit.origin)

    def _missing_from(self, file: Unread) -> list[Replacement]:
        if self._read_member:
            span = self._read_member(file, self._edits[0].origin.member)
            return [
                edit for edit in self._edits if span.read(edit.origin.start - span.start, len(edit.data)) != edit.data
            ]
        missing = {edit.origin.member: edit for edit in self._edits if edit.is_change}
        for found in Scanner(members=list(missing)).read_all([file]):
            if isinstance(found, Error) or found.origin.member not in missing:
                continue
            data = found.data if isinstance(found, TextureRecord) else palette_bytes(found)
            if data == missing[found.origin.member].data:
                del missing[found.origin.member]
        return list(missing.values())


def _write_each(contents: list[bytes], paths: list[str]) -> None:
    for path, data in zip(paths, contents, strict=True):
        files.write_in_place(path, data)


def _image_layer(origin: Origin) -> Layer | None:
    """The outermost layer, if it is the whole file and of a kind that is written plainly."""
    layers = origin.layers
    is_image = layers and layers[0].start == 0 and cast(Container, layers[0].packing).has_plain_copy
    return layers[0] if is_image else None
