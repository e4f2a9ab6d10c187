"""Finds entries by their signatures, at any alignment, and containers at the starts of sectors."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gpudec._containers.container import SECTOR
from gpudec._containers.registry import containers
from gpudec._core.errors import CorruptError, UnreadableError, UnsupportedError
from gpudec._core.signature import LONGEST_LEAD_IN, Signature
from gpudec._core.span import Span
from gpudec._files.registry import FILE_TYPES, FILE_TYPES_BY_MAGIC
from gpudec._scan.recognise import container_at_sector

if TYPE_CHECKING:
    from gpudec._scan.search.tags import TagFinder

BLOCK = 1 << 20
_FIRST_WINDOW = 256  # after a match the next is likely to be near, so what is searched grows from this
_LOOK_AHEAD = 32  # the longest signature
_PADDED = re.compile(rb"\0*+(?=[^\0])")


class Signatures(NamedTuple):
    by_tag: dict[bytes, list[Signature]]
    tags: "TagFinder"
    at_tag: re.Pattern[bytes]
    after_zeros: re.Pattern[bytes]
    at_sector: re.Pattern[bytes]


def all_signatures() -> Signatures:
    """A compression's come first, as the tag of what it holds may be legible."""
    signatures = [container.signature for container in containers() if container.signature]
    signatures += [signature for file_type in FILE_TYPES for signature in file_type.signatures]
    sector_patterns = [container.sector_pattern for container in containers() if container.sector_pattern]
    return _compile(tuple(dict.fromkeys(signatures)), tuple(sector_patterns))


@lru_cache(maxsize=1)
def _compile(signatures: tuple[Signature, ...], sector_patterns: tuple[bytes, ...]) -> Signatures:
    from gpudec._scan.search.tags import TagFinder  # it loads ctypes, which a loose texture does not need

    by_tag = defaultdict(list)
    for signature in signatures:
        by_tag[signature.tag].append(signature)
    at_tag = b"|".join(re.escape(signature.tag) + signature.followed_by for signature in signatures)
    after_zeros = rb"\0*+ (?=" + at_tag + b")"
    flags = re.VERBOSE | re.DOTALL
    magics = b"(?:%s)" % b"|".join(map(re.escape, FILE_TYPES_BY_MAGIC))
    at_sector = re.compile(b"|".join(sector_patterns).replace(b"MAGIC", magics), re.DOTALL)
    return Signatures(
        dict(by_tag), TagFinder(by_tag), re.compile(at_tag, flags), re.compile(after_zeros, flags), at_sector
    )


class Search:
    """Matches start in `start:stop` of the span, and may run on past `stop`."""

    def __init__(self, signatures: Signatures, span: Span, start: int, stop: int) -> None:
        self.span = span  # it holds the block being searched, so that a match seldom touches the file again
        self.damage: list[tuple[int, UnreadableError]] = []  # where each stretch that was passed over starts, and why
        self._signatures = signatures
        self._stop = min(stop, span.size)
        self._floor = start  # nothing before it is free to be part of a match
        self._searched = start  # every candidate before it is known
        self._candidates: list[int] = []  # the nearest last
        self._window = _FIRST_WINDOW
        self._block, self._block_start, self._block_end = b"", start, start
        self._damage_end = -1

    def next_match(self) -> int | None:
        while self._candidates or self._find_candidates():
            position = self._candidates.pop()
            start = self._confirm(position) if position >= self._floor else None
            if start is not None:
                self._floor = position + 1
                return start
        return None

    def skip_to(self, end: int) -> None:
        """Past a true match's whole extent, or an archive's textures would be found twice."""
        self._floor = max(self._floor, end)
        self._window = _FIRST_WINDOW

    def skip_padding(self, position: int) -> int | None:
        """Moves past a match that ends here, and gives the first byte after it that is not 0, if that is near."""
        self.skip_to(position)
        if position >= self._stop:
            return None
        if position >= self._block_end:
            self._load_block(position)
        padded = _PADDED.match(self._block, position - self._block_start, self._block_end - self._block_start)
        return self._block_start + padded.end() if padded else None

    def _find_candidates(self) -> bool:
        while not self._candidates:
            start = max(self._searched, self._floor)
            if start >= self._stop:
                return False
            if start >= self._block_end:
                self._load_block(start)
            if self._block:
                self._search_block(start)
        return True

    def _load_block(self, start: int) -> None:
        """It ends where the image cannot be read. It is empty where it stands for such damage, or for padding."""
        self._block_start, self._block_end = start, min(start + BLOCK, self._stop)
        if (end := self.span.end_of_padding(start)) > start:
            self._block, self._block_end, self._searched = b"", end, end
            return
        try:
            self._block = self.span.read(start, self._block_end - start + _LOOK_AHEAD)
        except UnreadableError as error:
            bad_start, bad_end = error.start - self.span.start, error.end - self.span.start
            self._block = self.span.read(start, bad_start - start)
            if self._block:
                self._block_end = min(bad_start, self._block_end)
            else:
                if start != self._damage_end:
                    self.damage.append((start, error))
                self._block_end = self._floor = self._damage_end = max(bad_end, start + 1)
        self.span = self.span.holding(start, self._block)

    def _search_block(self, start: int) -> None:
        base, block = self._block_start, self._block
        # In a pack, only padding lies between two entries.
        adjacent = self._window == _FIRST_WINDOW and self._signatures.after_zeros.match(block, start - base)
        if adjacent and base + adjacent.end() < self._block_end:
            self._candidates = [base + adjacent.end()]
            self._searched = self._candidates[0] + 1
            return
        end = min(start + self._window, self._block_end)
        places, is_signature = (
            self._signatures.tags.places_in(block, start - base, end - base),
            self._signatures.at_tag.match,
        )
        self._candidates += [base + place for place in places if is_signature(block, place)]
        sector_starts = range(start + -(self.span.start + start) % SECTOR, end, SECTOR)
        self._candidates += [at for at in sector_starts if self._signatures.at_sector.match(block, at - base)]
        self._candidates.sort(reverse=True)
        self._searched, self._window = end, min(self._window * 4, BLOCK)

    def _confirm(self, position: int) -> int | None:
        """Where the entry starts, if the candidate is one."""
        rest = self.span.part(position)
        signatures = self._signatures.by_tag.get(rest.read(0, 4))
        if signatures is None:
            return position if container_at_sector(rest) else None
        for signature in signatures:
            start = position - signature.tag_offset
            try:
                if start >= self._floor and signature.is_likely(self.span.part(start)):
                    return start - self._lead_in(signature, start)
            except (CorruptError, UnsupportedError):
                continue
        return None

    def _lead_in(self, signature: Signature, position: int) -> int:
        if signature.lead_in is None:
            return 0
        count = min(LONGEST_LEAD_IN, position - self._floor)
        return signature.lead_in(self.span.part(position - count), count)
