"""Some games ignore the directory, and keep places and sizes in their program. There are only signs of that."""

import re
from functools import cached_property

from gpudec._containers.container import SECTOR, Listing
from gpudec._containers.placing import count_zeros
from gpudec._core.errors import UnreadableError
from gpudec._core.format import divide_up
from gpudec._core.span import Span

_PROGRAM_NAME = re.compile(r"[A-Z]{4}_\d{3}\.\d\d|1ST_READ\.BIN", re.IGNORECASE)  # the PS2's and the Dreamcast's
_LARGEST_PROGRAM = 32 << 20
_NEAR = 16  # bytes
_PROBED_EVERY = 1 << 20


class SectorAddressing:
    def __init__(self, span: Span, listing: Listing, origin: int) -> None:
        self._span = span
        self._listing = listing
        self._origin = origin

    def sign_for(self, start: int, size: int) -> str | None:
        sector = ((start - self._origin) // SECTOR % (1 << 32)).to_bytes(4, "little")
        sizes = [each.to_bytes(4, "little") for each in (size, divide_up(size, SECTOR))]
        for name, program in self._programs.items():
            for match in re.finditer(re.escape(sector), program):
                at = match.start()
                words = [
                    program[place : place + 4] for place in range(max(at - _NEAR, 0), at + _NEAR + 1, 4) if place != at
                ]
                if at % 4 == 0 and any(each in words for each in sizes):
                    return f"the program {name} seems to hold its sector and size"
        return "much of the disc's data is in no directory" if self._is_mostly_unlisted else None

    @cached_property
    def _programs(self) -> dict[str, bytes]:
        programs = [member for member in self._listing.members if _PROGRAM_NAME.fullmatch(member.name)]
        return {each.name: self._span.read(each.start, min(each.size, _LARGEST_PROGRAM)) for each in programs[:2]}

    @cached_property
    def _is_mostly_unlisted(self) -> bool:
        """By a sector of each megabyte: zeros are only filler."""
        probes = [
            at for start, end in self._listing.unlisted for at in range(start + _PROBED_EVERY, end, _PROBED_EVERY)
        ]
        unlisted = _PROBED_EVERY * sum(map(self._has_data_at, probes))
        return 3 * unlisted > sum(member.size for member in self._listing.members)

    def _has_data_at(self, position: int) -> bool:
        sector = self._span.part(position, SECTOR)
        try:
            return count_zeros(sector) < sector.size
        except UnreadableError:
            return False
