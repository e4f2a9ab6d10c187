"""Nintendo's RARC: folders that each own a run of entries. It is big-endian, and its offsets count from byte 32."""

import struct

from gpudec._containers.archive import Archive
from gpudec._containers.archives.file_table import LONGEST_NAME, LONGEST_PATH
from gpudec._containers.container import Listing, Member, check_count
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.names import stored_name
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_BASE = 32
# The offset of the data. Then the count and offset of the folders and of the entries, and the names' size and offset.
_HEADER = struct.Struct(">12xI16x6I")
_DATA_SIZES = struct.Struct(">12x4I")
_FOLDER = struct.Struct(">10xHI")  # the count of its entries, and the number of the first
# A byte of flags and the name's offset; then a file's offset and size, or a folder's number.
_ENTRY = struct.Struct(">4xIII4x")
_IS_FOLDER = 0x02 << 24
_LARGEST_NAMES = 1 << 24


class Rarc(Archive):
    name = "rarc"
    byte_order = "big"
    largest_alignment = 32

    def __init__(self) -> None:
        self.signature = Signature(b"RARC", rb".... \0\0\0\x20", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"RARC") and head[8:12] == _BASE.to_bytes(4, "big")

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        changes = super().directory_changes(placing, listing, rebuild)
        data_at, whole, main, aram = _DATA_SIZES.unpack(placing.span.read(0, _DATA_SIZES.size))
        start = _BASE + data_at
        # By their fields: the file, all data, the part for main memory, and the part for ARAM behind that.
        parts = {0x04: (0, placing.span.size), 0x10: (start, whole), 0x14: (start, main), 0x18: (start + main, aram)}
        for field, (first, size) in parts.items():
            changes += placing.added_to_field(field, placing.length(first, size) - size)
        return changes

    def read_directory(self, span: Span) -> Listing:
        if span.size < _HEADER.size:
            raise truncated("the RARC header", _HEADER.size - span.size)
        data_at, folder_count, folders_at, entry_count, entries_at, names_size, names_at = _HEADER.unpack(
            span.read(0, _HEADER.size)
        )
        folders = _read_rows(span, _FOLDER, folders_at, folder_count)
        entries = _read_rows(span, _ENTRY, entries_at, entry_count)
        names = span.read(_BASE + names_at, min(names_size, _LARGEST_NAMES))

        members: dict[int, Member] = {}  # by their entries' numbers
        pending, entered, unlisted = [(0, "")] if folders else [], {0}, len(entries)
        while pending:
            folder, path = pending.pop()
            count, first = folders[folder]
            unlisted -= count
            if unlisted < 0 or first + count > len(entries) or len(path) > LONGEST_PATH:
                raise CorruptError("damaged directory: its folders overlap, or are nested too deeply")
            for number, (word, offset, size) in enumerate(entries[first : first + count], first):
                name_start = word & 0xFFFFFF
                name = stored_name(names[name_start : name_start + LONGEST_NAME])
                if not word & _IS_FOLDER:
                    field = _BASE + entries_at + number * _ENTRY.size + 8
                    start = _BASE + data_at + offset
                    members[number] = Member(path + name, start, size, size_fields=(field + 4,), start_fields=(field,))
                elif name not in (".", "..") and offset < len(folders) and offset not in entered:
                    entered.add(offset)
                    pending.append((offset, f"{path}{name}/"))
        return Listing([members[number] for number in sorted(members)], _BASE + entries_at + entry_count * _ENTRY.size)


def _read_rows(span: Span, row: struct.Struct, offset: int, count: int) -> list[tuple[int, ...]]:
    if _BASE + offset + count * row.size > span.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the RARC")
    check_count(count)
    return list(row.iter_unpack(span.read(_BASE + offset, count * row.size)))
