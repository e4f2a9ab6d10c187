"""What a command works on: its paths, narrowed by --only and coloured by --palette."""

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from gpudec._consoles.registry import emulator_search_terms, emulators, is_dumped_as, swizzles_for, with_swizzle
from gpudec._containers.registry import base_name
from gpudec._core import fs
from gpudec._core.errors import Error, PaletteError, UnknownFormatError, lost_name
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import label
from gpudec._core.texture import Item, TextureRecord, source_and_member
from gpudec._scan.banks import BankChoice, bank_suffix, in_banks
from gpudec._scan.cache.use import CacheUse, is_worth_caching
from gpudec._scan.legacy import legacy_members, may_name_a_legacy_member
from gpudec._scan.listing.ledger import Ledger
from gpudec._scan.members import nothing_in
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import repeated_by_cue_sheets, split_label
from gpudec._scan.words import has_words, words_about

WHOLE = ("",)  # as a file's members


class Root(NamedTuple):
    """One of a command's paths."""

    path: str
    is_folder: bool
    tree_path: str  # of the file, or what goes in front of those of the folder's files
    members: tuple[str, ...] = WHOLE

    def members_that_have(self, item: Item) -> list[str]:
        """Damage on the way to a member is that member's too."""
        own = f"{source_and_member(item)[1]}/"
        is_error = isinstance(item, Error)
        return [
            member
            for member in self.members
            if own.startswith(f"{member}/") or (is_error and f"{member}/".startswith(own.lstrip("/")))
        ]

    def tree_path_of(self, source: str) -> str:
        """Where one of its files is, `/`-joined, in the tree that the output mirrors."""
        if not self.is_folder:
            return self.tree_path
        return self.tree_path + source[len(self.path) :].lstrip(os.sep).replace(os.sep, "/")


class Selected(NamedTuple):
    item: Item
    path: str  # of its file, in the tree
    is_wanted: bool  # output names are given to the unwanted too, so that --only changes none


class Variant(NamedTuple):
    """A texture with one of the palettes that were asked for."""

    texture: TextureRecord
    suffix: str = ""  # that tells its picture from the others


class Colouring(NamedTuple):
    palette: PaletteRecord | None  # None is the texture's own
    bank: int


Picked: TypeAlias = Mapping[str, Mapping[str, Sequence[Colouring]]]  # by source and member


