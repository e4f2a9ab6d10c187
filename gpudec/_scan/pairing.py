"""Nothing in the files says which SVP belongs to which texture, so those with one base name are paired."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from gpudec._formats.names import base_name
from gpudec._model.errors import Error
from gpudec._model.palette import Palette

_MOST_CANDIDATES = 16


class Neighbours:
    """The entries of one folder or container. Nothing is listed or read until a palette is needed."""

    def __init__(self, names: Callable[[], Sequence[str]], read: Callable[[int], Palette | None]) -> None:
        self._list_names = names
        self._read = read
        self._palettes: dict[int, Palette | None] = {}

    def palette_for(self, entry: str, number: int | None, texture_name: str) -> Palette | None:
        """For a texture in the entry with this name and number: by the texture's name, then the entry's."""
        folder = _key(entry)[0]
        # Where names repeat, the second texture takes the second palette, if there is one.
        turns = dict.fromkeys((0 if number is None else self._turns[number], 0))
        for base in filter(None, dict.fromkeys((base_name(texture_name), texture_name, base_name(entry)))):
            for turn in turns:
                for candidate in self._by_base_name.get((folder, base.casefold(), turn), [])[:_MOST_CANDIDATES]:
                    if self._names[candidate] != entry and (palette := self._palette(candidate)):
                        return palette
        return None

    @cached_property
    def _names(self) -> Sequence[str]:
        return self._list_names()

    @cached_property
    def _turns(self) -> list[int]:
        """For each entry, how many of the same name came before it."""
        seen: Counter[str] = Counter()
        turns = []
        for name in self._names:
            turns.append(seen[name])
            seen[name] += 1
        return turns

    @cached_property
    def _by_base_name(self) -> dict[tuple[str, str, int], list[int]]:
        """Those called .svp first: any other is opened only if that fails."""
        found = defaultdict(list)
        for number, name in sorted(enumerate(self._names), key=lambda entry: ".svp" not in entry[1].lower()):
            found[*_key(name), self._turns[number]].append(number)
        return found

    def _palette(self, number: int) -> Palette | None:
        if number not in self._palettes:
            self._palettes[number] = None
            with suppress(Error):  # it is reported when the scan gets to it
                self._palettes[number] = self._read(number)
        return self._palettes[number]


def _key(name: str) -> tuple[str, str]:
    return name.replace("\\", "/").rpartition("/")[0].casefold(), base_name(name).casefold()
