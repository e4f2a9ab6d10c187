"""What a command works on: its paths, narrowed by --only and coloured by --palette."""

import fnmatch
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gpudec._containers.prs.expand import expand_all
from gpudec._containers.streams import Expander
from gpudec._core.errors import Error, PaletteError, UnknownFormatError, lost_name
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import label
from gpudec._core.texture import Item, TextureRecord, source_and_member
from gpudec._families.registry import emulator_search_terms, is_dumped_as, swizzles_for, with_swizzle
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import repeated_by_sheets, split_label


class Root(NamedTuple):
    """One of a command's paths."""

    path: str
    is_folder: bool
    tree_path: str  # of the file, or what goes in front of those of the folder's files

    def tree_path_of(self, source: str) -> str:
        """Where one of its files is, `/`-joined, in the tree that the output mirrors."""
        if not self.is_folder:
            return self.tree_path
        return self.tree_path + source[len(self.path) :].lstrip(os.sep).replace(os.sep, "/")


class Selected(NamedTuple):
    item: Item
    path: str  # of its file, in the tree
    is_wanted: bool  # output names are given to the unwanted too, so that --only changes none


class Selection(NamedTuple):
    paths: Sequence[str]
    only: tuple[str, ...] = ()
    palettes: Sequence[PaletteRecord] = ()
    each_palette: bool = False  # they came from a folder or pack, so one may be meant for another texture
    search: bool = True
    salvage: bool = False
    swizzle: str = "none"
    shown_as: str = ""  # the path to report for a lone file, when it is scanned again
    # If only some textures are wanted: by source and member, the palette for each, or the number of an embedded one.
    picked: Mapping[str, Mapping[str, PaletteRecord | int]] | None = None

    @property
    def is_whole(self) -> bool:
        return not self.only and self.picked is None

    def of_paths(self, paths: Sequence[str], shown_as: str = "") -> "Selection":
        return self._replace(paths=[os.path.abspath(path) for path in paths], shown_as=shown_as)

    def of_picked(self, picked: Mapping[str, Mapping[str, PaletteRecord | int]]) -> "Selection":
        return self._replace(picked=picked)

    def without_palettes(self) -> "Selection":
        return self._replace(palettes=())

    def without_patterns(self) -> "Selection":
        return self._replace(only=())

    def wants_file(self, path: str) -> bool:
        return self.picked is None or path in self.picked

    def roots(self) -> list[Root]:
        paths = {os.path.abspath(path): path for path in self.paths}
        repeats = repeated_by_sheets(list(paths))
        roots = []
        for absolute, path in paths.items():
            if absolute in repeats:
                continue
            name = self.shown_as or os.path.basename(absolute)
            if os.path.isdir(path):
                roots.append(Root(path, True, f"{name}/" if len(paths) > 1 else ""))
            else:
                roots.append(Root(path, False, name))
        return roots

    def make_scanner(self, expand: Expander = expand_all, *, for_export: bool = False) -> Scanner:
        members = [""] if self.picked is None else [member for each in self.picked.values() for member in each]
        return Scanner(search=self.search, salvage=self.salvage, members=members, expand=expand, for_export=for_export)

    def everything(self, expand: Expander = expand_all) -> Iterator[Selected]:
        scanner = self.make_scanner(expand)
        for root in self.roots():
            for item in scanner.scan(root.path):
                yield self.judge(item, root)

    def judge(self, item: Item, root: Root) -> Selected:
        if self.swizzle != "none" and isinstance(item, TextureRecord):
            item = self._swizzled(item)
        source, member = source_and_member(item)
        path = root.tree_path_of(source)
        if self.picked is not None:
            palette = self.picked.get(source, {}).get(member)
            if palette and isinstance(item, TextureRecord):
                item = item.with_embedded_palette(palette) if isinstance(palette, int) else item.with_palette(palette)
            return Selected(item, path, palette is not None)
        is_wanted = not self.only or self._matches_pattern(item, path) or self._matches_dump(item)
        return Selected(item, path, is_wanted)

    def with_given_palettes(self, texture: TextureRecord) -> list[TextureRecord]:
        """The texture with each palette given for it. Embedded palettes are never overridden."""
        if not self.palettes or not texture.has_external_palette:
            return [texture]
        if not self.each_palette:
            return [texture.with_palette(self.palettes[0])]
        fitting = [palette for palette in self.palettes if palette.is_worth_offering_for(texture.layout.format)]
        return [texture.with_palette(palette) for palette in fitting] or [texture]

    def _swizzled(self, texture: TextureRecord) -> TextureRecord | Error:
        try:
            return with_swizzle(texture, self.swizzle) if self.swizzle in swizzles_for(texture) else texture
        except Error as error:
            return error

    def _matches_pattern(self, item: Item, path: str) -> bool:
        name = lost_name(item) if isinstance(item, Error) else item.origin.name
        if name is None:
            return True  # a damaged container may have held what is wanted
        source, member = source_and_member(item)
        whole = f"{path}/{member}" if member else path
        leaves = whole.rpartition("/")[2], path.rpartition("/")[2]
        texts = [name, member, whole, *leaves, label(source, member), label(path, member)]
        former = None if isinstance(item, Error) else item.origin.former_member
        if former:
            texts += former, f"{path}/{former}", former.rpartition("/")[2], label(source, former), label(path, former)
        return any(_pattern_for(self.only).match(text) for text in texts if text)

    def _matches_dump(self, item: Item) -> bool:
        """Whether --only gave a name under which an emulator dumps the texture."""
        dumps = _dumps_in(self.only)
        if not dumps or not isinstance(item, TextureRecord):
            return False
        try:
            return any(is_dumped_as(texture, dumps) for texture in self.with_given_palettes(item))
        except PaletteError:
            return False


@lru_cache(maxsize=1)
def _pattern_for(only: tuple[str, ...]) -> re.Pattern[str]:
    """Each of --only matches as a glob or as plain text, in any letter case, and takes in all below it."""
    globs = [fnmatch.translate(pattern + below) for pattern in only for below in ("", "/*")]
    plain = [rf"{re.escape(pattern)}(/|\Z)" for pattern in only]
    return re.compile("|".join(globs + plain), re.IGNORECASE)


@lru_cache(maxsize=1)
def _dumps_in(only: tuple[str, ...]) -> list[str]:
    return [pattern for pattern in only if emulator_search_terms(pattern)]


class GivenPalettes(NamedTuple):
    palettes: list[PaletteRecord]
    errors: list[Error]
    is_collection: bool


def read_palettes(argument: str, expand: Expander) -> GivenPalettes:
    """What FILE, FILE::MEMBER or a folder holds."""
    path, member = split_label(argument)
    palettes, errors = [], []
    for item in Scanner(members=[member], expand=expand).scan(path):
        if isinstance(item, PaletteRecord):
            palettes.append(item)
        elif isinstance(item, Error):
            errors.append(item)
    if not palettes:
        causes = [error for error in errors if not isinstance(error, UnknownFormatError)]
        raise causes[0] if causes else PaletteError("holds no palette", path, member)
    is_collection = len(palettes) > 1 or source_and_member(palettes[0]) != (path, member)
    return GivenPalettes(palettes, errors, is_collection)
