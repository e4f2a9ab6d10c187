"""What the containers around some edits are told, and what they have to say."""

from typing import NamedTuple

from gpudec._core.changes import Edited
from gpudec._core.errors import Error, SlotError, located
from gpudec._core.origin import Origin
from gpudec._core.span import Listed, Span
from gpudec._core.text import counted, label

NEEDS_MOVING = "it is a file of a disc; --move-files would move it to free room there"


class ChangedMember(NamedTuple):
    listed: Listed
    edited: Edited
    origin: Origin  # of one of its edits, to name in an error

    @property
    def is_resized(self) -> bool:
        return self.edited.size != self.listed.size

    @property
    def label(self) -> str:
        return label(self.origin.source, self.listed.path)


class FileBeside(NamedTuple):
    """Another file that must change too, and keeps its size."""

    span: Span
    edited: Edited


class Rebuild:
    """Not a dataclass, as importing those would make every command a tenth slower to start."""

    def __init__(self, may_move_files: bool = False, errors: list[Error] | None = None) -> None:
        self.may_move_files = may_move_files
        self.errors = [] if errors is None else errors
        self.warnings: list[str] = []
        self.notes: list[str] = []  # of what grows, shrinks and moves
        self.files_beside: list[FileBeside] = []  # that the container around has yet to take

    def fail(self, member: ChangedMember, error: Error) -> None:
        self.errors.append(located(error, member.origin))

    def note_size(self, member: ChangedMember, outcome: str) -> None:
        old, new = member.listed.size, member.edited.size
        self.notes.append(
            f"{member.label} {'grows' if new > old else 'shrinks'} from {old:,} to {new:,} bytes, {outcome}"
        )


def slot_error(size: int, free_space: int, why: str) -> SlotError:
    return SlotError(
        f"it does not fit its slot by {counted(size - free_space, 'byte')} ({size:,} into {free_space:,}), and {why}"
    )


def unlisted_slot_error(size: int, free_space: int) -> SlotError:
    why = (
        "only the search found it, so whatever states its size is unknown; a plug-in for its archive would let it grow"
    )
    return slot_error(size, free_space, f"{why}. Flatter areas or fewer colours compress better")
