"""A worker's side of a texture pack: from an export's records to replacements' files, each with its names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np

from gpudec._consoles.decode import decode_level, texture_indices, texture_palette
from gpudec._consoles.emulator import Emulator
from gpudec._consoles.quantise import nearest_entries
from gpudec._consoles.registry import emulator_for
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error
from gpudec._core.layout import Clut
from gpudec._core.texture import TextureRecord
from gpudec._edit.editors import as_meant
from gpudec._edit.picture import Picture, resized
from gpudec._jobs.texture_pack.dump_index import DumpIndex
from gpudec._jobs.texture_pack.dumps import DumpFinder, DumpTarget, Sighting, read_dump
from gpudec._jobs.texture_pack.shaping import Area, shaped
from gpudec._pictures import dds, png
from gpudec._pictures.mips import chain_that_respects_alpha, complete_chain
from gpudec._pictures.reading import read_picture
from gpudec._project import records
from gpudec._project.originals import OriginalFinder
from gpudec._project.records import Record

_USE_DUMPS = "run the game with the emulator's dumping on, and give that folder to --dumps"
_SHARES_ITS_NAME = f"its codebook is small, and the only name that it has is another texture's too; {_USE_DUMPS}"
_IS_GREY = "its palette is unknown, and its grey picture would turn the game's grey; export it with --palette"


class Wanted(NamedTuple):
    record: Record
    picture: str | None  # where its bytes differ from the export's
    alpha: Alpha  # that the picture was written with
    is_flipped: bool = False
    is_upscaled: bool = False
    dumps: Sequence[DumpTarget] = ()  # that its pixels matched


class Packed(NamedTuple):
    names: list[str]
    levels: list[bytes]  # the main file, and those of any mips
    picture: str | None  # None if it was not edited
    is_first: bool  # of those that one texture gives with one palette


class Skipped(NamedTuple):
    reason: str


class Unedited(NamedTuple):
    """It was only saved again."""

    key: str


class OldAlphaKept(NamedTuple):
    picture: str


class ForAnyPalette(NamedTuple):
    """It was exported grey."""

    picture: str


Result: TypeAlias = Packed | Skipped | Unedited | OldAlphaKept | ForAnyPalette | Error


class NameMatch(NamedTuple):
    name: str
    setting: str | None  # that it shows, if it shows one


class PixelMatch(NamedTuple):
    source: str
    member: str
    sighting: Sighting


class _Read(NamedTuple):
    wanted: Wanted
    texture: TextureRecord
    edit: Picture | None


class _Target(NamedTuple):
    setting: str
    area: Area
    dump: str | None = None  # to pad it with


class PackWorker:
    def __init__(self, folder: str, sources: Sequence[str], dumps: frozenset[str], suffix: str) -> None:
        self._finder = OriginalFinder(folder, sources)
        self._dumps = dumps
        self._suffix = suffix
        self._dump_finder: DumpFinder | None = None
        self._shared_names: frozenset[str] = frozenset()

    def look_for(self, index: DumpIndex) -> None:
        self._dump_finder = DumpFinder(index)

    def avoid(self, shared_names: frozenset[str]) -> None:
        self._shared_names = shared_names

    def weak_names(self, wanted: list[Wanted], emulator: Emulator) -> list[tuple[str, str]]:
        """Each with the hash of its texture's content."""
        textures = self._textures_if_there(wanted)
        return [(name, texture.content_hash()) for texture in textures if (name := emulator.weak_name(texture))]

    def match_dumps(self, wanted: list[Wanted], emulator: Emulator) -> list[NameMatch | PixelMatch]:
        assert self._dump_finder is not None
        matches: list[NameMatch | PixelMatch] = []
        for (record, *_), texture in zip(wanted, self._textures_if_there(wanted), strict=False):
            for variant in _with_each_palette(texture):
                for name, setting in emulator.match_dumps(variant, self._dumps).items():
                    matches.append(NameMatch(name, setting if emulator.uses_setting(variant) else None))
                for sighting in self._dump_finder.sightings_in(variant, emulator):
                    matches.append(PixelMatch(record["source"], record["member"], sighting))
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

    def _textures_if_there(self, wanted: list[Wanted]) -> list[TextureRecord]:
        try:
            return self._textures(wanted)
        except Error:  # `pack` reports it, where it matters
            return []

    def _pack_texture(self, read: _Read, covered: set[Clut | None], emulator: Emulator) -> Iterator[Result]:
        """And its CLUTs that are not `covered`, by a picture of their own or by an earlier one's recolouring."""
        wanted, texture, edit = read
        problem = self._problem(texture, emulator)
        if texture.needs_palette and not problem:
            if edit is None or wanted.picture is None:
                problem = _IS_GREY
            else:
                yield ForAnyPalette(wanted.picture)
        others = [other for other in _with_each_palette(texture)[1:] if other.layout.clut not in covered]
        covered.update(other.layout.clut for other in others)
        packed: list[Packed] = []
        for variant in (texture, *others):
            try:
                targets = self._targets(variant, wanted, emulator, has_own_names=not problem)
                for number, (target, names) in enumerate(targets.items()):
                    rgba = _for_emulator(texture, variant, edit, wanted.alpha, emulator.with_setting(target.setting))
                    files = self._encode(_shaped_for(target, rgba, emulator), variant, emulator)
                    packed.append(Packed(names, files, wanted.picture, is_first=number == 0))
            except Error as error:
                yield error
        yield from packed if packed or not problem else [Skipped(problem)]

    def _problem(self, texture: TextureRecord, emulator: Emulator) -> str | None:
        """With what to do about it."""
        problem, own_emulator = emulator.problem(texture), emulator_for(texture)
        if problem is None:
            is_shared = self._shared_names and self._shared_names.issuperset(emulator.names_to_write(texture))
            return _SHARES_ITS_NAME if is_shared else None
        if texture.layout.format.console != emulator.console:
            return f"{problem}; " + (
                f"pack it with --for {own_emulator.name}" if own_emulator else "put it back with `gpudec import`"
            )
        return problem if texture.needs_palette else f"{problem}; {_USE_DUMPS}"

    def _targets(
        self, texture: TextureRecord, wanted: Wanted, emulator: Emulator, *, has_own_names: bool
    ) -> dict[_Target, list[str]]:
        """Each picture that is to be made of it, with its names."""
        targets: defaultdict[_Target, list[str]] = defaultdict(list)
        whole = Area(0, 0, *emulator.declared_size(texture), texture.width, texture.height)
        if has_own_names:
            names = targets[_Target(emulator.setting, whole)] = emulator.names_to_write(texture)
            for name, setting in emulator.match_dumps(texture, self._dumps).items() if self._dumps else ():
                if name not in names:
                    targets[_Target(setting, whole)].append(name)
        for name, path, area, content_hash in wanted.dumps:
            if content_hash == texture.content_hash():
                setting = next(iter(emulator.settings_in([name])), emulator.setting)
                targets[_Target(setting, area, path if area.is_padded else None)].append(name)
        return targets

    def _encode(self, rgba: Rgba, texture: TextureRecord, emulator: Emulator) -> list[bytes]:
        if self._suffix == ".png" and not emulator.loads_mip_files:
            return [png.encode_rgba(rgba)]
        format = texture.layout.format
        alpha_is_the_colour = format.alpha.bits and format.alpha == format.channels[0]
        levels = complete_chain([rgba]) if alpha_is_the_colour else chain_that_respects_alpha(rgba)
        if self._suffix == ".png":
            return list(map(png.encode_rgba, levels))
        is_whole_blocks = rgba.shape[0] % 4 == 0 and rgba.shape[1] % 4 == 0  # which the emulators ask of BC7
        return [dds.encode_bc7(levels) if is_whole_blocks else dds.encode(levels)]


def _shaped_for(target: _Target, rgba: Rgba, emulator: Emulator) -> Rgba:
    """From and to a picture as the emulator loads it."""
    rows = slice(None, None, -1 if emulator.is_upside_down else 1)
    return shaped(rgba[rows], target.area, read_dump(target.dump, emulator) if target.dump else None)[rows]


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
            picture = read_picture(wanted.picture, is_flipped=wanted.is_flipped)
            if wanted.is_upscaled and picture.has_alpha and picture.rgba[..., 3].min() == 255:
                picture = picture._replace(has_alpha=False)  # some fill in what they lose
            meant = as_meant(picture, texture, wanted.alpha)
        except Error as error:
            results.append(error)
            continue
        if meant.has_old_alpha and not wanted.is_upscaled:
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
