"""PAK1, an archive of Tales of Destiny 2: a count, and then a start and a size for each member.

It has no magic, so it goes by its name. Its members are compressed: load tales_lzss.py too.
"""

import struct
from collections.abc import Iterator, Sequence

from gpudec import plugin

ENTRY = struct.Struct("<II")


class Pak1(plugin.Archive):
    name = "PAK1"

    def recognises(self, head: bytes, file_name: str) -> bool:
        return file_name.lower().endswith(".pak1")

    def members(self, data: plugin.Data) -> Iterator[plugin.Member]:
        count = int.from_bytes(data[:4], "little")
        for start, size in ENTRY.iter_unpack(data[4 : 4 + count * ENTRY.size]):
            yield plugin.Member("", start, size)

    def rebuild(self, data: plugin.Data, contents: Sequence[bytes]) -> Iterator[bytes]:
        yield data[:4]
        start = 4 + len(contents) * ENTRY.size
        for member in contents:
            yield ENTRY.pack(start, len(member))
            start += len(member)
        yield from contents


plugin.register(Pak1())
