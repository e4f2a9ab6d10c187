"""One line of the catalogue: small enough to keep for every texture on a disc."""

from dataclasses import dataclass
from typing import TypeAlias

from gpudec._consoles.registry import emulator_search_text
from gpudec._core import fs
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.text import describe_size, printable
from gpudec._core.texture import Item, TextureRecord, source_and_member
from gpudec._scan.banks import bank_suffix
from gpudec._scan.cache.lazy import LazyTexture
from gpudec._scan.listing.ledger import FileNote
from gpudec._scan.selection import Selected
from gpudec._scan.words import words_about

Key: TypeAlias = tuple[str, str, int]  # source, member, and the palette bank that it was found in
UNREAD = "\0"  # in front of the folder of a file that gave no texture, as no real one starts so


def key_of(item: Item) -> Key:
    return *source_and_member(item), item.bank if isinstance(item, TextureRecord) else 0


@dataclass(eq=False, slots=True)
class Entry:
    item: Item  # a texture has its bytes taken out, unless `size` is 0
    key: Key
    path: str
    folder: str  # the folders, discs and packs around it, each followed by `/`
    stamp: Stamp
    title: str
    words: str  # what the filter searches
    emulator_names: str = ""  # and what it searches for the name of an emulator's dump
    caption: str = ""
    size: int = 0
    texels: int = 0
    content: str = ""  # equal for duplicates
    is_unread: bool = False  # a file that gave no texture

    @property
    def source(self) -> str:
        return self.key[0]

    @property
    def member(self) -> str:
        return self.key[1]


def make_entry(selected: Selected) -> Entry:
    item, path, _ = selected
    source, member, bank = key = key_of(item)
    folder, slash, leaf = (f"{path}/{member}" if member else path).rpartition("/")
    entry = Entry(item, key, path, folder + slash, stamp_of(source), printable(leaf), words_about(item, path))
    if isinstance(item, Error):
        entry.caption = "unknown" if isinstance(item, UnknownFormatError) else "broken"
        entry.words += f" {entry.caption}"
    elif isinstance(item, TextureRecord):
        entry.title = printable(item.origin.name or leaf) + bank_suffix(bank)
        entry.caption = f"{item.layout.format.name} {item.width}x{item.height}"
        entry.emulator_names = (
            item.emulator_names or "" if isinstance(item, LazyTexture) else emulator_search_text(item)
        )
        entry.texels, entry.content = item.width * item.height, item.content_hash()
        if isinstance(item, LazyTexture):
            entry.item, entry.size = item.with_data(b""), item.size
        elif fs.isfile(source):  # a pipe cannot be read twice
            entry.item, entry.size = item.with_data(b""), len(item.data)
    return entry


def make_unread_entry(note: FileNote, path: str) -> Entry:
    what = note.media or note.kind or "unknown"
    entry = make_entry(Selected(UnknownFormatError("gave no texture", *note.key), path, True))
    entry.folder, entry.caption, entry.is_unread = UNREAD + entry.folder, f"{what}, {describe_size(note.size)}", True
    entry.words, entry.texels = f"{entry.words} {what}", note.size
    return entry
