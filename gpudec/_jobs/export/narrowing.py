"""For --only and --filter: learns from the list of textures, which may be cached, what an export must read at all."""

import re
from collections import defaultdict

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._jobs.listener import Listener
from gpudec._project.names import fingerprint, safe_step, wanted_name
from gpudec._scan.cache.use import is_worth_caching
from gpudec._scan.selection import WHOLE, Selection

_REPORT_EVERY = 256  # items
_ADDITION = re.compile(r"[.~#].*", re.DOTALL)  # by which names that start alike are told apart


def is_worth_narrowing(selection: Selection) -> bool:
    if selection.cache == "off" or not (selection.only or selection.filter) or selection.picked is not None:
        return False
    roots = selection.roots()
    can_be_read_twice = all(root.members == WHOLE and (root.is_folder or fs.isfile(root.path)) for root in roots)
    return can_be_read_twice and any(is_worth_caching(root.path) for root in roots)


def narrowed(selection: Selection, listener: Listener) -> Selection:
    """To what is wanted, and whatever could take its name. The listener's tally gets every file."""
    needed: defaultdict[str, list[str]] = defaultdict(list)
    wanted_families: set[int] = set()
    others: list[tuple[str, str, set[int]]] = []
    for number, (item, path, is_wanted) in enumerate(selection.everything(listener.tally)):
        source, member = source_and_member(item)
        families = _name_families(item, path) if isinstance(item, TextureRecord) else set()
        if is_wanted and isinstance(item, TextureRecord | Error):
            needed[source].append(member)
            wanted_families |= families
        elif families:
            others.append((source, member, families))
        if number % _REPORT_EVERY == 0 and not isinstance(item, Error):
            listener.reached(source, item.origin.rough_position, 0)

    while rivals := [each for each in others if not wanted_families.isdisjoint(each[2])]:
        others = [each for each in others if wanted_families.isdisjoint(each[2])]
        for source, member, families in rivals:
            needed[source].append(member)
            wanted_families |= families
    return selection.needing(dict(needed))


def _name_families(texture: TextureRecord, path: str) -> set[int]:
    """Two textures can want one name only if they share one of these."""
    name = wanted_name(texture.origin, path)
    stems = {_ADDITION.sub("", name.stem), _ADDITION.sub("", name.leaf)}
    return {fingerprint(name.folder + safe_step(stem[:50])) for stem in stems}
