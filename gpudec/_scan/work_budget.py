"""The work that one source may cause. Nesting multiplies, so a limit on each member is not enough."""

from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.limits import MAX_EXPANDED


class WorkBudget:
    __slots__ = ("_left_for_repeats", "source_size", "spent_on_expansion")

    def __init__(self, source_size: int) -> None:
        self.source_size = source_size
        self.spent_on_expansion = 0
        self._left_for_repeats = (4 << 20) + 4 * source_size  # bytes that are read again, as when two entries list them

    @property
    def may_expand(self) -> bool:
        return self.spent_on_expansion <= MAX_EXPANDED + 128 * self.source_size

    @property
    def may_repeat(self) -> bool:
        return self._left_for_repeats >= 0

    def add_to_source(self, size: int) -> None:
        """For a sheet's tracks."""
        self.source_size += size
        self._left_for_repeats += 4 * size

    def note_overrun(self, size: int) -> None:
        """An entry reached so far past the stretch that was being searched, so those bytes will be read again."""
        self._left_for_repeats -= size

    def spend_on_repeat(self, size: int) -> None:
        self._left_for_repeats -= max(size, 4096)
        if not self.may_repeat:
            raise CorruptError("too many entries share the same bytes; the rest of those are skipped")

    def spend_on_expansion(self, size: int) -> None:
        self.spent_on_expansion += size
        if not self.may_expand:
            raise UnsupportedError(
                "the file expands past the limit for its size; the rest of its compressed data is skipped"
            )
