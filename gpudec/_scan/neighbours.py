"""What the files beside a texture mean for it: those with its base name may be its palette, or want its output name."""

import os
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from gpudec._containers.archive import Archive
from gpudec._containers.container import HEAD
from gpudec._containers.registry import base_name
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.registry import file_type_of, palette_type_for, palette_types
from gpudec._scan import legacy
from gpudec._scan.context import ParentArchive, ParentFolder, ScanContext, Unread
from gpudec._scan.directory import Directory
from gpudec._scan.expanding import unpack
from gpudec._scan.sources import list_folder, open_unread_file

_MOST_CANDIDATES = 16
_MOST_REMEMBERED = 20  # folders and archives: more than can be nested


class Neighbours:
    """Nothing is listed or read until a texture needs that."""

    def __init__(self, read_first: Callable[[Unread, str], Item | None], *, for_export: bool) -> None:
        self._read_first = read_first
        self._for_export = for_export
        self._siblings: OrderedDict[Hashable, _Siblings] = OrderedDict()  # least recently used first

    def may_matter_to(self, texture: TextureRecord) -> bool:
        return texture.needs_palette or self._may_have_to_yield(texture)

    def find_palette(self, texture: TextureRecord, context: ScanContext) -> PaletteRecord | None:
        """Nothing in the files says which is whose, so it is one of its own console with its base name."""
        parent = context.parent
        if parent is None:
            return None
        siblings, fallback = self._siblings_in(parent), None
        for number in siblings.candidates(context, texture.origin.name):
            if number not in siblings.palettes:
                item = self._read(siblings, parent, number, "palette")
                siblings.palettes[number] = item if isinstance(item, PaletteRecord) else None
            palette = siblings.palettes[number]
            if palette and palette.clut.entry.console == texture.layout.format.console:
                if file_type_of(palette) is palette_type_for(file_type_of(texture)):
                    return palette
                fallback = fallback or palette
        return fallback

    def yield_name_if_taken(self, texture: TextureRecord, context: ScanContext) -> TextureRecord:
        """Marks it, if a file beside it has the right to its output name."""
        is_whole_file = texture.origin.member == context.member
        if context.parent is None or not is_whole_file or not self._may_have_to_yield(texture):
            return texture
        siblings = self._siblings_in(context.parent)
        for number in siblings.candidates(context, texture.origin.name):
            item = self._read(siblings, context.parent, number, "texture")
            if isinstance(item, TextureRecord) and legacy.has_right_to_name(item, over=texture):
                return texture.with_origin(texture.origin.named_with_suffix())
        return texture

    def archive_listed_beside(self, span: Span, context: ScanContext) -> Archive | None:
        """An IMG whose directory is the .DIR with its base name."""
        if context.file_name[-4:].lower() != ".img" or context.parent is None or context.is_search_match:
            return None
        from gpudec._containers.archives.img import ImgWithDir

        siblings = self._siblings_in(context.parent)
        for number in siblings.candidates(context, ""):
            if siblings.names[number].lower().endswith(".dir"):
                with suppress(Error):  # then the search finds what is in it
                    archive = ImgWithDir(unpack(siblings.open(context.parent, number)))
                    return archive if archive.recognises(span.read(0, HEAD), span) else None
        return None

    def directory_of(self, parent: ParentArchive) -> Directory:
        directory = self._siblings_in(parent).directory
        assert directory is not None
        return directory

    def _may_have_to_yield(self, texture: TextureRecord) -> bool:
        return self._for_export and legacy.may_have_to_yield_its_name(texture)

    def _read(
        self, siblings: "_Siblings", parent: ParentFolder | ParentArchive, number: int, holds: str
    ) -> Item | None:
        try:
            return self._read_first(siblings.open(parent, number), holds)
        except Error:  # it is reported when the scan gets to it
            return None

    def _siblings_in(self, parent: ParentFolder | ParentArchive) -> "_Siblings":
        key: Hashable = parent
        if isinstance(parent, ParentArchive):
            key = (
                parent.context.source,
                parent.context.member,
                parent.context.depth,
                parent.span.start,
                parent.span.size,
            )
        if key not in self._siblings:
            self._siblings[key] = _Siblings(parent)
            if len(self._siblings) > _MOST_REMEMBERED:
                self._siblings.popitem(last=False)
        self._siblings.move_to_end(key)
        return self._siblings[key]


class _Siblings:
    """The files of one folder or archive."""

    def __init__(self, parent: ParentFolder | ParentArchive) -> None:
        self.palettes: dict[int, PaletteRecord | None] = {}  # by number, of those that were tried
        self.directory = Directory(parent) if isinstance(parent, ParentArchive) else None
        self.names: Sequence[str] = self.directory.names if self.directory else []
        if isinstance(parent, ParentFolder):
            with suppress(OSError):  # a file can be readable in a folder that is not
                self.names, _ = list_folder(parent.path)

    @cached_property
    def _occurrences(self) -> list[int]:
        return _count_occurrences(self.names)

    @cached_property
    def _numbers(self) -> dict[tuple[str, str, int], list[int]]:
        """By folder, base name and occurrence. Those with a palette's suffix come first."""
        suffixes = [file_type.suffix for file_type in palette_types()]
        is_named_so = [any(suffix in name.lower() for suffix in suffixes) for name in self.names]
        numbers = defaultdict(list)
        for number in sorted(range(len(self.names)), key=lambda number: not is_named_so[number]):
            name = self.names[number]
            numbers[_folder_of(name), base_name(name).casefold(), self._occurrences[number]].append(number)
        return numbers

    def candidates(self, context: ScanContext, texture_name: str) -> Iterator[int]:
        """Those named like the texture, then those named like its file.

        If an archive has several textures and palettes with one name, the first texture gets the first palette,
        and so on. A texture for which there is none gets the first.
        """
        folder = _folder_of(context.file_name)
        occurrence = 0 if context.number is None else self._occurrences[context.number]
        for base in dict.fromkeys((base_name(texture_name), texture_name, base_name(context.file_name))):
            if not base:
                continue
            for wanted_occurrence in dict.fromkeys((occurrence, 0)):
                numbers = self._numbers.get((folder, base.casefold(), wanted_occurrence), [])
                for number in numbers[:_MOST_CANDIDATES]:
                    if self.names[number] != context.file_name:
                        yield number

    def open(self, parent: ParentFolder | ParentArchive, number: int) -> Unread:
        if isinstance(parent, ParentFolder):
            return open_unread_file(os.path.join(parent.path, self.names[number]))
        assert self.directory is not None
        return self.directory.member(parent, number)


def _count_occurrences(names: Sequence[str]) -> list[int]:
    """For each name, how many of the same came before it."""
    seen: Counter[str] = Counter()
    occurrences = []
    for name in names:
        occurrences.append(seen[name])
        seen[name] += 1
    return occurrences


def _folder_of(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[0].casefold()
