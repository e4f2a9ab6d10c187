"""The counts that `info --summary` prints."""

from collections import Counter
from collections.abc import Iterator

from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._scan.listing.ledger import Tally

_HEADINGS = {"containers": "By container", "formats": "By format", "sizes": "By size"}


class Census:
    def __init__(self) -> None:
        self._groups: dict[str, Counter[str]] = {name: Counter() for name in _HEADINGS}
        self._contents: set[str] = set()
        self._textures = self._palettes = self._missing_palettes = 0

    def add(self, item: TextureRecord | PaletteRecord) -> None:
        if isinstance(item, PaletteRecord):
            self._palettes += 1
            return
        self._textures += 1
        self._missing_palettes += item.needs_palette
        self._contents.add(item.content_hash())
        self._groups["containers"][item.layout.container] += 1
        self._groups["formats"][item.layout.format.name] += 1
        self._groups["sizes"][f"{item.width}x{item.height}"] += 1

    def as_json(self, failures: int, tally: Tally) -> dict[str, object]:
        totals = {"textures": self._textures, "palettes": self._palettes, "missing_palettes": self._missing_palettes}
        groups = {name: dict(counts.most_common()) for name, counts in self._groups.items()}
        totals |= {"duplicates": self._textures - len(self._contents), "failures": failures}
        files = {"bytes": tally.all_bytes, "unread_files": len(tally.unread), "unread_bytes": tally.unread_bytes}
        return {**totals, **groups, **files}

    def lines(self, failures: int, tally: Tally) -> Iterator[str]:
        for name, heading in _HEADINGS.items():
            yield f"{heading}:"
            yield from (f"{count:>8,}  {value}" for value, count in self._groups[name].most_common())
        yield from filter(None, [tally.describe()])
        duplicates = counted(self._textures - len(self._contents), "duplicate")
        yield (
            f"{counted(self._textures, 'texture')} and {counted(self._palettes, 'palette')}: "
            f"{counted(self._missing_palettes, 'missing palette')}, {duplicates}, {counted(failures, 'failure')}"
        )
