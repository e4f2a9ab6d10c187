"""`extract`: the files of a disc or archive, one level down."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._containers.container import chunks_of
from gpudec._containers.registry import without_compression_suffix
from gpudec._core import files, fs
from gpudec._core.errors import Error, FileError, UnknownFormatError, located
from gpudec._jobs.export.coordinator import FATAL_ERRNOS
from gpudec._jobs.listener import Counts, Listener, describe_counts
from gpudec._project.folder import locked_for_export, remove_partials
from gpudec._project.names import FileNamer
from gpudec._scan.context import Unread, UnreadFile
from gpudec._scan.expanding import expanded, forms_of
from gpudec._scan.members import find_member, members_in
from gpudec._scan.selection import Root, Selection, matches_path
from gpudec._scan.sources import list_files


class ExtractSettings(NamedTuple):
    output: str  # the folder
    only: Sequence[str] = ()
    stored: bool = False
    overwrite: bool = False


def extract(paths: Sequence[str], settings: ExtractSettings, listener: Listener) -> Counts:
    listener.begin(paths)
    with locked_for_export(settings.output):
        remove_partials(settings.output)
        return _Extraction(settings, listener).run(Selection(paths).roots())


class _Extraction:
    def __init__(self, settings: ExtractSettings, listener: Listener) -> None:
        self._settings = settings
        self._listener = listener
        self._namer = FileNamer()
        self._inputs: set[object] = set()
        self._written = self._kept = 0

    def run(self, roots: Sequence[Root]) -> Counts:
        listener = self._listener
        sources = list(self._sources(roots))
        self._inputs = {files.identity_of(path) for _, path, _ in sources}
        for root, path, member in sources:
            is_alone = len(sources) == 1 and not root.is_folder
            folder = "" if is_alone else f"{root.tree_path_of(path)}/{member}"
            try:
                self._extract_from(find_member(path, member), folder, is_named=not root.is_folder)
            except Error as error:
                error.source = error.source or path
                self._fail(error)
        listener.require_some(self._written + self._kept, "file")
        listener.tell(describe_counts(self._written, kept=self._kept, failed=listener.failures))
        return Counts(self._written, self._kept)

    def _sources(self, roots: Sequence[Root]) -> Iterator[tuple[Root, str, str]]:
        """Without its own output, where that lies inside a folder."""
        output = os.path.join(os.path.abspath(self._settings.output), "")
        for root in roots:
            may_hold_output = root.is_folder and not os.path.join(os.path.abspath(root.path), "").startswith(output)
            for file in list_files(root.path):
                if not isinstance(file, UnreadFile):
                    self._listener.error(file)
                elif not (may_hold_output and os.path.abspath(file.path).startswith(output)):
                    yield from ((root, file.path, member) for member in root.members)

    def _extract_from(self, whole: Unread, folder: str, *, is_named: bool) -> None:
        """`folder` is where its members go, or else what it is called itself."""
        context, members = whole.context, members_in(whole, self._listener.error)
        name = folder.rstrip("/") or os.path.basename(context.member or context.source)
        if members is not None:
            for member in members:
                self._write(member, f"{folder}/{member.context.member[len(context.member) :]}")
        elif context.member or expanded(whole).layers:
            self._write(whole, name if self._settings.stored else without_compression_suffix(name))
        elif is_named:
            advice = "for any textures in it, as they are stored, use `gpudec export --format stored`"
            raise UnknownFormatError(f"is no disc, archive or compressed file; {advice}", context.source)

    def _write(self, member: Unread, tree_path: str) -> None:
        """The unwanted get names too, so that --only changes none."""
        settings, origin = self._settings, member.context.origin(member.span)
        path = os.path.join(settings.output, self._namer.name_for(tree_path))
        if settings.only and not matches_path(tuple(settings.only), tree_path):
            return
        self._listener.reached(origin.source, origin.rough_position, 0)
        try:
            if fs.lexists(path) and not settings.overwrite:
                self._kept += 1
                return
            if fs.exists(path) and files.identity_of(path) in self._inputs:
                raise Error("is one of the inputs, which are never written to; choose another output", path)
            files.write(path, chunks_of(next(forms_of(member)) if settings.stored else expanded(member)))
            self._written += 1
        except Error as error:
            self._fail(located(error, origin))

    def _fail(self, error: Error) -> None:
        if isinstance(error, FileError) and error.errno in FATAL_ERRNOS:
            raise error
        self._listener.error(error)
