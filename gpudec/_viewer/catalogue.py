"""Everything found so far, and the part of it that the filter lets through."""

import os
from collections.abc import Iterable, Sequence

from gpudec import _pcsx2
from gpudec._model.palette import Palette
from gpudec._model.texture import Texture
from gpudec._viewer.entry import Entry, Key


class Catalogue:
    def __init__(self) -> None:
        self.entries: list[Entry] = []  # textures, and errors in their place
        self.shown: list[Entry] = []
        self.palettes: dict[Key, Entry] = {}
        self._keys: set[Key] = set()
        self._words: list[str] = []
        self._clues: list[str] = []
        self._ranked: tuple[Texture, list[Palette]] | None = None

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
        """Every word must occur in the name, path, format or size, or the text is a PCSX2 name."""
        self._clues = _pcsx2.clues(text)
        self._words = text.casefold().split()
        self.shown = self._matching(self.entries)

    def palette(self, key: Key) -> Palette | None:
        entry = self.palettes.get(key)
        return entry.item if entry and isinstance(entry.item, Palette) else None

    def palettes_for(self, texture: Texture) -> list[Palette]:
        """Those that fit, likeliest first."""
        if self._ranked is None or self._ranked[0] is not texture:
            found = filter(None, map(self.palette, self.palettes))
            fitting = [palette for palette in found if palette._suits(texture.palette_size)]
            self._ranked = texture, sorted(fitting, key=lambda palette: _unlikelihood(palette, texture))
        return self._ranked[1]

    def _without_palettes(self, found: Iterable[Entry]) -> list[Entry]:
        others = []
        for entry in found:
            if isinstance(entry.item, Palette):
                self.palettes[entry.key] = entry
                self._ranked = None
            else:
                others.append(entry)
        return others

    def _matching(self, entries: Sequence[Entry]) -> list[Entry]:
        if self._clues:
            return [entry for entry in entries if any(clue in entry.traces for clue in self._clues)]
        for word in self._words:
            entries = [entry for entry in entries if word in entry.words]
        return list(entries)


def _unlikelihood(palette: Palette, texture: Texture) -> tuple[int, ...]:
    ours, theirs = texture.name.casefold(), palette.name.casefold()
    named = bool(ours and theirs)
    is_prefix = named and (theirs.startswith(ours) or ours.startswith(theirs))
    shared_steps = sum(a == b for a, b in zip(_steps(palette)[:-1], _steps(texture)[:-1], strict=False))
    distance = abs(palette._origin.start - texture._origin.start) if palette.source == texture.source else 0
    return (
        not (named and ours == theirs),
        not is_prefix,
        -shared_steps,
        len(palette) != texture.palette_size,
        -len(os.path.commonprefix([ours, theirs])),  # noqa: RUF071 (names, not paths)
        distance,
    )


def _steps(item: Palette | Texture) -> list[str]:
    """Each folder or pack around an item, as a whole path, and last the item."""
    steps = [*item.source.split(os.sep), *filter(None, item.member.split("/"))]
    return ["/".join(steps[: end + 1]) for end in range(len(steps))]
