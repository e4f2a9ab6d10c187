"""The patch of Universal Dreamcast Patcher: a ZIP with an xdelta for each changed file. It builds a new disc."""

import io
from collections import defaultdict
from collections.abc import Sequence
from typing import cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from gpudec._containers.container import SECTOR
from gpudec._containers.discs.cd.tracks import HIGH_DENSITY_AREA
from gpudec._containers.discs.iso.container import Iso9660
from gpudec._containers.discs.iso.volumes import Volume
from gpudec._containers.rebuild import Rebuild
from gpudec._core.errors import UnsupportedError, located
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._edit import xdelta
from gpudec._edit.layers import changed_members
from gpudec._edit.replacements import AnyEdit

_BOOT_MARK = b"SEGA SEGAKATANA"
_NO_DREAMCAST_FILE = "it is in no file of a Dreamcast disc, so a DCP cannot hold it; use --patch-format xdelta"


def make_dcp(source: Span, edits: Sequence[AnyEdit], rebuild: Rebuild) -> bytes:
    depth = _depth_of_volume(edits[0].origin)
    layers, disc = edits[0].origin.layers[: depth + 1], source
    for edit in edits:
        if _depth_of_volume(edit.origin) != depth or edit.origin.layers[depth].start != layers[depth].start:
            raise located(UnsupportedError(_NO_DREAMCAST_FILE), edit.origin)
    for layer in layers[:depth]:
        disc = layer.open(disc)
    image = layers[depth].container_in(disc)
    names = _names_by_extent(image, edits[0].origin)

    contents = io.BytesIO()
    with ZipFile(contents, "w") as archive:
        for member in changed_members(disc, edits, rebuild):
            extent = member.listed.start - image.start, member.listed.size
            if extent not in names:
                raise located(UnsupportedError(_NO_DREAMCAST_FILE), member.origin)
            if member.is_resized:
                rebuild.note_size(member, "which needs no room in a DCP")
            if patch := xdelta.from_changes(image.part(*extent), member.edited):
                for name in names[extent]:
                    archive.writestr(ZipInfo(f"{name}.xdelta"), patch, ZIP_DEFLATED)
    return contents.getvalue()


def _depth_of_volume(origin: Origin) -> int:
    """It must be the first archive."""
    for depth, layer in enumerate(origin.layers):
        if layer.member and isinstance(layer.packing, Iso9660):
            return depth
        if layer.member:
            break
    raise located(UnsupportedError(_NO_DREAMCAST_FILE), origin)


def _names_by_extent(image: Span, origin: Origin) -> dict[tuple[int, int], list[str]]:
    """Of the game's own volume, which is the last."""
    listing = Iso9660().read_directory(image)
    volumes = cast(tuple[Volume, ...], listing.detail)
    start, own_origin = volumes[-1]
    is_gd_rom = start - own_origin == HIGH_DENSITY_AREA * SECTOR
    if not is_gd_rom and image.read(start, len(_BOOT_MARK)) != _BOOT_MARK:
        raise located(UnsupportedError(_NO_DREAMCAST_FILE), origin)
    names = defaultdict(list)
    for member in listing.members:
        if member.start > start or not is_gd_rom:
            names[member.start, member.size].append(member.name.removeprefix(f"VOLUME{len(volumes)}/"))
    return names
