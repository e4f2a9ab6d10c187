import random
import struct
import tracemalloc

import pytest
from builders import build
from support import assert_matches_numpy, mutations, or_grey

import gpudec

SAMPLES = {
    "svr": build.svr(0x69, 9, 16, 16, 3),
    "bare svr": build.pvrt(0x60, 8, 8, 4),
    "svm": build.svm(("a", build.pvrt(0x66, 8, 8, 8)), ("b", build.pvrt(0x61, 9, 4, 4, 2))),
    "svp": build.svp(16),
    "3df": build.glide("yiq", 8, 1, (2, 1)),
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
    (build.svr(0x01, 1, 8, 8, body=bytes(128)), gpudec.UnsupportedError, "Dreamcast"),
    (build.svr().replace(b"PVRT", b"GVRT"), gpudec.UnsupportedError, "GameCube"),
    (b"GVMH" + bytes(60), gpudec.UnsupportedError, "GameCube"),
    (build.svr(0x60, 10, 8, 8, body=bytes(256)), gpudec.UnsupportedError, "3 bytes a texel"),
    (build.svr(0x68, 10, 8, 8, body=bytes(256)), gpudec.UnsupportedError, "palette entry"),
    (build.svr(0x6C, 9, 192, 64), gpudec.UnsupportedError, "whole 128x64 GS pages"),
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


@pytest.mark.parametrize("sample", SAMPLES)
def test_mutants_raise_only_our_errors_and_decode_alike(gpu, sample):
    errors, textures = [], []
    for mutant in mutations(SAMPLES[sample], random.Random(sample), 1500, range(min(128, len(SAMPLES[sample])))):
        textures += [or_grey(texture) for texture in gpudec.scan(mutant, on_error=errors.append)]
        for palette in gpudec.scan_palettes(mutant, on_error=errors.append):
            assert palette.colors.shape == (len(palette), 4)
    assert errors and all(isinstance(error, gpudec.Error) and error.source for error in errors)
    for decoded in gpu.decode_many(textures):
        assert_matches_numpy(decoded)
