"""A worker's side of a texture pack: from an export's records to PNG files, each with its names."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, TypeAlias

import numpy as np

from gpudec._consoles.decode import decode_level, texture_indices, texture_palette
from gpudec._consoles.emulator import Emulator
from gpudec._consoles.quantise import nearest_entries
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error
from gpudec._core.layout import Clut
from gpudec._core.texture import TextureRecord
from gpudec._edit.editors import as_meant
from gpudec._edit.picture import Picture, resized
from gpudec._pictures import png
from gpudec._pictures.reading import read_picture
from gpudec._project import records
from gpudec._project.originals import OriginalFinder
from gpudec._project.records import Record


class Wanted(NamedTuple):
    record: Record
    picture: str | None  # where its bytes differ from the export's
    alpha: Alpha  # that the picture was written with
    is_flipped: bool = False


class Packed(NamedTuple):
    names: list[str]
    data: bytes
    picture: str | None  # None if it was not edited


class Skipped(NamedTuple):
    reason: str


class Unedited(NamedTuple):
    """It was only saved again."""

    key: str


class OldAlphaKept(NamedTuple):
    picture: str


Result: TypeAlias = Packed | Skipped | Unedited | OldAlphaKept | Error


class _Read(NamedTuple):
    wanted: Wanted
    texture: TextureRecord
    edit: Picture | None


class PackWorker:
    def __init__(self, folder: str, sources: Sequence[str], dumps: frozenset[str]) -> None:
        self._finder = OriginalFinder(folder, sources)
        self._dumps = dumps

    def match_dumps(self, wanted: list[Wanted], emulator: Emulator) -> list[tuple[str, str | None]]:
        """Each dump that is of one of the textures, with the setting that it shows, if it shows one."""
        matches = []
        try:
            textures = self._textures(wanted)
        except Error:  # `pack` reports it, where it matters
            return []
        for variant in chain.from_iterable(map(_with_each_palette, textures)):
            for name, setting in emulator.match_dumps(variant, self._dumps).items():
                matches.append((name, setting if emulator.uses_setting(variant) else None))
        return matches

    def pack(self, wanted: list[Wanted], emulator: Emulator) -> list[Result]:
        """The records of one texture's palettes must follow each other."""
        results: list[Result] = []
        try:
            textures = self._textures(wanted)
        except Error as error:
            return [error]
        for _, same in groupby(zip(wanted, textures, strict=True), lambda pair: pair[0].record["member"]):
            read = list(_read_edits(same, results))
            covered = {each.texture.layout.clut for each in read}
            for each in read:
                results += self._pack_texture(each, covered, emulator)
        return results

    def _textures(self, wanted: list[Wanted]) -> list[TextureRecord]:
        return self._finder.find([each.record for each in wanted]).textures

    def _pack_texture(self, read: _Read, covered: set[Clut | None], emulator: Emulator) -> Iterator[Packed | Skipped]:
        """And its CLUTs that are not `covered`, by a picture of their own or by an earlier one's recolouring."""
        wanted, texture, edit = read
        if problem := emulator.problem(texture):
            yield Skipped(problem)
            return
        others = [other for other in _with_each_palette(texture)[1:] if other.layout.clut not in covered]
        covered.update(other.layout.clut for other in others)
        for variant in (texture, *others):
            names_by_setting = {emulator.setting: emulator.names_to_write(variant)}
            for name, setting in emulator.match_dumps(variant, self._dumps).items() if self._dumps else ():
                if name not in names_by_setting[emulator.setting]:
                    names_by_setting.setdefault(setting, []).append(name)
            for setting, names in names_by_setting.items():
                rgba = _for_emulator(texture, variant, edit, wanted.alpha, emulator.with_setting(setting))
                yield Packed(names, png.encode_rgba(rgba), wanted.picture)


def _with_each_palette(texture: TextureRecord) -> list[TextureRecord]:
    others = map(texture.with_embedded_palette, range(len(texture.layout.cluts)))
    return [texture, *(other for other in others if other != texture)]


def _read_edits(pairs: Iterable[tuple[Wanted, TextureRecord]], results: list[Result]) -> Iterator[_Read]:
    """Those that cannot be read, or whose pixels are the export's, only add to `results`."""
    for wanted, texture in pairs:
        if wanted.picture is None:
            yield _Read(wanted, texture, None)
            continue
        try:
            meant = as_meant(read_picture(wanted.picture, is_flipped=wanted.is_flipped), texture, wanted.alpha)
        except Error as error:
            results.append(error)
            continue
        if meant.has_old_alpha:
            results.append(OldAlphaKept(wanted.picture))
        if meant.is_unedited:
            results.append(Unedited(records.key(wanted.record)))
        else:
            yield _Read(wanted, texture, meant.picture)


def _for_emulator(
    exported: TextureRecord, variant: TextureRecord, edit: Picture | None, alpha: Alpha, emulator: Emulator
) -> Rgba:
    if edit is None:
        return emulator.as_it_loads(variant, decode_level(variant.or_grey(), 0, "raw"))
    rgba = edit.rgba if variant is exported else _recoloured(edit.rgba, exported, variant, alpha)
    if alpha == "opaque":  # the picture never showed the texture's own
        own = resized(decode_level(variant.or_grey(), 0, "raw")[..., 3], rgba, smoothly=True)
        rgba = np.dstack([rgba[..., :3], own])
    elif variant.has_scalable_alpha and alpha == "scaled":
        rgba = emulator.with_its_alpha(variant, rgba)
    return emulator.as_it_loads(variant, rgba)


def _recoloured(rgba: Rgba, exported: TextureRecord, variant: TextureRecord, alpha: Alpha) -> Rgba:
    """Each pixel moves by as much as its entry differs between the two palettes."""
    old, new = texture_palette(exported, alpha), texture_palette(variant, alpha)
    nearest, stored = nearest_entries(rgba, old), resized(texture_indices(exported, 0), rgba, smoothly=False)
    indices = np.where((old[stored] == old[nearest]).all(axis=-1), stored, nearest)  # palettes repeat colours
    shifted: Rgba = (rgba + (new.astype(np.int16) - old)[indices]).clip(0, 255).astype(np.uint8)
    return shifted