class Selection(NamedTuple):
    paths: Sequence[str]
    only: tuple[str, ...] = ()
    palettes: Sequence[PaletteRecord] = ()
    each_palette: bool = False  # they came from a folder or pack, so one may be meant for another texture
    search: bool = True
    salvage: bool = False
    swizzle: str = "none"
    shown_as: str = ""  # the path to report for a lone file, when it is scanned again
    picked: Picked | None = None  # if only some textures are wanted
    filter: str = ""
    palette_format: str | None = None
    palette_bank: BankChoice = None
    cache: CacheUse = "off"
    needed: Mapping[str, Sequence[str]] | None = None  # members by source, if it is known that no other matters

    @property
    def is_whole(self) -> bool:
        has_members = any(root.members != WHOLE for root in self.roots())
        return not (self.only or self.filter or has_members) and self.picked is None

    def of_paths(self, paths: Sequence[str]) -> "Selection":
        labels = [(os.path.abspath(path), member) for path, member in map(split_label, paths)]
        return self._replace(paths=[f"{path}::{member}" if member else path for path, member in labels])

    def of_file(self, source: str, shown_as: str) -> "Selection":
        """One of its files, to scan it again."""
        paths = [argument for argument in self.paths if split_label(argument)[0] == source]
        return self._replace(paths=paths or [source], shown_as=shown_as)

    def of_picked(self, picked: Picked) -> "Selection":
        return self._replace(picked=picked)

    def needing(self, needed: Mapping[str, Sequence[str]]) -> "Selection":
        return self._replace(needed=needed)

    def with_cache(self, cache: CacheUse) -> "Selection":
        """Unless the user has turned it off."""
        return self if self.cache == "off" else self._replace(cache=cache)

    def with_only_its_first_palette(self) -> "Selection":
        return self._replace(palettes=self.palettes[:1], each_palette=False)

    def without_patterns(self) -> "Selection":
        return self._replace(only=(), filter="")

    def wants_file(self, path: str) -> bool:
        return all(sources is None or path in sources for sources in (self.picked, self.needed))

    def roots(self) -> list[Root]:
        members: dict[str, list[str]] = defaultdict(list)
        paths = {}
        for path, member in map(split_label, self.paths):
            paths[os.path.abspath(path)] = path
            members[os.path.abspath(path)].append(member.rstrip("/"))
        repeats = repeated_by_cue_sheets([path for path in paths if "" in members[path]])
        roots = []
        for absolute, path in paths.items():
            if absolute in repeats:
                continue
            name = self.shown_as or os.path.basename(absolute)
            wanted = WHOLE if "" in members[absolute] else tuple(dict.fromkeys(members[absolute]))
            if fs.isdir(path) and wanted == WHOLE:
                roots.append(Root(path, True, f"{name}/" if len(paths) > 1 else ""))
            else:
                roots.append(Root(path, False, name, wanted))
        return roots

    def make_scanner(self, roots: Sequence[Root], ledger: Ledger | None = None, *, for_export: bool = False) -> Scanner:
        members = [member for root in roots for member in root.members]
        if (by_source := self.picked if self.needed is None else self.needed) is not None:
            members = [member for each in by_source.values() for member in each]
        return Scanner(search=self.search, salvage=self.salvage, members=members, for_export=for_export, ledger=ledger)

    def everything(self, ledger: Ledger | None = None) -> Iterator[Selected]:
        whole = self.make_scanner([Root("", False, "")], ledger)
        for root in self.roots():
            scanner = whole if root.members == WHOLE else self.make_scanner([root], ledger)
            unseen = dict.fromkeys(filter(None, root.members))
            for item in self._scan(scanner, root, ledger):
                for member in root.members_that_have(item) if unseen else ():
                    unseen.pop(member, None)
                yield self.judge(item, root)
            for member in unseen:
                yield Selected(nothing_in(root.path, member), root.tree_path, True)

    def _scan(self, scanner: Scanner, root: Root, ledger: Ledger | None) -> Iterator[Item]:
        is_all_of_it = root.members == WHOLE and self.picked is None
        if self.cache == "off" or not is_all_of_it or not is_worth_caching(root.path):
            return scanner.scan(root.path)
        from gpudec._scan.cache.lists import scan_or_replay

        def scan(ledger: Ledger | None) -> Iterator[Item]:
            return scanner.with_ledger(ledger).scan(root.path)

        return scan_or_replay(root.path, scan, (self.search, self.salvage), ledger, self.cache)

    def judge(self, item: Item, root: Root) -> Selected:
        if self.swizzle != "none" and isinstance(item, TextureRecord):
            item = self._swizzled(item)
        if self.palette_format and isinstance(item, TextureRecord):
            item = item.with_palette_read_as(self.palette_format)
        elif self.palette_format and isinstance(item, PaletteRecord):
            item = item.read_as(self.palette_format)
        source, member = source_and_member(item)
        path = root.tree_path_of(source)
        if self.picked is not None:
            return Selected(item, path, member in self.picked.get(source, {}))
        is_wanted = not self.only or self._matches_pattern(item, path) or self._matches_dump(item, self.only)
        if is_wanted and self.filter:
            is_wanted = self._matches_words(item, path) or self._matches_dump(item, (self.filter,))
        if is_wanted and root.members != WHOLE:
            is_wanted = bool(root.members_that_have(item))
        return Selected(item, path, is_wanted)

    @property
    def has_variants(self) -> bool:
        return bool(self.palettes) or self.palette_bank is not None or self.picked is not None

    def variants(self, texture: TextureRecord) -> list[Variant]:
        """With each palette that was given for it, in each bank that was asked for."""
        if self.picked is not None:
            return self._as_picked(texture, self.picked)
        variants = []
        for coloured in self._with_given_palettes(texture):
            suffix = ""
            if self.each_palette and coloured is not texture and coloured.given_palette:
                suffix = f".{coloured.given_palette.origin.name or coloured.given_palette.origin.member}"
            variants += [
                Variant(each, suffix + bank_suffix(each.bank)) for each in in_banks(coloured, self.palette_bank)
            ]
        return variants

    def _as_picked(self, texture: TextureRecord, picked: Picked) -> list[Variant]:
        source, member = source_and_member(texture)
        return [
            Variant((texture.with_palette(palette) if palette else texture).in_bank(bank), bank_suffix(bank))
            for palette, bank in picked.get(source, {}).get(member, [Colouring(None, 0)])
        ]

    def _with_given_palettes(self, texture: TextureRecord) -> list[TextureRecord]:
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
        texts = [name, member, path.rpartition("/")[2], label(source, member), label(path, member)]
        texts += _tails_and_folders(whole)
        if not isinstance(item, Error) and may_name_a_legacy_member(self.only):
            for other in legacy_members(item.origin):
                texts += other, f"{path}/{other}", other.rpartition("/")[2], label(source, other), label(path, other)
        return any(_pattern_for(self.only).match(text) for text in texts if text)

    def _matches_words(self, item: Item, path: str) -> bool:
        may_have_held_it = isinstance(item, Error) and lost_name(item) is None
        return may_have_held_it or has_words(self.filter, words_about(item, path))

    def _matches_dump(self, item: Item, texts: tuple[str, ...]) -> bool:
        """Whether one of them is a name under which an emulator dumps the texture."""
        dumps = _dumps_in(texts)
        if not dumps or not isinstance(item, TextureRecord):
            return False
        try:
            return any(
                is_dumped_as(each, dumps)
                for texture in self._with_given_palettes(item)
                for each in texture.in_every_bank()
            )
        except PaletteError:
            return False


