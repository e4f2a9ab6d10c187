"""Writes disc images from scratch. Nothing here uses gpudec."""

import struct
import zlib

import lz4.block

from builders.pack import SECTOR, padded, record, with_edc

SYNC = b"\0" + b"\xff" * 10 + b"\0"


def iso_at(lba, *entries, sectors=0):
    """A volume whose records count from `lba` sectors before its start. `sectors` is the size that it states."""
    records, body = b"", b""
    for name, data in entries:
        records += record(f"{name};1".encode(), lba + 18 + len(body) // SECTOR, len(data))
        body += padded(data)
    own = record(b"\0", lba + 17, SECTOR, 2)
    volume = (b"\1CD001".ljust(80, b"\0") + struct.pack("<I", sectors)).ljust(156, b"\0") + own
    return bytes(16 * SECTOR) + padded(volume) + padded(own + records) + body


def dual_layer(first, second):
    sectors = len(iso_at(0, *first)) // SECTOR
    return iso_at(0, *first, sectors=sectors) + iso_at(0, *second)[16 * SECTOR :]


def sectors(image, stride=2352, mode=2, lba=0):
    def sector(number):
        address = lba + number + 150
        time = bytes.fromhex(f"{address // 4500:02}{address // 75 % 60:02}{address % 75:02}")
        raw = SYNC + time + bytes([mode]) + b"\0\0\x08\0" * 2 * (mode - 1) + image[number * SECTOR :][:SECTOR]
        return with_edc(raw)[16:] if stride == 2336 else with_edc(raw).ljust(stride, b"\xee")

    return image if stride == SECTOR else b"".join(map(sector, range(len(image) // SECTOR)))


def nero(track, lead_in=150 * SECTOR):
    return bytes(lead_in) + track + b"END!\0\0\0\0NER5" + struct.pack(">Q", lead_in + len(track))


def cdi(*tracks):
    """Each is its stored sectors, their size, its mode and its LBA."""
    body, records, mark = b"", b"", (b"\0\0\1\0\0\0" + b"\xff" * 4) * 2
    for stored, stride, mode, lba in tracks:
        body += bytes(150 * stride) + stored
        count, code = len(stored) // stride, {2048: 0, 2336: 1, 2352: 2, 2448: 4}[stride]
        records += (
            mark
            + bytes(4)
            + b"\1x"
            + bytes(23)
            + struct.pack("<2xII6xI12xII16xI", 150, count, mode, lba, count + 150, code)
        )
    records += mark + bytes(40)
    return body + records + struct.pack("<II", 0x80000006, len(records) + 8)


def cso(image):
    blocks = [zlib.compress(image[at : at + SECTOR], 6, -15) for at in range(0, len(image), SECTOR)]
    offsets = [24 + 4 * (len(blocks) + 1)]
    for block in blocks:
        offsets.append(offsets[-1] + len(block))
    return struct.pack(f"<4sIQIB3x{len(offsets)}I", b"CISO", 24, len(image), SECTOR, 1, *offsets) + b"".join(blocks)


def zso(image, shift):
    """As ziso writes it: padding in front of each block, none behind the last, and the last offset rounded down."""
    starts = range(0, len(image), SECTOR)
    data, offsets = bytes(24 + 4 * (len(starts) + 1)), []
    for start in starts:
        data += b"X" * (-len(data) % (1 << shift))
        offsets.append(len(data) >> shift)
        data += lz4.block.compress(image[start : start + SECTOR], store_size=False)
    offsets.append(len(data) >> shift)
    front = struct.pack(f"<4sIQIBB2x{len(offsets)}I", b"ZISO", 24, len(image), SECTOR, 1, shift, *offsets)
    return front + data[len(front) :]


def gamecube(*entries):
    """All in a folder `d`."""
    count, names, table, body = len(entries) + 2, b"d\0", b"", b""
    for name, data in entries:
        table += struct.pack(">III", len(names), 0x1000 + len(body), len(data))
        names, body = names + name.encode() + b"\0", body + padded(data, 4)
    table = struct.pack(">6I", 1 << 24, 0, count, 1 << 24, 0, count) + table + names
    header = (bytes(0x1C) + b"\xc2\x33\x9f\x3d").ljust(0x424, b"\0") + struct.pack(">II", 0x500, len(table))
    return (header.ljust(0x500, b"\0") + table).ljust(0x1000, b"\0") + body
