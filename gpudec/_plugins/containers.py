"""Plug-ins' archives and compressions, as the containers that a scan and a patch know."""

from collections.abc import Sequence
from typing import Any

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression, Expansion
from gpudec._containers.container import Container, Listing, Member
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Change, Edited, Piece
from gpudec._core.errors import Error, UnsupportedError
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.span import Layer, Span
from gpudec._plugins import interface
from gpudec._plugins.blame import Method
from gpudec._plugins.data import FileData, checked_extent, checked_name
from gpudec._plugins.registry import LOADED, PluginKey


class PluginContainer(Container):
    def __init__(self, key: PluginKey) -> None:
        self.key = key
        self.name = key.name

    def recognises(self, head: bytes, span: Span) -> bool:
        """Plug-ins are asked apart, with the file's name."""
        return False

    def _has(self, optional_method: str) -> bool:
        base = getattr(getattr(interface, self.key.kind), optional_method)
        return self.key in LOADED and getattr(type(LOADED[self.key].plugin), optional_method) not in (base, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PluginContainer) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)


class PluginCompression(PluginContainer, Compression):
    """Nothing tells where its stream ends, so it takes its whole file."""

    @property
    def patch_refusal(self) -> str | None:  # type: ignore[override]
        return None if self._has("compress") else f"the plug-in {self.key.name} has no `compress`"

    def expand(self, packed: Span) -> Expansion:
        if packed.size > MAX_EXPANDED:
            raise UnsupportedError(f"its {packed.size:,} bytes are past the limit of {MAX_EXPANDED >> 20} MiB")
        plain = Method(self.key, "expand").call(bytes, packed.read(0, packed.size))
        if len(plain) > MAX_EXPANDED:
            problem = UnsupportedError(f"it expands past the limit of {MAX_EXPANDED >> 20} MiB")
            return Expansion(b"", packed.size, problem, discarded=len(plain))
        return Expansion(plain, packed.size)

    def compress(self, plain: bytes, original: bytes) -> bytes:
        """A shorter stream keeps the old size, if zeros behind it do no harm."""
        method = Method(self.key, "compress")
        stream = method.call(bytes, plain, original)
        for candidate in dict.fromkeys([stream.ljust(len(original), b"\0"), stream]):
            if self.peek(Span.from_bytes(candidate)) == plain:
                return candidate
        raise method.fault("what `compress` returned does not expand to what it was given")

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        plain = unpacked.applied_to(self.unpack(packed, layer))
        stream = self.compress(plain.read(0, plain.size), packed.read(0, packed.size))
        return Edited([Change(0, stream)], len(stream))


class PluginArchive(PluginContainer, Archive):
    def read_directory(self, span: Span) -> Listing:
        """If the plug-in fails, the members before that still count."""
        method, members = Method(self.key, "members"), []
        try:
            for described, line in method.entries(FileData(span)):
                members.append(_checked_member(described, span, method, line))
        except Error as error:
            return Listing(members, errors=[error])
        return Listing(members)

    def with_members(self, span: Span, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        """A `rebuild` that gives the old file from the old members is always used, as it may keep checksums."""
        resized = [each for each in changed if each.is_resized]
        if not self._has("rebuild"):
            for member in resized:
                sizes = f"it now takes {member.edited.size:,} bytes in place of {member.listed.size:,}"
                rebuild.fail(member, Error(f"{sizes}, and the plug-in {self.key.name} has no `rebuild`"))
            return super().with_members(span, [each for each in changed if not each.is_resized], rebuild)
        old = self._members_of(span)
        as_they_are = [Edited([], each.size) for each in old]
        if not resized and self._rebuilt_from(span, old, as_they_are) != Edited([], span.size):
            return super().with_members(span, changed, rebuild)

        by_extent = {(listed.start, listed.size): edited for listed, edited, _ in changed}
        edits = [by_extent.get((each.start, each.size), same) for each, same in zip(old, as_they_are, strict=True)]
        edited = self._rebuilt_from(span, old, edits)
        self._check_rebuilt(edited.applied_to(span), list(map(Edited.applied_to, edits, old)))
        for member in resized:
            rebuild.note_size(member, f"as the plug-in {self.key.name} rebuilds its archive")
        return edited

    def _members_of(self, span: Span) -> list[Span]:
        listing = self.read_directory(span)
        for error in filter(None, [*listing.errors, *(member.problem for member in listing.members)]):
            raise Error(f"the archive cannot be rebuilt: {error}")
        return [span.part(member.start, member.size) for member in listing.members]

    def _rebuilt_from(self, span: Span, old: list[Span], edits: list[Edited]) -> Edited:
        """Members are looked for in what `rebuild` yields, so that they need not be kept, and a patch can copy them."""
        method, new = Method(self.key, "rebuild"), _Contents(list(map(Edited.applied_to, edits, old)))
        pending = [number for number in reversed(range(len(old))) if edits[number].size]
        pieces: list[Piece] = []
        position, wanted = 0, new[pending[-1]] if pending else b""
        longest = 2 * (span.size + sum(edited.size for edited in edits) + MAX_EXPANDED)
        for chunk, line in method.each(FileData(span), new):
            if not isinstance(chunk, bytes | bytearray | memoryview):
                raise method.fault(f"rebuild must yield bytes, not {type(chunk).__name__}", line)
            data, done = bytes(chunk), 0
            while pending and (found := data.find(wanted, done)) >= 0:
                number = pending.pop()
                pieces += _if_new(span, position + done, data[done:found])
                pieces += edits[number].placed(old[number], old[number].start - span.start, position + found)
                done, wanted = found + len(wanted), new[pending[-1]] if pending else b""
            pieces += _if_new(span, position + done, data[done:])
            position += len(data)
            if position > longest:
                raise method.fault("rebuild yields without end", line)
        return Edited(pieces, position)

    def _check_rebuilt(self, rebuilt: Span, wanted: list[Span]) -> None:
        """An archive that counts in sectors pads its members with zeros."""
        found = _Contents(self._members_of(rebuilt))
        pairs = zip(found, _Contents(wanted), strict=False)
        if len(found) != len(wanted) or any(stored != given.ljust(len(stored), b"\0") for stored, given in pairs):
            raise Method(self.key, "rebuild").fault("what `rebuild` made does not hold the members that it was given")


def _if_new(span: Span, position: int, data: bytes) -> list[Change]:
    return [] if data == span.read(position, len(data)) else [Change(position, data)]


class _Contents(Sequence[bytes]):
    """Each is read when it is asked for, as an archive may be larger than memory."""

    def __init__(self, members: list[Span]) -> None:
        self._members = members

    def __len__(self) -> int:
        return len(self._members)

    def __getitem__(self, where: int | slice) -> Any:
        if isinstance(where, slice):
            return _Contents(self._members[where])
        return self._members[where].read(0, self._members[where].size)


def _checked_member(described: object, span: Span, method: Method, line: int | None) -> Member:
    name = ""
    try:
        if not isinstance(described, interface.Member):
            raise TypeError(f"members must yield plugin.Member, not {type(described).__name__}")
        name = checked_name(described.name)
        if described.size == 0:  # tables often end with such entries, whose starts mean nothing
            return Member(name, 0, 0)
        return Member(name, *checked_extent("the member", described.start, described.size, span.size))
    except (TypeError, ValueError) as error:
        return Member(name, 0, 0, problem=method.fault(str(error), line))
