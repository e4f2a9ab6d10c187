"""The filter that the viewer and --filter share."""

from gpudec._consoles.registry import emulator_search_terms
from gpudec._core.text import label
from gpudec._core.texture import Item, TextureRecord, source_and_member


def words_about(item: Item, path: str) -> str:
    """Its path, name, format and size."""
    words = label(path, source_and_member(item)[1])
    if isinstance(item, TextureRecord):
        words += f" {item.origin.name} {item.layout.format.name} {item.width}x{item.height}"
    return words.casefold()


class WordFilter:
    """Every word must occur, or the text is the name of an emulator's dump."""

    def __init__(self, text: str) -> None:
        self.dump_terms = emulator_search_terms(text)
        self._words = text.casefold().split()

    def passes(self, words: str, emulator_names: str) -> bool:
        return all(map(words.__contains__, self._words)) or any(map(emulator_names.__contains__, self.dump_terms))


def has_words(text: str, words: str) -> bool:
    return all(word in words for word in text.casefold().split())
