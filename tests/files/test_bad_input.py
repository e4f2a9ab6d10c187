import random
import struct
import tracemalloc

import pytest
from builders import build, consoles
from support import assert_matches_numpy, mutations, or_grey

import gpudec

SAMPLES = {
    "svr": build.svr(0x69, 9, 16, 16, 3),
    "bare svr": build.pvrt(0x60, 8, 8, 4),
    "svm": build.svm(("a", build.pvrt(0x66, 8, 8, 8)), ("b", build.pvrt(0x61, 9, 4, 4, 2))),
    "svp": build.svp(16),
    "3df": build.glide("yiq", 8, 1, (2, 1)),
    "tim2": consoles.tim2(consoles.tim2_picture(4, 8, 8, 2, 0x43, 2)),
    "tim2 of two": consoles.tim2(consoles.tim2_picture(1, 4, 2), consoles.tim2_picture(4, 8, 4)),
    "pvr": consoles.indexed(consoles.pvrt(0x11, 3, 8, 8)),
    "twiddled pvr": consoles.pvrt(2, 1, 8, 8),
    "pvm": build.svm(("a", consoles.pvp(16) + consoles.pvrt(5, 1, 8, 8)), ("b", consoles.pvrt(9, 3, 4, 4))),
    "pvp": consoles.pvp(16),
    "gvr": consoles.indexed(consoles.gvrt(8, 12, 5, 0x28)),
    "gvm": consoles.gvm(("a", consoles.gvrt(14, 8, 8, 1)), ("b", consoles.gvrt(6, 4, 4))),
    "gvp": consoles.gvp(16),
}
FOR_MUTANTS = SAMPLES | {
    "pvz": consoles.pvz(consoles.indexed(consoles.pvrt(9, 1, 8, 8, body=bytes(100) + build.noise(28)))),
}


def patched(data, offset, layout, *values):
    return data[:offset] + struct.pack(layout, *values) + data[offset + struct.calcsize(layout) :]


@pytest.mark.parametrize("sample", SAMPLES)
def test_truncation_at_any_byte(tmp_path, sample):
    path = tmp_path / "cut.bin"
    for size in range(len(SAMPLES[sample])):
        path.write_bytes(SAMPLES[sample][:size])
        with pytest.raises(gpudec.CorruptError if size >= 4 else gpudec.UnknownFormatError, match=r"cut\.bin"):
            list(gpudec.scan(path))


