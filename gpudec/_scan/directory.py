"""An archive's members, with their member paths and as far as each can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from gpudec._core.errors import CorruptError, located
from gpudec._core.names import member_steps
from gpudec._core.origin import join_member
from gpudec._core.span import Layer, Listed
from gpudec._scan.context import Found, ParentArchive, ScanContext, Unread
from gpudec._scan.extents import Verdict, check_extents
from gpudec._scan.legacy import went_by_number
from gpudec._scan.member_filter import MemberFilter, paths_down_to


class Directory:
    """It keeps none of the archive's bytes, so it is cheap to keep."""

    def __init__(self, parent: ParentArchive) -> None:
        self.listing = parent.archive.read_directory(parent.span)
        self.names = [member.name for member in self.listing.members]
        self._steps = member_steps(self.names, [member.own_number for member in self.listing.members])
        self._former_steps = member_steps(self.listing.dropped_names)
        self._verdicts = check_extents(self.listing, parent.span)
        self._answers_to_numbers = went_by_number(self.listing.detail)

    def list_members(self, parent: ParentArchive, wanted: MemberFilter) -> Iterator[Found]:
        budget = parent.context.budget
        for number in self._numbers_to_try(parent.context.member, wanted):
            member = self.listing.members[number]
            step = self._wanted_step(parent, number, wanted) if member.size or member.problem else None
            if step is None:
                continue
            context, verdict = self._context(parent, number, step), self._verdicts.get(number, Verdict(member.size))
            if verdict.error:
                yield located(verdict.error, context.origin(parent.span.part(member.start)))
                context = context.as_reported()
            if verdict.is_repeat and not budget.may_repeat:
                continue  # only the first refusal is worth an error
            try:
                if verdict.is_repeat:
                    budget.spend_on_repeat(member.size)
            except CorruptError as error:
                yield located(error, context.origin(parent.span.part(member.start)))
                continue
            yield self._unread(parent, number, context)

    def empty_members(self, parent: ParentArchive) -> list[Unread]:
        """Without the slots that are merely unused."""
        members = enumerate(self.listing.members)
        return [self.member(parent, n) for n, member in members if member.name and not (member.size or member.problem)]

    def member(self, parent: ParentArchive, number: int) -> Unread:
        return self._unread(parent, number, self._context(parent, number, self._steps[number]))

    def _steps_of(self, number: int) -> list[str]:
        """Today's, and then any that an earlier release gave it."""
        steps = [self._steps[number], f"#{number}"] if self._answers_to_numbers else [self._steps[number]]
        return steps + self._former_steps[number : number + 1]

    @cached_property
    def _numbers_by_path(self) -> dict[str, list[int]]:
        """Under each member's steps, and under the folders in those."""
        numbers = defaultdict(list)
        for number in range(len(self.names)):
            for step in self._steps_of(number):
                for path in paths_down_to(step):
                    numbers[path if path == step else f"{path}/"].append(number)
        return numbers

    def _numbers_to_try(self, own_path: str, wanted: MemberFilter) -> Iterable[int]:
        """A job may ask a large archive for a few members at a time, again and again."""
        if wanted.includes(own_path):
            return range(len(self.names))
        paths = [path for asked in wanted.paths_in(own_path) for path in (*paths_down_to(asked), f"{asked}/")]
        return sorted({number for path in paths for number in self._numbers_by_path.get(path, ())})

    def _wanted_step(self, parent: ParentArchive, number: int, wanted: MemberFilter) -> str | None:
        for step in self._steps_of(number):
            if wanted.may_be_in(join_member(parent.context.member, step)):
                return step
        return None

    def _context(self, parent: ParentArchive, number: int, step: str) -> ScanContext:
        outer = parent.context
        path = join_member(outer.member, step)
        return ScanContext(outer.source, outer.budget, self.names[number], parent, number, path, outer.depth)

    def _unread(self, parent: ParentArchive, number: int, context: ScanContext) -> Unread:
        member = self.listing.members[number]
        size = self._verdicts[number].size if number in self._verdicts else member.size
        span = parent.span
        if member.layer and size < member.size:  # part of a packed member is no use
            return Unread(span.part(member.start, 0), context)
        if member.layer:  # it may have to find out itself where it ends
            size = member.layer.size
        former_step = self._former_steps[number] if self._former_steps else ""
        listed = Listed(number, span.start + member.start, size, context.member, former_step)
        layer = Layer(parent.archive, span.start, span.size, self.listing.detail, 0, listed, parent.context.member)
        return Unread(span.into_member(layer), context, member.layer, member.is_packed)
