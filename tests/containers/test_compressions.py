"""The compressions whose headers state a size."""

import ctypes
import random
import struct
import tracemalloc

import pytest
from builders import build, pack
from support import DATA, EXAMPLES, fenced, mutations, scanned

import gpudec
from gpudec._containers.compressions import sized
from gpudec._containers.registry import compressions
from gpudec._core.errors import Error
from gpudec._core.loops import Counts
from gpudec._core.span import Span

# Each kind's compression, and as much of an old entry as it takes its header from.
KINDS = {
    "crilayla": ("crilayla", b"CRILAYLA"),
    "lz01": ("lz01", b""),
    "tales1": ("tales", b"\1"),
    "tales3": ("tales", b"\3"),
    "yaz0": ("yaz0", b""),
    "yay0": ("yay0", b""),
    "lz10": ("lz10", b"\x10\1"),
    "lz11": ("lz11", b"\x11\1"),
    "lz11_long_size": ("lz11", b"\x11"),
    "lz77": ("lz77", b"LZ77\x10\1"),
}
TIM2 = next(path for path in sorted((DATA / "ps2").rglob("*.tm2")) if path.stat().st_size > 2000).read_bytes()
each_kind = pytest.mark.parametrize("kind", KINDS)


def compression_of(kind):
    return next(each for each in compressions() if each.name == KINDS[kind][0])


def packed(kind, plain):
    return compression_of(kind).compress(plain, KINDS[kind][1])


@pytest.fixture(scope="module")
def samples():
    rng = random.Random(1)
    sizes = [257, 258, 300, 3000, 5000, 20_000] * 5 + [3 * 65536 + 1]
    return [*(pack.compressible(rng, size) for size in sizes), bytes(300_000), b"\7\xff" * 3000, build.noise(9000)]


@each_kind
def test_compression_comes_back(kind, samples):
    compression = compression_of(kind)
    for plain in samples:
        entry = packed(kind, plain)
        span = Span.from_bytes(entry + b"\xff" * 40)
        assert compression.expand(span)[:3] == (plain, len(entry), None)
        assert compression.stated_size(span) == len(entry) <= len(plain) * 9 // 8 + 32
        assert compression.peek(span) == plain[:256]
    assert len(packed(kind, bytes(300_000))) < 300_000 / 8


@pytest.mark.posix("mprotect")
@each_kind
def test_no_loop_reaches_outside_its_buffers(kind, samples):
    rng = random.Random(kind)
    for plain in samples[:12]:
        entry = packed(kind, plain)
        stream_kind, start, size, _ = compression_of(kind).read_header(Span.from_bytes(entry))
        stream = entry[start:-256] if kind == "crilayla" else entry[start:]
        for side in ("before", "behind"):
            data, room = fenced(plain + bytes(8), side), fenced(bytes(sized._ROOM_FOR_STREAM(len(plain))), side)
            workspace = fenced(bytes(sized._WORKSPACE_SIZE(len(plain))), side)
            assert sized._COMPRESS(
                stream_kind.number, ctypes.cast(data, ctypes.c_char_p), 0, len(plain), room, workspace
            )
            for mutant in [*mutations(stream, rng, 15), *(stream[:cut] for cut in range(12))]:
                fenced_stream, output, counts = fenced(mutant, side), fenced(bytes(size), side), Counts()
                ending = stream_kind.expander.loop(
                    ctypes.cast(fenced_stream, ctypes.c_char_p), len(mutant), output, size, counts
                )
                assert stream_kind.expander.measure(mutant, size) == (ending, b"", counts.produced, counts.consumed)


@pytest.mark.parametrize(
    "header",
    [
        b"Yaz0" + struct.pack(">I8x", 200 << 20),
        b"Yay0" + struct.pack(">III", 200 << 20, 20, 24),
        b"LZ01" + struct.pack("<II4x", 1016, 200 << 20),
        b"LZ77\x10\xff\xff\xff",
        b"LZ77\x11\0\0\0" + struct.pack("<I", 1 << 31),
        b"CRILAYLA" + struct.pack("<II", 200 << 20, 700),
        b"CRILAYLA" + struct.pack("<II", 1 << 31, 1 << 30),
    ],
)
def test_a_size_past_the_bound_is_refused_before_anything_is_allocated(header):
    scanned(header)  # loads what it needs
    tracemalloc.start()
    members, errors = scanned(header + b"\xff" * 1000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert not members and peak < 1 << 20
    assert "impossible size" in str(errors[0]) or "past the limit" in str(errors[0])


@pytest.mark.parametrize("kind", ["crilayla", "lz01", "tales1", "tales3", "yaz0", "yay0", "lz77"])
def test_the_search_finds_streams_at_any_alignment(kind):
    entry = packed(kind, TIM2)
    data = build.noise(1001) + entry + entry + build.noise(77) + entry
    textures = list(gpudec.scan(data))
    assert [each.member for each in textures] == [f"@{1001 + at:#x}" for at in (0, len(entry), 2 * len(entry) + 77)]
    assert {each.to_bytes() for each in textures} == {gpudec.load(TIM2).to_bytes()}


@pytest.mark.parametrize("kind", ["crilayla", "lz01", "yaz0", "yay0", "lz77"])
def test_a_stream_that_does_not_expand_is_reported_and_never_searched(kind):
    entry, legible = packed(kind, build.noise(400_000)), (EXAMPLES / "ps2/gem.svr").read_bytes()
    members, errors = scanned(entry[:100_000] + legible)
    assert f"@{100_000:#x}" not in members and len(errors) == 1 and isinstance(errors[0], gpudec.CorruptError)


def test_a_damaged_stream_does_not_hide_the_next():
    entry = packed("yaz0", TIM2)
    damaged = packed("yaz0", build.noise(800) + TIM2)[:700] + b"\0\x1f\xff" * 9
    members, errors = scanned(b"junk" + damaged + entry)
    assert members == [f"@{4 + len(damaged):#x}"] and len(errors) == 1


@pytest.mark.parametrize("first", [b"\x10", b"\x11", b"\1", b"\3"])
def test_one_byte_is_no_magic(first):
    rng = random.Random(first)
    for size in range(20, 4000, 97):
        head = first + rng.choice([size, size * 2, size - 9]).to_bytes(4, "little") + (size * 3).to_bytes(4, "little")
        (file,) = gpudec.files(head + rng.randbytes(size - 9))
        assert (file.kind, file.size) == (None, size)


def test_a_wii_banners_checksum_is_kept_true():
    (imd5,) = (each for each in compressions() if each.name == "imd5")
    entry = imd5.compress(b"abc", b"")
    assert entry == b"IMD5\0\0\0\3" + bytes(8) + bytes.fromhex("900150983cd24fb0d6963f7d28e17f72") + b"abc"
    assert gpudec.load(imd5.compress(packed("lz77", TIM2), b"")).to_bytes() == gpudec.load(TIM2).to_bytes()
    with pytest.raises(Error, match="lacks 1 byte"):
        imd5.expand(Span.from_bytes(entry[:-1]))
