"""The padding behind a compressed entry, into which an edit may grow. Positions count in the layer around it."""

from collections.abc import Callable
from typing import NamedTuple

from gpudec._containers.compression import Compression
from gpudec._containers.container import SECTOR
from gpudec._core.format import round_up
from gpudec._core.origin import Origin
from gpudec._core.span import Change, Layer
from gpudec._scan.context import ParentArchive, Unread
from gpudec._scan.members import members_around


class Room(NamedTuple):
    end: int
    resize: Callable[[int], list[Change]]  # what the directory needs, once the entry has this end


def find_room(origin: Origin, outer_layers: tuple[Layer, ...], layer: Layer) -> Room | None:
    end = layer.start + layer.size
    around = [
        each
        for each in members_around(origin)
        if each.span.layers == outer_layers and each.span.start <= layer.start < each.span.start + each.span.size
    ]
    if not around:
        return None
    member = around[-1]
    member_end = member.span.start + member.span.size
    listed = _room_in_archive(member)
    if end == member_end and (layer.start == member.span.start or _states_its_size(layer)):
        return listed
    if not _states_its_size(layer):  # then a directory that cannot be read must state it
        return None
    sector_end = member.span.start + round_up(end - member.span.start, SECTOR)
    return Room(min(sector_end, member_end), lambda _: [])


def _states_its_size(layer: Layer) -> bool:
    return isinstance(layer.packing, Compression) and layer.packing.states_its_size


def _room_in_archive(member: Unread) -> Room | None:
    parent, number = member.context.parent, member.context.number
    if not isinstance(parent, ParentArchive) or number is None or member.context.is_hit:
        return None
    archive, span, _ = parent
    listing = archive.read_directory(span)
    listed = listing.members[number]
    if not listed.size_fields or (span.start + listed.start, listed.size) != (member.span.start, member.span.size):
        return None

    def resize(end: int) -> list[Change]:
        changes = archive.resize(span, listing, listed, end - member.span.start)
        return [Change(span.start + offset, data) for offset, data in changes]

    return Room(span.start + archive.end_of_room(span, listing, listed), resize)
