"""Everything found so far, and the part of it that the grid shows, in order."""

import math
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._scan.words import WordFilter
from gpudec._viewer.model.entry import UNREAD, Entry, Key
from gpudec._viewer.model.tree import Node, Row, Tree

ORDERS: dict[str, Callable[[Entry], Any] | None] = {
    "place": None,  # as they were found
    "name": lambda entry: entry.title.casefold(),
    "size": lambda entry: -entry.texels,
    "format": lambda entry: (entry.caption.partition(" ")[0], -entry.texels),
}


@dataclass
class Arrangement:
    """Which entries are shown, and in what order."""

    filter: str = ""
    folder: str = ""  # a node of the tree
    order: str = "place"
    hides_duplicates: bool = False
    distances: Mapping[Key, float] | None = None  # from a picture. They take the order's place.
    only: Collection[Key] | None = None  # those of one part of a screenshot
    edited: Collection[Key] | None = None  # where only those are shown


class Catalogue:
    def __init__(self) -> None:
        self.entries: list[Entry] = []  # textures, and errors in their place
        self.by_key: dict[Key, Entry] = {}
        self.palettes: dict[Key, Entry] = {}
        self.unread: list[Entry] = []  # files that gave no texture, which only their own part of the tree shows
        self.tree, self._unread_tree = Tree("Everything"), Tree("Gave no texture", UNREAD)
        self.arrangement = Arrangement()
        self.shown: list[Entry] = []
        self.copies: Counter[str] = Counter()  # by content, where duplicates are hidden
        self._ranked: tuple[TextureRecord, list[PaletteRecord]] | None = None

    def add(self, found: Iterable[Entry]) -> None:
        """What is there already is left alone, as when a file of an open folder is dropped.

        It only gains the emulators' names, which a cached list may lack.
        """
        new, has_new_names = [], False
        for entry in self._without_palettes(found):
            if not (old := self.by_key.get(entry.key)):
                new.append(entry)
                self.by_key[entry.key] = entry
            elif entry.emulator_names and not old.emulator_names:
                old.emulator_names, has_new_names = entry.emulator_names, True
        if has_new_names and WordFilter(self.arrangement.filter).dump_terms:
            self.arrange(self.arrangement)
        textures, unread = [entry for entry in new if not entry.is_unread], [entry for entry in new if entry.is_unread]
        self.entries += textures
        self.unread += unread
        self.tree.add(textures)
        self._unread_tree.add(unread)
        self._show(unread if self.shows_unread else textures)

    def replace(self, source: str, found: Iterable[Entry]) -> None:
        """Put a file's new contents where its old ones were."""
        self.palettes = {key: entry for key, entry in self.palettes.items() if entry.source != source}
        self._ranked = None
        place = next((n for n, entry in enumerate(self.entries) if entry.source == source), len(self.entries))
        self.entries = [entry for entry in self.entries if entry.source != source]
        new = self._without_palettes(found)
        self.entries[place:place] = [entry for entry in new if not entry.is_unread]
        self.by_key = {entry.key: entry for entry in self.entries}
        self.unread = [entry for entry in self.unread if entry.source != source]
        self.unread += [entry for entry in new if entry.is_unread and entry.key not in self.by_key]
        self.by_key.update((entry.key, entry) for entry in self.unread)
        for tree, entries in ((self.tree, self.entries), (self._unread_tree, self.unread)):
            tree.clear()
            tree.add(entries)
        self.arrange(self.arrangement)

    def arrange(self, arrangement: Arrangement) -> None:
        self.arrangement, self.shown, self.copies = arrangement, [], Counter()
        self._show(self.unread if self.shows_unread else self.entries)

    @property
    def shows_unread(self) -> bool:
        return self.arrangement.folder.startswith(UNREAD)

    @property
    def rows(self) -> list[Row]:
        """Of the tree."""
        return self.tree.rows + self._unread_tree.rows

    def set_open(self, node: Node, is_open: bool) -> None:
        (self._unread_tree if node.path.startswith(UNREAD) else self.tree).set_open(node, is_open)

    def palette(self, key: Key) -> PaletteRecord | None:
        entry = self.palettes.get(key)
        return entry.item if entry and isinstance(entry.item, PaletteRecord) else None

    def palettes_for(self, texture: TextureRecord) -> list[PaletteRecord]:
        """Those that fit, likeliest first."""
        if self._ranked is None or self._ranked[0] is not texture:
            found = filter(None, map(self.palette, self.palettes))
            fitting = [palette for palette in found if palette.is_worth_offering_for(texture.layout.format)]
            self._ranked = texture, sorted(fitting, key=lambda palette: _unlikelihood(palette, texture))
        return self._ranked[1]

    def _without_palettes(self, found: Iterable[Entry]) -> list[Entry]:
        others = []
        for entry in found:
            if isinstance(entry.item, PaletteRecord):
                self.palettes[entry.key] = entry
                self._ranked = None
            else:
                others.append(entry)
        return others

    def _show(self, entries: Sequence[Entry]) -> None:
        arrangement = self.arrangement
        for keys in (arrangement.only, arrangement.edited):
            if keys is not None and not self.shows_unread:
                entries = [entry for entry in entries if entry.key in keys]
        if arrangement.folder:
            entries = [entry for entry in entries if entry.folder.startswith(arrangement.folder)]
        if arrangement.filter:
            passes = WordFilter(arrangement.filter).passes
            entries = [entry for entry in entries if passes(entry.words, entry.emulator_names)]
        if arrangement.hides_duplicates:
            entries = self._first_of_their_kind(entries)
        self.shown += entries
        if entries and (distances := arrangement.distances) is not None:
            self.shown.sort(key=lambda entry: distances.get(entry.key, math.inf))
        elif entries and (order := ORDERS[arrangement.order] or (ORDERS["size"] if self.shows_unread else None)):
            self.shown.sort(key=order)

    def _first_of_their_kind(self, entries: Sequence[Entry]) -> list[Entry]:
        firsts = []
        for entry in entries:
            if not entry.content or entry.content not in self.copies:
                firsts.append(entry)
            if entry.content:
                self.copies[entry.content] += 1
        return firsts


def _unlikelihood(palette: PaletteRecord, texture: TextureRecord) -> tuple[int, ...]:
    ours, theirs = texture.origin.name.casefold(), palette.origin.name.casefold()
    named = bool(ours and theirs)
    is_prefix = named and (theirs.startswith(ours) or ours.startswith(theirs))
    shared_steps = sum(a == b for a, b in zip(_steps(palette)[:-1], _steps(texture)[:-1], strict=False))
    distance = abs(palette.origin.start - texture.origin.start) if palette.origin.source == texture.origin.source else 0
    return (
        not (named and ours == theirs),
        not is_prefix,
        -shared_steps,
        palette.clut.entry_count != texture.palette_size,
        -len(os.path.commonprefix([ours, theirs])),  # noqa: RUF071 (names, not paths)
        distance,
    )


def _steps(item: PaletteRecord | TextureRecord) -> list[str]:
    """Each folder or pack around an item, as a whole path, and last the item."""
    steps = [*item.origin.source.split(os.sep), *filter(None, item.origin.member.split("/"))]
    return ["/".join(steps[: end + 1]) for end in range(len(steps))]
