import ctypes
import random
import tracemalloc
from collections import namedtuple
from itertools import starmap

import pytest
from builders import build, pack
from support import EXAMPLES, fenced, mutations

from gpudec._containers.compressions import prs
from gpudec._containers.compressions.lz import Ending, Output
from gpudec._core.loops import Counts

Stream = namedtuple("Stream", "data limit")


def expand_plainly(stream, limit):
    """The oracle: a byte at a time, with no short cuts."""
    out, rest, flags = bytearray(), iter(stream), []

    def flag():
        if not flags:
            flags.extend(map(int, f"{next(rest):08b}"))
        return flags.pop()

    try:
        while len(out) <= limit:
            if flag():
                out.append(next(rest))
                continue
            if not flag():
                length, distance = 2 * flag() + flag() + 2, 256 - next(rest)
            elif word := next(rest) | next(rest) << 8:
                length, distance = (word & 7) + 2 if word & 7 else next(rest) + 1, 8192 - (word >> 3)
            else:
                return Output(Ending.COMPLETE, bytes(out), len(out), len(stream) - len(list(rest)))
            if distance > len(out):
                return Output(Ending.BAD_DISTANCE, b"", len(out), 0)
            for _ in range(length):
                out.append(out[-distance])
    except StopIteration:
        return Output(Ending.TRUNCATED, bytes(out), len(out), len(stream))
    return Output(Ending.TOO_LONG, b"", 0, 0)


@pytest.fixture(scope="module")
def samples():
    rng = random.Random(1)
    return [b"", *(pack.compressible(rng, rng.choice((1, 5, 100, 3000, 20_000))) for _ in range(80))]


def test_a_literal_stream():
    # Literal A, literal B, 2 bytes from 2 back, 4 from 1 back; literal C, 1 byte from 9 back, the end.
    stream = bytes([0b10000011, 65, 66, 254, 0xFA, 0xFF, 0b00010101, 67, 0xB8, 0xFF, 0, 0, 0])
    assert prs.EXPANDER.expand(stream + b"rest", 99) == (Ending.COMPLETE, b"ABABBBBBCA", 10, len(stream))


@pytest.mark.parametrize("sized", [True, False])
def test_streams_expand_exactly(samples, sized):
    streams = [Stream(pack.prs(data), len(data) if sized else 1 << 21) for data in samples]
    assert list(starmap(prs.EXPANDER.expand, streams)) == [
        (Ending.COMPLETE, data, len(data), len(stream.data)) for data, stream in zip(samples, streams, strict=True)
    ]


def test_compression_comes_back_and_is_no_worse_than_greedy(samples):
    several_blocks = pack.compressible(random.Random(3), 3 * 65536 + 1)
    for data in [*samples, bytes(200_000), build.noise(70_000), several_blocks]:
        stream = prs.compress_stream(data)
        assert expand_plainly(stream, len(data)) == (Ending.COMPLETE, data, len(data), len(stream))
        assert len(stream) <= len(pack.prs(data)) + len(data) // 65536 * 3  # a copy ends with its block


def fewest_bits(data):
    """By trying every copy at every place."""
    bits_from = [0] * len(data) + [18]
    for position in reversed(range(len(data))):
        options = [9 + bits_from[position + 1]]
        for length in range(2, min(256, len(data) - position) + 1):
            found = data.rfind(data[position : position + length], max(position - 8191, 0), position + length - 1)
            if found < 0:
                break
            is_near = length <= 5 and position - found <= 256
            if is_near or length > 2:
                options.append((12 if is_near else 18 if length <= 9 else 26) + bits_from[position + length])
        bits_from[position] = min(options)
    return bits_from[0]


@pytest.mark.parametrize("name", ["ps2/gem.svr", "ps2/shirt.svr", "ps2/flare.svr", "glide/marble.3df"])
def test_compression_is_within_a_hundredth_of_the_best_possible(name):
    data = (EXAMPLES / name).read_bytes()[:12_000]
    assert len(prs.compress_stream(data)) <= fewest_bits(data) / 8 * 1.01 + 1


@pytest.mark.posix("mprotect")
@pytest.mark.parametrize("side", ["before", "behind"])
def test_compression_stays_inside_its_buffers(samples, side):
    for data in [*samples, bytes(70_000), *map(build.noise, range(20))]:
        plain, packed = fenced(data + bytes(8), side), fenced(bytes(prs._LONGEST_STREAM(len(data))), side)
        workspace = fenced(bytes(prs._WORKSPACE_SIZE(len(data))), side)
        size = prs._COMPRESS(ctypes.cast(plain, ctypes.c_char_p), len(data), packed, workspace)
        assert packed[:size] == prs.compress_stream(data)


@pytest.fixture(scope="module")
def hostile(samples):
    rng = random.Random(2)
    streams = [Stream(rng.randbytes(size), 500) for size in range(100)]
    for data in samples[:40]:
        stream = pack.prs(data)
        streams += [Stream(mutant, len(data)) for mutant in mutations(stream, rng, 20)]
        streams += [Stream(stream[:cut], len(data)) for cut in range(min(len(stream), 20))]
    expected = [expand_plainly(stream.data, stream.limit) for stream in streams]
    assert {expansion.ending for expansion in expected} == set(Ending)
    return streams, expected


def test_hostile_streams_end_as_they_should(hostile):
    for ours, theirs in zip(starmap(prs.EXPANDER.expand, hostile[0]), hostile[1], strict=True):
        assert ours == theirs if theirs.ending <= Ending.TRUNCATED else ours[:2] == theirs[:2]


@pytest.mark.posix("mprotect")
def test_no_stream_reaches_outside_its_buffers(hostile):
    for stream, expected in zip(*hostile, strict=True):
        for side in ("before", "behind"):
            packed, plain = fenced(stream.data, side), fenced(bytes(stream.limit), side)
            arguments = ctypes.cast(packed, ctypes.c_char_p), len(packed), plain, len(plain), Counts()
            assert prs.EXPANDER.loop(*arguments) == expected.ending


def test_a_false_size_takes_no_memory():
    tracemalloc.start()
    expansion = prs.EXPANDER.expand(pack.prs(b"short"), 256 << 20)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert expansion.data == b"short" and peak < 1 << 20
