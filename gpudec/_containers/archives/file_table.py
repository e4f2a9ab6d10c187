"""Nintendo's big-endian table of folders and files, which their names follow. A disc has one, and so has a U8."""

import struct

from gpudec._containers.container import Member, check_count
from gpudec._core.errors import CorruptError
from gpudec._core.names import stored_name
from gpudec._core.span import Span

# A byte that marks a folder and the name's offset; then a file's start and size, or a folder's parent and end.
_ENTRY = struct.Struct(">III")
_LARGEST_NAMES = 1 << 24
LONGEST_NAME = 255
LONGEST_PATH = 1024


def read_file_table(span: Span, table_start: int, table_size: int) -> list[Member]:
    table = span.part(table_start, table_size)
    count = int.from_bytes(table.read(8, 4), "big")  # the root's end
    if not 0 < count * _ENTRY.size <= table.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the table of its files")
    check_count(count)
    names = table.read(count * _ENTRY.size, _LARGEST_NAMES)

    members, folders = [], [("", count)]  # each open folder's path, and the entry that it ends before
    for number, (word, start, size) in enumerate(_ENTRY.iter_unpack(table.read(0, count * _ENTRY.size))):
        while number >= folders[-1][1]:
            folders.pop()
        name_start, (folder, folder_end) = word & 0xFFFFFF, folders[-1]
        name = stored_name(names[name_start : name_start + LONGEST_NAME])
        if len(folder + name) > LONGEST_PATH:
            raise CorruptError("damaged directory: its folders are nested too deeply")
        if word >> 24 == 0:
            field = table_start + number * _ENTRY.size + 4
            members.append(Member(folder + name, start, size, size_fields=(field + 4,), start_fields=(field,)))
        elif number:
            folders.append((folder if name == "." else f"{folder}{name}/", min(size, folder_end)))
    return members
