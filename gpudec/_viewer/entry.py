"""One line of the catalogue: small enough to keep for every texture on a disc."""

import os
from dataclasses import dataclass
from typing import TypeAlias

from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.text import label, printable
from gpudec._core.texture import Item, TextureRecord, source_and_member
from gpudec._families.registry import emulator_search_text
from gpudec._scan.selection import Selected

Key: TypeAlias = tuple[str, str]  # source and member


@dataclass(eq=False, slots=True)
class Entry:
    item: Item  # a texture has its bytes taken out, unless `size` is 0
    size: int
    path: str
    stamp: Stamp
    title: str
    caption: str
    words: str  # what the filter searches
    emulator_names: str  # and what it searches for the name of an emulator's dump

    @property
    def key(self) -> Key:
        return source_and_member(self.item)

    @property
    def source(self) -> str:
        return self.key[0]

    @property
    def member(self) -> str:
        return self.key[1]


def make_entry(selected: Selected) -> Entry:
    item, path, _ = selected
    source, member = source_and_member(item)
    title = (member or path).rpartition("/")[2]
    size, caption, emulator_names = 0, "", ""
    if isinstance(item, Error):
        caption = "unknown" if isinstance(item, UnknownFormatError) else "broken"
    elif isinstance(item, TextureRecord):
        title = item.origin.name or title
        caption = f"{item.layout.format.name} {item.width}x{item.height}"
        emulator_names = emulator_search_text(item)
        if os.path.isfile(source):  # a pipe cannot be read twice
            item, size = item.with_data(b""), len(item.data)
    words = f"{label(path, member)} {caption}".casefold()
    return Entry(item, size, path, stamp_of(source), printable(title), caption, words, emulator_names)
