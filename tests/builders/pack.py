"""Writes containers from scratch. Nothing here uses gpudec."""

import io
import struct
import zipfile

from benchmarks.plain_prs import compress as prs

SECTOR = 2048


def padded(data, alignment=SECTOR):
    return data + bytes(-len(data) % alignment)


def prsh(data, stream=None, size=None):
    stream = prs(data) if stream is None else stream
    return struct.pack("<4sIII48x", b"PRSH", 0x40, len(stream), len(data) if size is None else size) + stream


def zeros_stream(size, prefix=b"\0" * 8):
    """About `size` bytes from a stream 79 times shorter."""
    literals = b"".join(b"\xff" + prefix[at : at + 8] for at in range(0, len(prefix), 8))
    return literals + (b"\xaa" + b"\xf8\xff\xff" * 4) * (size // 1024) + b"\2\0\0"


def _laid_out(entries, start, alignment):
    extents, body = [], b""
    for _, data in entries:
        extents.append((start + len(body), len(data)))
        body += padded(data, alignment)
    return extents, body


def afs(*entries, late_pointer=False):
    """Each entry is a name and bytes."""
    start = 32 + 8 * len(entries)
    extents, body = _laid_out(entries, start, 16)
    names = b"".join(struct.pack("48s", name.encode("cp932")[:32]) for name, _ in entries)
    pointer = struct.pack("<II", start + len(body), len(names))
    return raw_afs(extents, (pointer.rjust if late_pointer else pointer.ljust)(24, b"\0") + body + names)


def raw_afs(extents, body):
    return b"AFS\0" + struct.pack("<I", len(extents)) + b"".join(struct.pack("<II", *e) for e in extents) + body


def binpac(*entries, version=2):
    entry = struct.Struct(f"<II32s{4 * (version - 1)}x")
    start = 32 + entry.size * len(entries)
    extents, body = _laid_out(entries, start, 16)
    table = (entry.pack(*extent, name.encode("cp932")) for extent, (name, _) in zip(extents, entries, strict=True))
    return struct.pack("<IhhH6sII8x", start, len(entries), version, 0x1010, b"BINPAC", 16, 32) + b"".join(table) + body


def record(name, sector, size, flags=0):
    body = struct.pack("<BI4xI4x7xB6xB", 0, sector, size, flags, len(name)) + name + bytes(1 - len(name) % 2)
    return bytes([len(body) + 1]) + body


def raw_iso(records, body):
    """The root directory is sector 17, and the body starts at 18."""
    volume = b"\1CD001".ljust(156, b"\0") + record(b"\0", 17, SECTOR, 2)
    return bytes(16 * SECTOR) + padded(volume) + padded(record(b"\0", 17, SECTOR, 2) + b"".join(records)) + body


def iso(*entries):
    extents, body = _laid_out(entries, 18 * SECTOR, SECTOR)
    pairs = zip(entries, extents, strict=True)
    return raw_iso([record(f"{name};1".encode("cp932"), at // SECTOR, size) for (name, _), (at, size) in pairs], body)


def cvm(*entries, flags=0):
    return padded(struct.pack(">4s44xI84xI", b"CVMH", flags, 1)) + iso(*entries)


def _edc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ 0xD8018001 * (value & 1)
    return value


_EDC_TABLE = [_edc_of_byte(value) for value in range(256)]


def with_edc(front):
    """A raw sector up to its data's end, with its EDC and with filler for its parity."""
    value = 0
    for byte in front[16:] if front[15] == 2 else front:
        value = _EDC_TABLE[(value ^ byte) & 0xFF] ^ value >> 8
    return (front + struct.pack("<I", value)).ljust(2352, b"\xee")


def raw_sectors(image, mode=2):
    """Their headers state no address."""
    header = b"\0" + b"\xff" * 10 + bytes(4) + bytes([mode]) + bytes(8 * (mode - 1))
    return b"".join(with_edc(header + padded(image[at : at + SECTOR])) for at in range(0, len(image), SECTOR))


def zipped(*entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in entries:
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


CONTAINERS = {
    "afs": afs,
    "afs with a late pointer": lambda *entries: afs(*entries, late_pointer=True),
    "binpac": binpac,
    "iso": iso,
    "cvm": cvm,
    "raw sectors": lambda *entries: raw_sectors(iso(*entries)),
    "zip": zipped,
    "bzip2": lambda *entries: zipped(*entries, method=zipfile.ZIP_BZIP2),
    "lzma": lambda *entries: zipped(*entries, method=zipfile.ZIP_LZMA),
    "afs in prs": lambda *entries: prs(afs(*entries)),
    "binpac in prsh": lambda *entries: prsh(binpac(*entries, version=3)),
}


def compressible(rng, size):
    data = bytearray(rng.randbytes(1))
    while len(data) < size:
        distance = rng.randint(1, min(len(data), rng.choice((4, 8, 300, 9000))))
        for _ in range(rng.choice((0, 2, 3, 5, 9, 10, 300))):
            data.append(data[-distance])
        data += rng.randbytes(rng.choice((0, 1, 2, 9)))
    return bytes(data[:size])
