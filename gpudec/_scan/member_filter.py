"""The members that a scan was asked for, so that it can leave the rest unread."""

import re
from collections import defaultdict
from collections.abc import Iterable

_OFFSET_STEP = re.compile(r"@(0x[0-9a-f]+)")


class MemberFilter:
    """Each member takes in all that is inside it. The empty one is everything."""

    def __init__(self, members: Iterable[str] = ("",)) -> None:
        self._members = set(members)
        self.is_everything = "" in self._members
        self._on_the_way = {""}
        self._offsets: defaultdict[str, set[int]] = defaultdict(set)
        self._inside: defaultdict[str, list[str]] = defaultdict(list)
        for member in self._members:
            self._inside[""].append(member)
            for path in paths_down_to(member):
                self._inside[path].append(member[len(path) + 1 :])
                self._on_the_way.add(path)
                around, _, step = path.rpartition("/")
                if match := _OFFSET_STEP.fullmatch(step):
                    self._offsets[around].add(int(match[1], 16))

    def includes(self, member: str) -> bool:
        return self.is_everything or not self._members.isdisjoint(paths_down_to(member))

    def may_be_in(self, member: str) -> bool:
        return self.is_everything or member in self._on_the_way or self.includes(member)

    def paths_in(self, member: str) -> list[str]:
        """Those that were asked for inside it, as seen from there."""
        return self._inside.get(member, [])

    def offsets_in(self, member: str) -> list[int]:
        """The offsets of the search matches that were asked for directly inside it."""
        return sorted(self._offsets.get(member, ()))


def paths_down_to(member: str) -> list[str]:
    steps = member.split("/")
    return ["/".join(steps[:count]) for count in range(1, len(steps) + 1)]
