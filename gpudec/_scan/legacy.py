"""All that only an earlier release needs: the member paths that it printed, and its right to an output name.

Earlier releases searched some containers that are read now, so they named what is in them by offset. They took a pack
for a single texture where they knew only its first entry. The first release missed the names in some AFS files, and
went by number; and two releases took junk there for names. Those paths stay valid, and a folder that holds one
keeps it.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from gpudec._containers.container import Container
from gpudec._containers.registry import base_name
from gpudec._core.origin import Origin, join_member
from gpudec._core.span import Layer
from gpudec._core.texture import TextureRecord

# By which release each type of file was first read. Any other came with this one, or with a plug-in.
_RELEASES = {"svr": 1, "svm": 1, "3df": 1, "tim2": 2, "pvr": 2, "pvm": 2, "gvr": 2, "gvm": 2}
_THIS_RELEASE = 3
_ALWAYS_READ = ("afs", "binpac", "zip", "cvm")  # archives
_FIRST_ENTRY = "@0x0"
_OFFSET_OR_NUMBER = re.compile(r"(@0x[0-9a-f]+|#\d+)(/|\Z)", re.IGNORECASE)
_FIRST_OFFSET = re.compile(r"/?@(0x[0-9a-f]+)(?=/|\Z)")


def may_have_to_yield_its_name(texture: TextureRecord) -> bool:
    return _release_of(texture) > 1


def has_right_to_name(texture: TextureRecord, over: TextureRecord) -> bool:
    """`b.pvr` comes before `b.svr`, but must not take the name that the SVR got before PVR could be read."""
    return _release_of(texture) < _release_of(over)


def may_name_a_legacy_member(patterns: Iterable[str]) -> bool:
    return any(map(_OFFSET_OR_NUMBER.search, patterns))


def went_by_number(archive_detail: object) -> bool:
    return getattr(archive_detail, "has_misplaced_names", False)


def legacy_members(origin: Origin) -> list[str]:
    """The other member paths that it may have had. It does no harm that some were never printed."""
    paths = [origin.member]
    for depth, layer in reversed(list(enumerate(origin.layers))):  # so that each path still starts as today's does
        if layer.member and went_by_number(layer.detail):
            paths += _replace_start(paths, layer.member.path, join_member(layer.path, f"#{layer.member.number}"))
        if layer.member and layer.member.former_step:
            paths += _replace_start(paths, layer.member.path, join_member(layer.path, layer.member.former_step))
        if _may_have_been_searched(origin.layers, depth):
            paths += _replace_start(paths, *_as_found_by_search(origin, depth))
    if _FIRST_ENTRY in (steps := origin.member.split("/")):
        steps.remove(_FIRST_ENTRY)
        paths.append("/".join(steps))
    return [path for path in dict.fromkeys(paths) if path != origin.member]


def legacy_origin(origin: Origin, member: str) -> Origin:
    """What the search finds has no name, but a lone texture had that of its file."""
    was_lone = origin.member == join_member(member, _FIRST_ENTRY)
    return Origin(origin.source, member, base_name(member or origin.source) if was_lone else origin.name)


def as_first_entry(member: str) -> list[str]:
    """What its path may be today, if a file on that path has turned out to be a pack."""
    steps = member.split("/") if member else []
    return ["/".join([*steps[:place], _FIRST_ENTRY, *steps[place:]]) for place in range(len(steps) + 1)]


def positions_of_raw_offsets(layer: Layer, offsets: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Offsets once counted in an image's raw sectors. Each comes with where that is in the sectors' data."""
    for offset in offsets:
        if (position := layer.packing.unpacked_position(layer, offset)) is not None:
            yield offset, position


def relative_paths_to_try(absolute: str, export_folder: str) -> list[str]:
    """The first manifests had no relative paths. So: each tail of the path, under each folder around the export."""
    steps = absolute.replace("\\", "/").split("/")[1:]
    tails = ["/".join(steps[first:]) for first in range(len(steps))]
    return ["../" * up + tail for up in range(1, export_folder.count(os.sep) + 1) for tail in tails]


def _release_of(texture: TextureRecord) -> int:
    return _RELEASES.get(texture.layout.container, _THIS_RELEASE)


def _may_have_been_searched(layers: Sequence[Layer], depth: int) -> bool:
    layer = layers[depth]
    was_found_by_search = layer.member is not None and layer.path != _contents_of(layers[:depth])[0]
    is_newer = layer.member is not None and cast(Container, layer.packing).name not in _ALWAYS_READ
    has_sectors = type(layer.packing).__name__ == "Sectors"
    return was_found_by_search or is_newer or has_sectors or getattr(layer.detail, "has_space_in_magic", False)


def _as_found_by_search(origin: Origin, depth: int) -> tuple[str, str]:
    """The innermost thing that searching there would have met: its path today, and its path by offset."""
    layers = origin.layers
    for end, layer in enumerate(layers[depth:], depth):
        if not layer.member and type(layer.packing).__name__ != "Sectors":  # no search sees into this
            path, position = layer.path or _contents_of(layers[:end])[0], layer.start
            break
    else:
        end, (path, position) = len(layers), _contents_of(layers)
        if step := _FIRST_OFFSET.match(origin.member, len(path)):
            path, position = path + step[0], position + int(step[1], 16)
    searched_path, searched_start = _contents_of(layers[:depth])
    stored_at = Origin(origin.source, layers=layers[depth:end], start=position).file_offset()
    return path, path if stored_at is None else join_member(searched_path, f"@{stored_at - searched_start:#x}")


def _contents_of(layers: Sequence[Layer]) -> tuple[str, int]:
    """The member path and the start of what the last of them holds."""
    paths = [layer.member.path if layer.member else layer.path for layer in layers]
    innermost = layers[-1].member if layers else None
    return max(paths, key=len, default=""), innermost.start if innermost else 0


def _replace_start(paths: Sequence[str], old: str, new: str) -> list[str]:
    rests = [path[len(old) :].removeprefix("/") for path in paths if not old or f"{path}/".startswith(f"{old}/")]
    return [join_member(new, rest) if rest else new for rest in rests]
