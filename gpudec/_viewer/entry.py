"""One line of the catalogue: small enough to keep for every texture on a disc."""

import os
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from gpudec import _pcsx2
from gpudec._model.errors import Error
from gpudec._model.palette import Palette
from gpudec._model.text import label, printable
from gpudec._model.texture import Texture
from gpudec._scan.selection import Found
from gpudec._scan.sources import Stamp, stamp_of

Key: TypeAlias = tuple[str, str]  # source and member


@dataclass(eq=False, slots=True)
class Entry:
    item: Texture | Palette | Error  # a Texture has its bytes taken out, unless `size` is 0
    size: int
    path: str
    stamp: Stamp
    title: str
    caption: str
    words: str  # what the filter searches
    traces: str  # of its PCSX2 names

    @classmethod
    def of(cls, found: Found) -> Self:
        item, size = found.item, 0
        traces = _pcsx2.traces(item) if isinstance(item, Texture) else ""
        source = item.source or ""
        title, caption = (item.member or found.path).rpartition("/")[2], ""
        if isinstance(item, Error):
            caption = "broken"
        elif isinstance(item, Texture):
            title, caption = item.name or title, f"{item.format} {item.width}x{item.height}"
            if os.path.isfile(source):  # a pipe cannot be read twice
                item, size = replace(item, _data=b""), len(item._data)
        words = f"{label(found.path, item.member)} {caption}".casefold()
        return cls(item, size, found.path, stamp_of(source), printable(title), caption, words, traces)

    @property
    def source(self) -> str:
        return self.item.source or ""

    @property
    def key(self) -> Key:
        return self.source, self.item.member
