"""What passes between an export's first process and its workers, for each part of the input.

Part -> Scanned -> ExportTask for each texture -> Staged -> (the records are appended) -> Committed
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord
from gpudec._project.names import WantedName
from gpudec._scan.context import Found
from gpudec._scan.listing.ledger import Tally
from gpudec._scan.selection import Root


class Part(NamedTuple):
    """A run of the input in scan order: either whole small files, or entries of one large file."""

    found: list[tuple[Root, list[Found]]]
    file_sizes: dict[str, int]  # of the small files, so that a worker need not ask the system again
    large_source: str | None = None


class Subject(NamedTuple):
    """What a worker keeps of a texture while it waits for the name."""

    texture: TextureRecord
    path: str  # of its file, in the input tree
    variant: str  # tells its palettes apart
    is_wanted: bool


class EmulatorNames(NamedTuple):
    folder: str
    names: list[str]
    to_write: list[str]  # some of those
    problem: str | None  # why there are none
    offset: int | None  # of the texture, for the record of that


class NameRequest(NamedTuple):
    """All that is needed to name a texture."""

    name: WantedName
    source: str  # absolute
    member: str
    is_wanted: bool
    level_count: int
    content_hash: str
    source_hash: str | None
    other_names: Sequence[tuple[str, str]]  # each output name and member path that the folder may have it under
    emulator: EmulatorNames | None


class Scanned(NamedTuple):
    requests: list[NameRequest]
    errors: list[Error]
    sources: set[tuple[str, str]]  # the files, or members that were asked for, that held anything at all
    has_more: bool  # the part holds more than a worker keeps in memory at once
    expanded: int  # bytes, of a large source's budget
    source_size: int  # on which that budget rests
    tally: Tally


class ExportTask(NamedTuple):
    request_number: int
    key: str  # of its record
    output: str  # relative to the output folder. For a duplicate, another texture's.
    files: list[str]  # none for a duplicate
    earlier: bytes | None  # the line that an earlier export recorded


class Staged(NamedTuple):
    """The pictures are on disk under temporary names."""

    new_lines: bytes
    replacing_lines: list[tuple[str, bytes]]  # each with the key of the record that it replaces
    texels: int  # that were encoded


@dataclass
class Totals:
    textures: int = 0
    written: int = 0
    kept: int = 0
    duplicates: int = 0
    not_read: int = 0  # files in a format that another tool must convert
    out_of_date: int = 0
    edited_and_out_of_date: list[str] = field(default_factory=list)
    unrecorded: list[str] = field(default_factory=list)
    still_duplicates: int = 0  # that got no picture of their own, as the one that they share is edited
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    decoders: set[str] = field(default_factory=set)

    def add(self, other: "Totals") -> None:
        self.textures += other.textures
        self.written += other.written
        self.kept += other.kept
        self.duplicates += other.duplicates
        self.out_of_date += other.out_of_date
        self.edited_and_out_of_date += other.edited_and_out_of_date
        self.unrecorded += other.unrecorded
        self.decoders |= other.decoders


class WriteFailure(NamedTuple):
    error: Error  # about the picture
    for_manifest: Error  # the same, located at the texture


class Committed(NamedTuple):
    totals: Totals
    warnings: list[str]
    failures: list[WriteFailure]
    reached: tuple[str, int, int] | None  # the last texture's source, about where in it, and how many there were
    backend_failure: str | None
