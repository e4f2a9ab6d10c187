"""Member paths that an earlier release printed for bytes that have a better one now. They stay valid."""

from typing import NamedTuple

from gpudec._core.origin import join_member
from gpudec._core.span import Span


class Searched(NamedTuple):
    """Bytes that were once searched as they are, so that all in them was named by its offset."""

    member: str
    start: int
    layer_count: int

    def offset_of(self, span: Span) -> int | None:
        """None if compression lies between."""
        position: int | None = span.start
        for layer in reversed(span.layers[self.layer_count :]):
            if layer.member:
                continue
            packed = None if position is None else layer.packing.packed_position(layer, position)
            position = None if packed is None else layer.start + packed
        return None if position is None else position - self.start


class FormerPath(NamedTuple):
    member: str
    searched: Searched | None = None

    def step_in(self, step: str, span: Span) -> "FormerPath":
        """Of something inside, which now has this step and starts where the span does."""
        offset = self.searched.offset_of(span) if self.searched else None
        if self.searched is None or offset is None:
            return FormerPath(join_member(self.member, step))
        return FormerPath(join_member(self.searched.member, f"@{offset:#x}"), self.searched)


def as_searched(former: FormerPath | None, member: str, span: Span) -> FormerPath:
    """The former path of a span that was searched, though it can be read now."""
    if former and former.searched and former.searched.offset_of(span) is not None:
        return former  # so was what lies around it
    member = former.member if former else member
    return FormerPath(member, Searched(member, span.start, len(span.layers)))


def release_of(container: str) -> int:
    """That first read such files. Where two textures want one output name, that of the earlier release gets it."""
    if container in ("svr", "svm", "3df"):
        return 1
    return 2 if container in ("tim2", "pvr", "pvm", "gvr", "gvm") else 3
