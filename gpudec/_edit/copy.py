"""Writes the patched copy, and keeps it only once it has been read back."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal, NamedTuple, TypeAlias, cast

from gpudec._containers.container import Container, PlainCopy, PlainFile, chunks_of
from gpudec._containers.rebuild import Rebuild
from gpudec._core import files, fs
from gpudec._core.changes import Change, Edited, Stretch
from gpudec._core.disk import Stamp, open_file, stamp_of
from gpudec._core.errors import Error, UnsupportedError, located
from gpudec._core.origin import Origin
from gpudec._core.span import Layer, Span
from gpudec._core.text import printable
from gpudec._edit import xdelta
from gpudec._edit.layers import put_back
from gpudec._edit.outputs import Outputs
from gpudec._edit.read_back import missing_from
from gpudec._edit.replacements import AnyEdit
from gpudec._scan.context import Unread
from gpudec._scan.sources import file_context

PatchForm: TypeAlias = Literal["copy", "xdelta", "dcp"]


class Written(NamedTuple):
    paths: list[str]  # the first is the one to open
    advice: str | None = None
    size: int = 0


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
        edits: Sequence[AnyEdit],
        rebuild: Rebuild,
        *,
        form: PatchForm = "copy",
        are_raw: bool = False,
    ) -> None:
        """`stamp` is the source's from before its textures were read. What cannot be put back adds to the errors.

        No scan of the copy would find edits that `are_raw`.
        """
        self._source = source
        self._form = form
        self._are_raw = are_raw
        self._edits = [edit for edit in edits if edit.is_change]
        self._packed = open_file(source)
        self._image = _image_layer(edits[0].origin) if edits else None
        self._plain = self._image.open(self._packed) if self._image else self._packed
        outermost = edits[0].origin.layers[:1] if edits else ()
        others = [path for layer in outermost for path in layer.packing.other_files(layer)]
        self._stamps = {source: stamp} | {path: stamp_of(path) for path in others}
        if form == "dcp":
            from gpudec._edit.dcp import make_dcp

            self._dcp = make_dcp(self._packed, self._edits, rebuild)
            return
        self._edited = put_back(self._plain, self._edits, rebuild)
        # An archive's directory may be a file of its own, and then goes along with it.
        self._beside = {path: Edited([], fs.getsize(path)) for path in ([] if self._image else others)}
        while rebuild.files_beside:
            span, edited = rebuild.files_beside.pop()
            self._beside[span.path or ""] = edited

    def write(self, output: str, outputs: Outputs, *, is_dry_run: bool = False) -> Written:
        write = {"copy": self._write_copy, "xdelta": self._write_xdelta, "dcp": self._write_dcp}[self._form]
        with self._naming_the_source():
            return write(output, outputs, is_dry_run)

    def _write_copy(self, output: str, outputs: Outputs, is_dry_run: bool) -> Written:
        folder, name = os.path.split(output)
        if self._image is None:
            sheets = outputs.sheets_of(self._source) if name == os.path.basename(self._source) else []
            copies: dict[str, tuple[str, Edited | None]] = {output: (self._source, self._edited)}
            copies |= {self._name_beside(output, path): (path, edited) for path, edited in self._beside.items()}
            copies |= {os.path.join(folder, os.path.basename(sheet)): (sheet, None) for sheet in sheets}
            self._write_with(partial(self._write_over_copies, list(copies.values())), list(copies), outputs, is_dry_run)
            return Written(list(copies), size=self._edited.size)

        copy = self._plain_copy(self._patched(), name)
        paths = [os.path.join(folder, file.name) for file in copy.files]
        self._write_with(partial(self._write_set, copy), paths, outputs, is_dry_run)
        command = copy.compress_command and copy.compress_command.replace("FILE", f'"{printable(paths[0])}"')
        advice = command and f"it is not compressed; to compress it again, run: {command}"
        return Written(paths, advice, sum(file.contents.size for file in copy.files))

    def _write_xdelta(self, output: str, outputs: Outputs, is_dry_run: bool) -> Written:
        """A patch for each file that a copy would change."""
        folder, name = os.path.split(output)
        patches: dict[str, bytes] = {}
        notes = []
        if self._image is None:
            outputs.check([f"{output}.xdelta"], list(self._stamps))
            changed = {name: (self._plain, self._edited)}
            for path, edited in self._beside.items():
                changed[os.path.basename(self._name_beside(output, path))] = open_file(path), edited
        else:
            before, after = self._plain_copy(self._plain, name), self._plain_copy(self._patched(), name)
            pairs = zip(before.files, after.files, strict=True)
            changed = {new.name: (old.contents, _as_edit_of(old, new, self._edited)) for old, new in pairs}
            if after.compress_command:
                notes.append(f"it applies to {after.kind}, and not to the compressed one")
        for file_name, (old, edited) in changed.items():
            checksum, path = xdelta.Checksum(old), os.path.join(folder, f"{file_name}.xdelta")
            if is_dry_run and self._image is None:
                patches |= {path: b""} if edited.changes else {}
            elif patch := xdelta.from_changes(old, edited, checksum):
                patches[path] = patch
                notes.append(f"for your readme, {printable(file_name)} must be {checksum}")
        return self._write_patches(patches, notes, outputs, is_dry_run)

    def _write_dcp(self, output: str, outputs: Outputs, is_dry_run: bool) -> Written:
        notes = ["Universal Dreamcast Patcher applies it to any dump of this release of the game"]
        return self._write_patches({f"{os.path.splitext(output)[0]}.dcp": self._dcp}, notes, outputs, is_dry_run)

    def _write_patches(
        self, patches: dict[str, bytes], notes: list[str], outputs: Outputs, is_dry_run: bool
    ) -> Written:
        if any(self._is_compressed(edit.origin) for edit in self._edits):
            notes.append(
                "besides your changes, it holds the game's own data from each compressed file that they are in"
            )
        self._check_stamps()
        if patches:
            self._write_with(partial(_write_each, list(patches.values())), list(patches), outputs, is_dry_run)
        return Written(list(patches), "; ".join(notes))

    def _name_beside(self, output: str, path: str) -> str:
        return os.path.splitext(output)[0] + os.path.splitext(path)[1]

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

    def _write_over_copies(self, originals: Sequence[tuple[str, Edited | None]], partials: list[str]) -> None:
        """The system copies a file faster than reading and writing it would."""
        for (source, edited), path in zip(originals, partials, strict=True):
            shutil.copyfile(fs.long(source), fs.long(path))
            if edited is None:
                continue
            with open(fs.long(path), "r+b") as file:
                for piece in edited.visible():
                    file.seek(piece.offset)
                    file.writelines([piece.data] if isinstance(piece, Change) else chunks_of(piece.source))
                file.truncate(edited.size)
        self._read_back(partials[0])

    def _write_set(self, copy: PlainCopy, partials: list[str]) -> None:
        for path, file in zip(partials, copy.files, strict=True):
            with open(fs.long(path), "wb") as stream:
                stream.writelines(chunks_of(file.contents))
        self._read_back(partials[0])

    def _read_back(self, copy: str) -> None:
        """The copy is scanned under the source's name, which may tell what it is."""
        self._check_stamps()
        span = open_file(copy)
        context = file_context(self._source, span).without_parent()  # so that no folder is listed again for each file
        if self._beside:
            context = file_context(copy, span)._replace(source=self._source)
        for edit in missing_from(Unread(span, context), self._edits, are_raw=self._are_raw):
            raise located(Error("the patched copy does not read back as it should, so it was not kept"), edit.origin)


def _as_edit_of(old: PlainFile, new: PlainFile, edited: Edited) -> Edited:
    """All of the new file, and those moves that stay inside it."""
    pieces = [Stretch(0, new.contents)]
    for offset, source, old_offset in edited.moves if old.position_of and new.position_of else ():
        assert old.position_of and new.position_of and old_offset is not None
        first, last, was_at = (
            new.position_of(offset),
            new.position_of(offset + source.size - 1),
            old.position_of(old_offset),
        )
        if first is not None and last is not None and was_at is not None:
            pieces.append(Stretch(first, new.contents.part(first, last + 1 - first), was_at))
    return Edited(pieces, new.contents.size)


def _write_each(contents: list[bytes], paths: list[str]) -> None:
    for path, data in zip(paths, contents, strict=True):
        files.write_in_place(path, data)


def _image_layer(origin: Origin) -> Layer | None:
    """The outermost layer, if it is the whole file and of a kind that is written plainly."""
    layers = origin.layers
    is_image = layers and layers[0].start == 0 and cast(Container, layers[0].packing).has_plain_copy
    return layers[0] if is_image else None
