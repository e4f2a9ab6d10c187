"""What a command works on: its paths, narrowed by --only and coloured by --palette."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gpudec import _pcsx2
from gpudec._cpu.prs import expand_all
from gpudec._formats.parsed import Item
from gpudec._model.errors import Error, PaletteError, UnknownFormatError
from gpudec._model.palette import Palette
from gpudec._model.prs import Expander
from gpudec._model.text import label
from gpudec._model.texture import Texture
from gpudec._scan.walker import Walker


class Found(NamedTuple):
    item: Item
    path: str  # of its file, `/`-joined, as the output tree mirrors it
    wanted: bool  # output names are given to the unwanted too, so that --only changes none


class Selection(NamedTuple):
    paths: Sequence[str]
    only: Sequence[str] = ()
    palettes: Sequence[Palette] = ()
    each_palette: bool = False  # they came from a folder or pack, so one may be meant for another texture
    search: bool = True
    salvage: bool = False
    shown_as: str = ""  # the path to report for a lone file, when it is scanned again

    def everything(self, expand: Expander = expand_all) -> Iterator[Found]:
        walker = Walker(search=self.search, salvage=self.salvage, expand=expand)
        patterns = _Patterns(self.only)
        clues = [clue for pattern in self.only for clue in _pcsx2.clues(pattern)]
        roots = {os.path.abspath(path): path for path in self.paths}
        for absolute, root in roots.items():
            name, is_folder = self.shown_as or os.path.basename(absolute), os.path.isdir(root)
            prefix = f"{name}/" if len(roots) > 1 else ""
            skipped = len(os.path.join(root, ""))
            for item in walker.walk(root):
                path = prefix + (item.source or "")[skipped:].replace(os.sep, "/") if is_folder else name
                yield Found(item, path, not self.only or patterns.match(item, path) or self._is_traced(item, clues))

    def wanted(self, expand: Expander) -> Iterator[Item]:
        return (found.item for found in self.everything(expand) if found.wanted)

    def coloured(self, texture: Texture) -> list[Texture]:
        """The texture with each palette given for it. Embedded palettes are never overridden."""
        if not self.palettes or not texture._has_external_palette:
            return [texture]
        if not self.each_palette:
            return [texture.with_palette(self.palettes[0])]
        fitting = [palette for palette in self.palettes if palette._suits(texture.palette_size)]
        return [texture.with_palette(palette) for palette in fitting] or [texture]

    def _is_traced(self, item: Item, clues: list[str]) -> bool:
        """Whether --only gave one of the texture's PCSX2 names."""
        if not clues or not isinstance(item, Texture):
            return False
        traces = ""
        with suppress(PaletteError):
            traces = "".join(map(_pcsx2.traces, self.coloured(item)))
        return any(clue in traces for clue in clues)


def read_palettes(argument: str, expand: Expander) -> tuple[list[Palette | Error], bool]:
    """What FILE, FILE::MEMBER or a folder holds, and whether it is a collection."""
    path, member = split_label(argument)
    found = [item for item in Walker(members=[member], expand=expand).walk(path) if not isinstance(item, Texture)]
    palettes = [item for item in found if isinstance(item, Palette)]
    if not palettes:
        errors = [item for item in found if isinstance(item, Error) and not isinstance(item, UnknownFormatError)]
        raise errors[0] if errors else PaletteError("holds no palette", path, member)
    return found, len(palettes) > 1 or (palettes[0].source, palettes[0].member) != (path, member)


def split_label(argument: str) -> tuple[str, str]:
    path, _, member = argument.partition("::")
    return (argument, "") if os.path.exists(argument) else (path, member)


class _Patterns:
    """Each matches as a glob or as plain text, in any letter case, and takes in all that lies below it."""

    def __init__(self, patterns: Sequence[str]) -> None:
        globs = [fnmatch.translate(pattern + below) for pattern in patterns for below in ("", "/*")]
        plain = [rf"{re.escape(pattern)}(/|\Z)" for pattern in patterns]
        self._match = re.compile("|".join(globs + plain), re.IGNORECASE).match

    def match(self, item: Item, path: str) -> bool:
        name = item._item_name if isinstance(item, Error) else item.name
        if name is None:
            return True  # a damaged container may have held what is wanted
        inner = f"{path}/{item.member}" if item.member else path
        labels = label(item.source or "", item.member), label(path, item.member)
        texts = name, item.member, inner, inner.rpartition("/")[2], path.rpartition("/")[2], *labels
        return any(self._match(text) for text in texts if text)