BAD = [
    (build.svr(0x60, 9, 0, 8, body=b""), gpudec.CorruptError, "impossible size 0x8"),
    (build.svr(0x60, 9, 65535, 65535, body=b""), gpudec.UnsupportedError, "limit of 8192"),
    (build.svr(0x60, 9, 8192, 8192, body=bytes(64)), gpudec.CorruptError, "too short for 8192x8192"),
    (patched(build.pvrt(0x60, 9, 8192, 8192, body=b""), 4, "<I", 2**32 - 1), gpudec.CorruptError, "truncated"),
    (build.svr(0x6C, 9, 8, 8, body=bytes(100)), gpudec.CorruptError, "too short"),
    (build.svr(0x6E, 9, 8, 8, body=bytes(999)), gpudec.UnsupportedError, "data format 0x6E"),
    (build.svr(0x60, 3, 8, 8, body=bytes(999)), gpudec.UnsupportedError, "pixel format 0x03"),
    (consoles.pvrt(0x0A, body=bytes(999)), gpudec.UnsupportedError, "Dreamcast data format 0x0A"),
    (consoles.pvrt(1, 7), gpudec.UnsupportedError, "Dreamcast pixel format 0x07"),
    (consoles.pvrt(3, 6), gpudec.UnsupportedError, "VQ cannot hold"),
    (consoles.pvrt(9, 6, 64, 64, body=bytes(6144)), gpudec.UnsupportedError, "YUV420"),
    (consoles.pvrt(1, 1, 24, 24), gpudec.CorruptError, "powers of two"),
    (consoles.pvrt(2, 1, 32, 16), gpudec.CorruptError, "must be square"),
    (consoles.pvrt(9, 3, 3, 2), gpudec.CorruptError, "in pairs"),
    (consoles.pvrt(1, 1, 8192, 8192, body=b""), gpudec.CorruptError, "lacks 134,217,728 bytes"),
    (FOR_MUTANTS["pvz"][:-3], gpudec.CorruptError, "the expanded PVZ lacks"),
    (consoles.pvp(16, 3), gpudec.UnsupportedError, "Dreamcast palette entry"),
    (b"PVR\3" + bytes(99), gpudec.UnsupportedError, "Imagination"),
    (b"\x34".ljust(44, b"\0") + b"PVR!" + bytes(99), gpudec.UnsupportedError, "PowerVR SDK"),
    (consoles.gvrt(10, body=bytes(999)), gpudec.UnsupportedError, "C14X2"),
    (consoles.gvrt(6, 8192, 8192, body=b""), gpudec.CorruptError, "GVRT chunk lacks 268,435,456"),
    (consoles.gvrt(8, flags=0x38), gpudec.UnsupportedError, "GameCube palette entry"),
    (b"TM2@" + bytes(99), gpudec.UnsupportedError, "TM2@"),
    (consoles.tim2(), gpudec.CorruptError, "no pictures"),
    (consoles.tim2(consoles.tim2_picture(3, 8192, 8192, body=b"")), gpudec.CorruptError, "TIM2 picture lacks"),
    (patched(SAMPLES["tim2"], 16 + 64, "<I", 16), gpudec.CorruptError, "level 0 is listed as 16"),
    (patched(SAMPLES["tim2"], 16 + 8, "<I", 16), gpudec.CorruptError, "image size is 24 bytes too short"),
    (patched(SAMPLES["tim2"], 16 + 17, "<B", 8), gpudec.CorruptError, "8 levels"),
    (build.svr(0x60, 10, 8, 8, body=bytes(256)), gpudec.UnsupportedError, "3 bytes a texel"),
    (build.svr(0x68, 10, 8, 8, body=bytes(256)), gpudec.UnsupportedError, "palette entry"),
    (build.svr(0x6C, 9, 200, 64), gpudec.UnsupportedError, "whole 128x64 GS pages"),
    (patched(SAMPLES["svm"], 10, "<H", 65535), gpudec.CorruptError, "impossible count"),
    (patched(SAMPLES["svp"], 14, "<H", 0), gpudec.CorruptError, "impossible count"),
    (patched(SAMPLES["svp"], 14, "<H", 256), gpudec.CorruptError, "too short"),
    (build.glide("dxt1", body=bytes(99)), gpudec.UnsupportedError, "late Voodoo format dxt1"),
    (build.glide("xrgb8888", body=bytes(999)), gpudec.UnsupportedError, "unknown format"),
    (build.glide("i8", 4, 8, body=bytes(99)), gpudec.CorruptError, "lod range 8 4"),
    (build.glide("i8", 6, body=bytes(99)), gpudec.CorruptError, "lod range"),
    (build.glide("i8", 0, body=bytes(99)), gpudec.CorruptError, "lod range"),
    (build.glide("i8", 1 << 29, body=b""), gpudec.UnsupportedError, "limit of 8192"),
    (build.glide("argb8888", 8192, body=b""), gpudec.CorruptError, "lacks 268,435,456 bytes"),
    (build.glide("i8", aspect=(2, 2)), gpudec.CorruptError, "aspect ratio 2 2"),
    (build.glide("i8", aspect=(16, 1)), gpudec.CorruptError, "aspect ratio"),
    (b"\x89PNG" + bytes(99), gpudec.UnknownFormatError, "holds no"),
]


@pytest.mark.parametrize(("data", "kind", "cause"), BAD, ids=[cause for *_, cause in BAD])
def test_refusals_name_file_and_cause_and_allocate_little(tmp_path, data, kind, cause):
    (tmp_path / "bad.tex").write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(kind, match=rf"bad\.tex: .*{cause}") as caught:
            gpudec.load(tmp_path / "bad.tex")
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
    assert caught.value.source == str(tmp_path / "bad.tex")


def test_a_short_palette():
    with pytest.raises(gpudec.PaletteError, match="16 entries, and psmt8 takes 256"):
        gpudec.load(build.svr(0x64)).with_palette(gpudec.load_palette(build.svp(16)))


def test_a_bad_archive_entry_loses_no_other():
    errors = []
    data = build.svm(("a", build.pvrt()), ("b", build.pvrt(0x7F, body=bytes(16))), ("c", build.pvrt()))
    assert [texture.name for texture in gpudec.scan(data, on_error=errors.append)] == ["a", "c"]
    assert [(error.member, data[error.offset :][:4]) for error in errors] == [("b", b"PVRT")]
    assert gpudec.load(data, member="c").name == "c"


@pytest.mark.parametrize("sample", FOR_MUTANTS)
def test_mutants_raise_only_our_errors_and_decode_alike(gpu, sample, request):
    errors, textures, data = [], [], FOR_MUTANTS[sample]
    rng = random.Random(request.node.name)  # each context gets mutants of its own
    for mutant in mutations(data, rng, 500, range(min(128, len(data)))):
        textures += [or_grey(texture) for texture in gpudec.scan(mutant, on_error=errors.append)]
        for palette in gpudec.scan_palettes(mutant, on_error=errors.append):
            assert palette.colors.shape == (len(palette), 4)
    assert errors and all(isinstance(error, gpudec.Error) and error.source for error in errors)
    for decoded in gpu.decode_many(textures):
        assert_matches_numpy(decoded)
