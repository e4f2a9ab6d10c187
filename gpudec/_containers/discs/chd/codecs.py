"""Expands hunks. The codecs come from libraries; what is here is CHD's framing of them."""

import lzma
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gpudec._containers.blocks import Run, join_run
from gpudec._containers.discs.cd.checksums import write_parity
from gpudec._containers.discs.cd.tracks import FRAME, RAW_SECTOR, SYNC
from gpudec._containers.discs.chd.loops import crc_of_hunk, expand_huff
from gpudec._containers.discs.zstd import ZstdDecompressor, ZstdError
from gpudec._core.format import divide_up

STORED = b"none"
_SUBCODE = FRAME - RAW_SECTOR
_DAMAGE = (ValueError, EOFError, lzma.LZMAError, zlib.error, ZstdError)


class PackedHunk(NamedTuple):
    codec: bytes
    data: bytes
    crc: int


def expand_run(first: int, hunks: list[PackedHunk | bytes | str], size: int) -> Run:
    """Bytes are a hunk that needs no expanding, and a string is why one cannot be had."""
    done: dict[PackedHunk, bytes | None] = {}  # a run often repeats one
    expanded: list[bytes | str] = []
    for number, hunk in enumerate(hunks, first):
        if not isinstance(hunk, PackedHunk):
            expanded.append(hunk)
            continue
        if hunk not in done:
            done[hunk] = _expand_hunk(hunk, size)
        expanded.append(done[hunk] or f"damaged: hunk {number:,} of the CHD fails its CRC")
    return join_run(first, expanded, size)


def _expand_hunk(hunk: PackedHunk, size: int) -> bytes | None:
    try:
        guesses = _cd_flac(hunk.data, size) if hunk.codec == b"cdfl" else [_CODECS[hunk.codec](hunk.data, size)]
        return next((data for data in guesses if len(data) == size and crc_of_hunk(data) == hunk.crc), None)
    except _DAMAGE:
        return None


def _zlib(packed: bytes, size: int) -> bytes:
    return zlib.decompressobj(-15).decompress(packed, size)


def _zstd(packed: bytes, size: int) -> bytes:
    return ZstdDecompressor().decompress(packed, size)


def _lzma(packed: bytes, size: int) -> bytes:
    """It has no end mark."""
    options = {"id": lzma.FILTER_LZMA1, "lc": 3, "lp": 0, "pb": 2, "dict_size": max(size, 4096)}
    return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[options]).decompress(packed, size)


def _flac(packed: bytes, size: int) -> bytes:
    """A letter for the samples' byte order, and then frames."""
    return _flac_frames(packed[1:], size, 2048, ">i2" if packed[:1] == b"B" else "<i2")


def _flac_frames(frames: bytes, size: int, largest_block: int, sample_type: str) -> bytes:
    """They are 16-bit stereo, and lack the stream's header."""
    import miniaudio

    block = samples = size // 4
    while block > largest_block:
        block //= 2
    stream_info = struct.pack(">HH6xQ16x", min(block, 0xFFFF), block, 44100 << 44 | 1 << 41 | 15 << 36 | samples)
    try:
        decoded = miniaudio.flac_read_s16(b"fLaC\x80\0\0\x22" + stream_info + frames).samples
    except miniaudio.DecodeError:
        return b""
    return np.frombuffer(decoded, np.int16).astype(sample_type).tobytes()


def _cd(
    expand_sectors: Callable[[bytes, int], bytes],
    expand_subcodes: Callable[[bytes, int], bytes],
    packed: bytes,
    size: int,
) -> bytes:
    """A flag for each frame whose sync and parity were left out, a length, the sectors, and the subcodes."""
    count = size // FRAME
    flags_end = divide_up(count, 8)
    start = flags_end + (2 if size < 1 << 16 else 3)
    end = start + int.from_bytes(packed[flags_end:start], "big")
    frames = _join_frames(
        expand_sectors(packed[start:end], count * RAW_SECTOR), expand_subcodes(packed[end:], count * _SUBCODE)
    )
    is_stripped = np.unpackbits(np.frombuffer(packed, np.uint8, flags_end), count=len(frames), bitorder="little") == 1
    if is_stripped.any():
        stripped = frames[is_stripped]
        stripped[:, : len(SYNC)] = np.frombuffer(SYNC, np.uint8)
        write_parity(stripped)
        frames[is_stripped] = stripped
    return frames.tobytes()


def _cd_flac(packed: bytes, size: int) -> Iterator[bytes]:
    """Nothing says where its deflated subcodes start. They are nearly always zeros; the CRC judges each guess."""
    count = size // FRAME
    sectors = _flac_frames(packed, count * RAW_SECTOR, RAW_SECTOR, ">i2")
    yield _join_frames(sectors, bytes(count * _SUBCODE)).tobytes()
    for length in range(2, min(count * _SUBCODE + 16, len(packed))):
        try:
            subcodes = _zlib(packed[-length:], count * _SUBCODE)
        except zlib.error:
            continue
        if len(subcodes) == count * _SUBCODE:
            yield _join_frames(sectors, subcodes).tobytes()


def _join_frames(sectors: bytes, subcodes: bytes) -> np.ndarray:
    parts = (
        np.frombuffer(sectors, np.uint8).reshape(-1, RAW_SECTOR),
        np.frombuffer(subcodes, np.uint8).reshape(-1, _SUBCODE),
    )
    return np.concatenate(parts, axis=1)


_CODECS: dict[bytes, Callable[[bytes, int], bytes]] = {
    STORED: lambda packed, size: packed,
    b"zlib": _zlib,
    b"zstd": _zstd,
    b"lzma": _lzma,
    b"huff": expand_huff,
    b"flac": _flac,
    b"cdzl": partial(_cd, _zlib, _zlib),
    b"cdlz": partial(_cd, _lzma, _zlib),
    b"cdzs": partial(_cd, _zstd, _zstd),
}
KNOWN_CODECS = {*_CODECS, b"cdfl"}
