"""CHD's compiled loops on damaged input. test_discs.py reads sound images that chdman wrote."""

import binascii
import ctypes
import random

import pytest
from builders import build
from support import fenced, mutations

from gpudec._containers.discs.chd import loops


def bits_to_bytes(text):
    text = text.replace(" ", "")
    return int(text + "0" * (-len(text) % 8), 2).to_bytes((len(text) + 7) // 8, "big")


# A small code: 00 for a run, 01 for no length, 10 for length 1, 11 for length 2. Then the lengths of the bytes 0 to 2,
# whose codes are 1, 00 and 01, and none for the rest.
CODE = "010 000 010 010 010 111" + "10 11 11 01" + "00 111 11111111"
HUFF = bits_to_bytes(CODE + "1 00 01 1" * 300)
# Sixteen lengths of 4, as one run. Then kind 2, it again 5 times, kind 5, and that again 16 + 1 + 19 times.
KINDS = bits_to_bytes("0001 0100 1101" + "0010 0111 0010 0101 1000 0001 0001")


def test_streams_written_by_hand():
    assert loops.expand_huff(HUFF, 1200) == b"\0\1\2\0" * 300
    assert loops.read_kinds(KINDS, 43) == (b"\2" * 6 + b"\5" * 37, 40)
    for cut_short in (lambda: loops.expand_huff(HUFF, 1300), lambda: loops.read_kinds(KINDS, 44)):
        with pytest.raises(ValueError, match="ends early"):
            cut_short()


def test_the_crc_is_ccitts():
    for size in [*range(20), 4096]:
        assert loops.crc_of_hunk(build.noise(size)) == binascii.crc_hqx(build.noise(size), 0xFFFF)


@pytest.mark.posix("mprotect")
@pytest.mark.parametrize("side", ["before", "behind"])
@pytest.mark.parametrize(
    ("loop", "sound"), [(loops._EXPAND_HUFF, HUFF), (loops._READ_KINDS, KINDS)], ids=["huff", "map"]
)
def test_no_stream_reaches_outside_its_buffers(side, loop, sound):
    rng, code, outcomes = random.Random(0), fenced(bytes(loops._CODE_SIZE), side), set()
    noise = [rng.randbytes(size % 300) for size in range(1500)]
    for stream in [*mutations(sound, rng, 1500, span=range(5)), *noise]:
        packed, plain = fenced(stream, side), fenced(bytes(rng.choice((1, 40, 1001))), side)
        outcomes.add(bool(loop(ctypes.cast(packed, ctypes.c_char_p), len(packed), plain, len(plain), code)))
    assert outcomes == {False, True}
