"""Puts the edited pictures of one source into a copy of it: all of them, or none."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._containers.streams import Expander
from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._edit.copy import Patch, Written, check_output, check_patchable
from gpudec._edit.edit import Edit, make_edit
from gpudec._export.edits import ExportedFolder
from gpudec._export.names import MANIFEST
from gpudec._export.originals import OriginalFinder
from gpudec._export.places import Places


class Result(NamedTuple):
    edits: list[Edit]  # that were written
    errors: list[Error]  # all that there are, so that one run tells what to mend
    warnings: list[str]
    written: list[Written]


class Importer:
    def __init__(
        self, exported: ExportedFolder, sources: Sequence[str], expand: Expander, *, keep_palette: bool, overwrite: bool
    ) -> None:
        self._exported = exported
        self._finder = OriginalFinder(exported.folder, sources, expand)
        self._places = Places(exported.folder)
        self._keep_palette = keep_palette
        self._overwrite = overwrite
        self._written: set[str] = set()

    @property
    def unused_sources(self) -> list[str]:
        return list(self._finder.unused_paths)

    def patch(self, source: str, output: str) -> Result:
        result = Result([], [], [], [])
        try:
            self._patch(source, output, result)
        except Error as error:
            result.errors.append(error)
        return result

    def _patch(self, source: str, output: str, result: Result) -> None:
        pictures = self._exported.changed[source]
        originals = self._finder.find([picture.record for picture in pictures])
        if originals.passed_over:
            other, used = printable(originals.passed_over), printable(originals.path)
            result.warnings.append(f"{other} is not the file that was exported, so {used} is used")

        edits = []
        for picture, texture in zip(pictures, originals.textures, strict=True):
            try:
                edit = make_edit(texture, picture.path, picture.alpha, keep_palette=self._keep_palette)
                if edit.is_change:
                    check_patchable(texture.origin)
                    edits.append(edit)
            except Error as error:
                result.errors.append(error)
            else:
                result.warnings.extend(filter(None, [edit.loss_warning()]))
        patch = Patch(originals.path, originals.stamp, [edit.replacement for edit in edits], result.errors)
        if edits and not result.errors:
            result.written.append(patch.write(output, self._check_output))
            result.edits.extend(edits)
            self._written.update(path.casefold() for path in result.written[0].paths)

    def _check_output(self, output: str, being_read: Sequence[str]) -> None:
        if output.casefold() in self._written:  # as when game.chd and game.cso both become game.iso
            raise Error("two sources would both be written here; import them from separate exports", output)
        check_output(output, [*being_read, *self._inputs_at(output)], overwrite=self._overwrite)

    def _inputs_at(self, output: str) -> Iterator[str]:
        """The export's own inputs that the output may be."""
        real_output = os.path.realpath(output)
        if not os.path.exists(real_output):
            return
        yield os.path.join(self._exported.folder, MANIFEST)
        for name in {os.path.basename(output), os.path.basename(real_output)}:
            for absolute, relative in self._exported.inputs_named(name):
                yield absolute
                if relative:
                    yield self._places.resolve(relative)
