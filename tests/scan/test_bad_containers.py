import random
import struct
import zipfile

import pytest
from builders import build, pack
from builders.pack import CONTAINERS
from support import GPUDEC, mutations, or_grey, run, scanned, set_limit, tree, write_tree

import gpudec

A, B = build.svr(seed=1), build.glide(seed=2)
each_container = pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)


@each_container
def test_one_bad_member_loses_no_other(container):
    bad_stream = pack.prsh(A, stream=pack.prs(A)[:200] + b"\xaa" * 500)
    found, errors = scanned(container(("a", A[:99]), ("b", bad_stream), ("c", b"AFS\0\xff\xff\xff\xff"), ("d", B)))
    assert found == ["d"] and [error.member for error in errors] == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["binpac", "iso", "cvm", "raw sectors", "binpac in prsh"])
def test_a_truncated_image_gives_what_is_whole(name):
    large = build.svr(0x60, 9, 64, 64)
    found, errors = scanned(CONTAINERS[name](("a", A), ("b", large), ("c", large))[:-26_000])
    assert found == ["a"] and all("truncated" in str(error) for error in errors)
    assert [error.member for error in errors if error.member] == ["b", "c"]


def test_a_truncated_headerless_pack():
    for last in (A, pack.prsh(A)):
        found, errors = scanned(b"junk" + A + last[:-99])
        assert found == ["@0x4"] and ["truncated" in str(error) for error in errors] == [True]


def test_a_header_alone_is_a_false_hit():
    header = build.glide(largest=256)[:60]
    assert scanned(pack.afs(("README", b"The format: " + header), ("a", A))) == (["a"], [])
    assert [len(part) for part in scanned(A + header + A)] == [2, 0]


def test_a_wrong_size_hides_no_neighbour():
    body = pack.padded(A, 16) * 2
    found, errors = scanned(pack.raw_afs([(24, 1 << 30), (24 + len(body) // 2, len(A))], body))
    assert found == ["#0", "#1"] and "overlaps" in str(*errors)
    found, errors = scanned(pack.raw_afs([(24, len(A)), (99, len(A))], body))
    assert found == ["#0"] and "overlaps" in str(*errors)
    entry = bytearray(pack.prsh(A))
    entry[8:12] = struct.pack("<I", len(entry) + 500)
    assert len(scanned(entry + pack.prsh(A))[0]) == 2


def test_identical_files_may_share_their_sectors():
    assert scanned(pack.raw_iso([pack.record(name, 18, len(A)) for name in (b"A", b"B")], A)) == (["A", "B"], [])


def nested(depth):
    data = A
    for _ in range(depth):
        data = pack.afs(("x", data))
    return data


def repeated(depth):
    data = A
    for _ in range(depth):
        data = pack.raw_afs([(8 + 8 * 200, len(data))] * 200, data)
    return data


def lying_zip(method):
    data = bytearray(pack.zipped(("a", bytes(40 << 20)), method=method))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    return bytes(data)


def test_nesting_up_to_the_limit():
    assert scanned(nested(16)) == (["/".join("x" * 16)], [])


HOSTILE = {
    "nesting": (lambda: nested(17), "limit of 16 levels"),
    "loop": (lambda: pack.raw_iso([pack.record(b"UP", 17, 2048, 2)], b""), "loops back"),
    "itself": (lambda: pack.raw_afs([(0, 16)], b""), "contains the directory"),
    "repeats": (lambda: repeated(10), "share the same bytes"),
    "overlaps": (lambda: pack.raw_afs([(80_008 + n, 5000) for n in range(10_000)], bytes(15_000)), "entries overlap"),
    "zip bombs": (lambda: pack.zipped(*((name, bytes(180 << 20)) for name in "ab")), "limit for its size"),
    "count": (lambda: pack.raw_afs([], b"")[:4] + struct.pack("<I", 300_000) + bytes(2_400_000), "262,144 entries"),
    "stated bomb": (lambda: pack.prsh(b"", pack.zeros_stream(300 << 20), 300 << 20), "limit of 256 MiB"),
    "understated bomb": (lambda: pack.prsh(A, pack.zeros_stream(300 << 20)), "past the stated"),
    "bare bomb": (lambda: pack.zeros_stream(300 << 20, b"GBIX\0\0\0\0"), "limit of 256 MiB"),
    "many bombs": (
        lambda: pack.zipped(("a", pack.prsh(b"", pack.zeros_stream(32 << 20), (32 << 20) + 8) * 30)),
        "limit for its size",
    ),
    "zip that lies": (lambda: lying_zip(zipfile.ZIP_BZIP2), "damaged ZIP"),
}


@pytest.mark.parametrize(("make", "cause"), HOSTILE.values(), ids=HOSTILE)
@pytest.mark.posix("resource limits")
def test_hostile_containers_are_refused_under_a_memory_cap(tmp_path, make, cause):
    def cap():
        set_limit("AS", 512 << 20)

    result = run(*GPUDEC, "info", write_tree(tmp_path, {"a": make()}) / "a", "--backend", "cpu", preexec_fn=cap)
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr
    assert result.stderr.count("\n") < 5


@pytest.mark.parametrize("name", ["afs", "binpac", "iso", "zip"])
def test_stored_names_stay_inside_the_folder(cli, tmp_path, name):
    write_tree(tmp_path, {"p": CONTAINERS[name](*((name, A) for name in ("../../x", "C:\\con", "NUL", "/y")))})
    assert cli("export", tmp_path / "p", "-o", tmp_path / "out").status == 0
    assert tree(tmp_path) == ["out/p/._/._/x.png", "out/p/C_/_con.png", "out/p/_NUL.png", "out/p/y.png", "p"]


@each_container
@pytest.mark.filterwarnings("ignore:.*EDC")
def test_mutations_raise_only_gpudec_errors(container):
    small = build.svr(0x62, 9, 8, 8)
    data = container(("a.svr", small), ("a.svp", pack.prs(build.svp(16))), ("b", b"junk" + pack.prsh(B) + small))
    busy = [at for at in range(len(data)) if data[max(at - 3, 0) : at + 4].strip(b"\0\xee")]
    outcomes = set()
    for mutant in mutations(data, random.Random(4), 250, busy):
        errors = []
        for texture in gpudec.scan(mutant, on_error=errors.append):
            assert gpudec.decode(or_grey(texture)).shape == (texture.height, texture.width, 4)
        assert all(error.source == "<bytes>" for error in errors)
        outcomes.add(bool(errors))
    assert outcomes == {True, False}