def matches_path(only: tuple[str, ...], path: str) -> bool:
    return any(_pattern_for(only).match(text) for text in (*_tails_and_folders(path), base_name(path)) if text)


def _tails_and_folders(path: str) -> list[str]:
    steps = path.split("/")
    return [*("/".join(steps[first:]) for first in range(len(steps))), *map(base_name, steps[:-1])]


@lru_cache(maxsize=1)
def _pattern_for(only: tuple[str, ...]) -> re.Pattern[str]:
    """Each of --only matches as a glob or as plain text, in any letter case, and takes in all below it."""
    globs = [fnmatch.translate(pattern + below) for pattern in only for below in ("", "/*")]
    plain = [rf"{re.escape(pattern)}(/|\Z)" for pattern in only]
    return re.compile("|".join(globs + plain), re.IGNORECASE)


@lru_cache(maxsize=2)
def _dumps_in(only: tuple[str, ...]) -> list[str]:
    return [pattern for pattern in only if emulator_search_terms(pattern)]


def select(
    paths: Sequence[str],
    warn: Callable[[str | None], None],
    *,
    only: Sequence[str],
    filter: str,
    no_search: bool,
    palette: str | None,
    salvage: bool,
    swizzle: str,
    palette_format: str | None,
    palette_bank: BankChoice,
    no_cache: bool,
) -> Selection:
    """From the flags that commands share."""
    palettes, each_palette = _read_palettes(palette, warn) if palette else ([], False)
    for pattern in (*only, filter):
        for emulator in emulators().values():
            warn(emulator.search_warning(pattern))
    return Selection(
        paths,
        tuple(only),
        [each.read_as(palette_format) for each in palettes],
        each_palette,
        not no_search,
        salvage,
        swizzle,
        filter=filter,
        palette_format=palette_format,
        palette_bank=palette_bank,
        cache="off" if no_cache else "on",
    )


def _read_palettes(argument: str, warn: Callable[[str], None]) -> tuple[list[PaletteRecord], bool]:
    """What FILE, FILE::MEMBER or a folder holds, and whether that is a collection of them."""
    path, member = split_label(argument)
    palettes, errors = [], []
    for item in Scanner(members=[member]).scan(path):
        if isinstance(item, PaletteRecord):
            palettes.append(item)
        elif isinstance(item, Error):
            errors.append(item)
    if not palettes:
        causes = [error for error in errors if not isinstance(error, UnknownFormatError)]
        raise causes[0] if causes else PaletteError("holds no palette", path, member)
    for error in errors:
        warn(f"--palette: {error}")
    return palettes, len(palettes) > 1 or source_and_member(palettes[0]) != (path, member)
