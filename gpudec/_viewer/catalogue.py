"""Everything found so far, and the part of it that the filter lets through."""

import os
from collections.abc import Iterable, Sequence

from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._families.registry import emulator_search_terms
from gpudec._viewer.entry import Entry, Key


class Catalogue:
    def __init__(self) -> None:
        self.entries: list[Entry] = []  # textures, and errors in their place
        self.shown: list[Entry] = []
        self.palettes: dict[Key, Entry] = {}
        self._keys: set[Key] = set()
        self._words: list[str] = []
        self._dump_terms: list[str] = []
        self._ranked: tuple[TextureRecord, list[PaletteRecord]] | None = None

    def add(self, found: Iterable[Entry]) -> None:
        """What is there already is left alone, as when a file of an open folder is dropped."""
        new = [entry for entry in self._without_palettes(found) if entry.key not in self._keys]
        self._keys.update(entry.key for entry in new)
        self.entries += new
        self.shown += self._matching(new)

    def replace(self, source: str, found: Iterable[Entry]) -> None:
        """Put a file's new contents where its old ones were."""
        self.palettes = {key: entry for key, entry in self.palettes.items() if entry.source != source}
        self._ranked = None
        place = next((n for n, entry in enumerate(self.entries) if entry.source == source), len(self.entries))
        self.entries = [entry for entry in self.entries if entry.source != source]
        self.entries[place:place] = self._without_palettes(found)
        self._keys = {entry.key for entry in self.entries}
        self.shown = self._matching(self.entries)

    def filter(self, text: str) -> None:
        """Every word must occur in the name, path, format or size, or the text is the name of an emulator's dump."""
        self._dump_terms = emulator_search_terms(text)
        self._words = text.casefold().split()
        self.shown = self._matching(self.entries)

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

    def _matching(self, entries: Sequence[Entry]) -> list[Entry]:
        if self._dump_terms:
            return [entry for entry in entries if any(term in entry.emulator_names for term in self._dump_terms)]
        for word in self._words:
            entries = [entry for entry in entries if word in entry.words]
        return list(entries)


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
