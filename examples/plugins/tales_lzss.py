"""The LZSS of Namco's Tales games, types 1 and 3.

A header has the type, the stream's size and the expanded size. Each flag byte governs eight items, lowest bit first:
a byte as it is, or two bytes that copy from a position in a ring of the last 4,096.
"""

import struct

from gpudec import plugin

HEADER = struct.Struct("<BII")
RING = 4096
FIRST_WRITE = {1: 0xFEE, 3: 0xFEF}
SHORTEST, LONGEST = 3, 17  # of a copy. Type 3 takes the length 18 for a run.
FIRST_RING = b"".join(
    [*(bytes([n, 0]) * 4 for n in range(256)), *(bytes([n, 255]) * 3 + bytes([n]) for n in range(256)), bytes(256)]
)


class TalesLzss(plugin.Compression):
    name = "TalesLZSS"

    def recognises(self, head: bytes, file_name: str) -> bool:
        """It has no magic, so its sizes must be ones that a stream can have."""
        if len(head) < HEADER.size:
            return False
        kind, stream_size, size = HEADER.unpack_from(head)
        return kind in FIRST_WRITE and 0 < stream_size <= size * 9 // 8 + 1 and size <= min(stream_size * 91, 1 << 24)

    def expand(self, data: bytes) -> bytes:
        kind, stream_size, size = HEADER.unpack_from(data)
        first = FIRST_WRITE[kind]
        out = bytearray(FIRST_RING[first:] + FIRST_RING[:first])  # the ring, oldest first, and then what is made
        stream, flags = iter(data[HEADER.size : HEADER.size + stream_size]), 1
        while len(out) < RING + size:
            if flags == 1:
                flags = next(stream) | 0x100
            is_literal, flags = flags & 1, flags >> 1
            if is_literal:
                out.append(next(stream))
                continue
            low = next(stream)
            high, length = divmod(next(stream), 16)
            if kind == 3 and length == 15:
                out += bytes([low]) * (high + 3) if high else bytes([next(stream)]) * (low + 19)
                continue
            distance = (first + len(out) - (high << 8 | low) - 1) % RING + 1
            for _ in range(length + SHORTEST):
                out.append(out[-distance])
        return bytes(out[RING : RING + size])

    def compress(self, plain: bytes, original: bytes) -> bytes:
        kind, stream = original[0], bytearray()
        position = items = flags_at = 0
        while position < len(plain):
            if items % 8 == 0:
                flags_at = len(stream)
                stream.append(0)
            source, length = longest_copy(plain, position)
            if length < SHORTEST:
                stream[flags_at] |= 1 << items % 8
                stream.append(plain[position])
                position += 1
            else:
                high, low = divmod((FIRST_WRITE[kind] + source) % RING, 256)
                stream += bytes([low, high << 4 | length - SHORTEST])
                position += length
            items += 1
        return HEADER.pack(kind, len(stream), len(plain)) + stream


def longest_copy(plain: bytes, position: int) -> tuple[int, int]:
    """Where the bytes at the position occur shortly before it, and how many of them do."""
    oldest, best = max(position - RING + LONGEST + 1, 0), (0, 0)
    for length in range(SHORTEST, min(LONGEST, len(plain) - position) + 1):
        source = plain.rfind(plain[position : position + length], oldest, position + length - 1)
        if source < 0:
            break
        best = source, length
    return best


plugin.register(TalesLzss())
