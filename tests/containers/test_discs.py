"""Every kind of disc image: what it gives, and what damage costs."""

import gzip
import hashlib
import json
import pickle
import random
import shutil
import struct

import pytest
from builders import build, discs, pack
from support import CORPUS, DATA, GPUDEC, mutations, or_grey, picture, run, set_limit, sha256, tree, write_tree

import gpudec
from gpudec._containers.container import Wrapper
from gpudec._containers.discs.cd.sectors import tracks_of
from gpudec._containers.registry import container_of
from gpudec._core.disk import open_file
from gpudec._scan.reread import Rereader

FOLDERS = [DATA / "discs", CORPUS / "discs"] if CORPUS else [DATA / "discs"]
TEXTURES = [build.svr(0x60, 9, 32, 32, seed=number) for number in range(3)]  # each takes three sectors
FILES = list(zip("ABC", TEXTURES, strict=True))
ISO = discs.iso_at(0, *FILES)


def listed(index):
    return [
        pytest.param(folder / name, entry, id=name)
        for folder in FOLDERS
        for name, entry in json.loads((folder / index).read_text()).items()
    ]


def found(source, **options):
    errors = []
    return {each.member: each.to_bytes() for each in gpudec.scan(source, on_error=errors.append, **options)}, errors


@pytest.mark.parametrize(("path", "hashes"), listed("expected.json"))
def test_listed_images(cli, tmp_path, path, hashes):
    result = cli("export", path, "-o", tmp_path, "--alpha=scaled")
    assert (result.status, result.err) == (0, "")
    assert sorted(sha256(picture(tmp_path / file)) for file in tree(tmp_path)) == hashes
    rereader = Rereader()
    for texture in gpudec.scan(path):
        assert gpudec.load(path, member=texture.member) == texture == pickle.loads(pickle.dumps(texture))
        assert rereader.read(texture._record.origin, len(texture.to_bytes())) == texture.to_bytes()


@pytest.mark.parametrize(("path", "detail"), listed("detail.json"))
def test_listed_tracks(path, detail):
    """Some writers pad a track, or count the next one's gap as part of it, so only the listed sectors are compared."""
    span = open_file(str(path))
    container = container_of(span.read(0, 32), span)
    inner = container.open(span).span if isinstance(container, Wrapper) else span
    tracks = {track.lba: track for track in tracks_of(inner)}
    for expected in detail["tracks"]:
        stored = bytearray(inner.read(0, inner.size) if not tracks else b"")
        if tracks:
            track = tracks[expected["lba"]]
            assert (track.sector_size, track.is_data) == (expected["sector"], expected["data"])
            assert track.sector_count >= expected["sectors"]
            for number in range(expected["sectors"]):
                stored += inner._store.image.read(track.start + number * track.stride, track.sector_size)
        if path.suffix == ".chd" and not expected["data"]:
            stored[::2], stored[1::2] = stored[1::2], stored[::2]
        assert hashlib.sha256(stored).hexdigest() == expected["sha256"]


LATE = discs.iso_at(45000, *FILES)
IMAGES = {
    "2352 mode 1": discs.sectors(ISO, mode=1),
    "2336": discs.sectors(ISO, 2336),
    "2368": discs.sectors(ISO, 2368),
    "2448": discs.sectors(ISO, 2448),
    "a lone third track": discs.sectors(LATE, lba=45000),
    "a lone third track of 2048": LATE,
    "nero": discs.nero(ISO),
    "nero of 2352": discs.nero(discs.sectors(ISO)),
    "nero with a raw lead-in": discs.nero(discs.sectors(ISO), 150 * 2352),
    "nero of 2336": discs.nero(discs.sectors(ISO, 2336), 150 * 2336),
    "cdi": discs.cdi((bytes(2352 * 4), 2352, 0, 0), (discs.sectors(discs.iso_at(11702, *FILES), 2336), 2336, 2, 11702)),
    "cdi of 2048": discs.cdi((ISO, 2048, 1, 0)),
    "cso": discs.cso(ISO),
    **{f"zso with a shift of {shift}": discs.zso(ISO, shift) for shift in (1, 2, 5)},
    "zso with stray bytes": discs.zso(ISO, 5) + b"stray" * 9,
    "gzip": gzip.compress(ISO),
    "gzip in two streams, and stray bytes": gzip.compress(ISO[:40000]) + gzip.compress(ISO[40000:]) + b"\0stray",
    "gzip of raw sectors": gzip.compress(discs.sectors(ISO)),
    "dual layer": discs.dual_layer(FILES[:1], FILES[1:]),
}


@pytest.mark.parametrize("kind", IMAGES)
def test_built_images(tmp_path, kind):
    assert found(IMAGES[kind]) == (dict(FILES), [])
    path = write_tree(tmp_path, {"ゲーム 1.x": IMAGES[kind]}) / "ゲーム 1.x"
    assert found(path, search=False) == (dict(FILES), [])
    assert found(pack.zipped(("z", IMAGES[kind]))) == ({f"z/{name}": data for name, data in FILES}, [])


def test_files_of_one_name_on_both_layers():
    assert list(found(discs.dual_layer(FILES[:1], [("A", TEXTURES[1])]))[0]) == ["A", "VOLUME2/A"]


def test_a_gamecube_disc():
    assert found(discs.gamecube(*FILES) + b"odd" + TEXTURES[0])[0].keys() >= {"d/A", "d/B", "d/C"}
    assert len(found(discs.gamecube(*FILES) + b"odd" + TEXTURES[0])[0]) == 4


def test_raw_sectors_behind_audio_are_not_sheared():
    image = build.noise(2352 * 300) + discs.sectors(b"".join(map(pack.padded, TEXTURES)), lba=300)
    assert list(found(image)[0].values()) == TEXTURES


def test_a_long_gzip_is_read_at_random(tmp_path):
    entries = [(f"T{number}", build.svr(seed=number) + bytes(1 << 20)) for number in range(40)]
    path = write_tree(tmp_path, {"a.gz": gzip.compress(discs.iso_at(0, *entries), 1)}) / "a.gz"
    textures, rereader = list(gpudec.scan(path)), Rereader()
    for number in (39, 0, 21, 20, 38, 3):
        assert entries[number][1].startswith(rereader.read(textures[number]._record.origin, 1312))


def test_gzipped_textures_pair_and_keep_their_names(tmp_path):
    write_tree(tmp_path, {"kit.svr.GZ": gzip.compress(build.svr(0x62)), "kit.svp.gz": gzip.compress(build.svp(16))})
    texture = gpudec.load(tmp_path / "kit.svr.GZ")
    assert (texture.name, texture.palette.name) == ("kit", "kit")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_large_image_is_shared_out(cli, tmp_path, jobs):
    """Long enough for the blocks to be expanded in other processes."""
    entries = b"".join(pack.padded(pack.prsh(build.svr(0x68, seed=number))) for number in range(400))
    files = (
        ("PACK", entries + bytes(14 << 20) + TEXTURES[0]),
        ("AFS", pack.afs(*[(f"t{n}", TEXTURES[1]) for n in range(300)])),
    )
    source = write_tree(tmp_path, {"a.cso": discs.cso(discs.iso_at(0, *files))}) / "a.cso"
    assert "701 files written" in cli("export", source, "-o", tmp_path / "out", f"--jobs={jobs}").out


def damaged_copy(tmp_path, name, position):
    data = bytearray((DATA / "discs" / name).read_bytes())
    data[position] ^= 0x55
    return write_tree(tmp_path, {name: data}) / name


@pytest.mark.parametrize("name", ["dvd_default.chd", "dvd_zstd.chd", "cd_audio_tracks.chd", "cd_cdzs.chd"])
def test_a_bad_hunk_is_named_and_costs_only_its_textures(tmp_path, name):
    whole, _ = found(DATA / "discs" / name)
    size, losses = (DATA / "discs" / name).stat().st_size, []
    for position in range(2000, size - 600, size // 25):
        some, errors = found(damaged_copy(tmp_path, name, position))
        assert set(some.values()) <= set(whole.values())
        losses.append(len(set(whole.values()) - set(some.values())))
        assert not losses[-1] or any("fails its CRC" in str(error) and name in str(error) for error in errors)
    assert 0 < sorted(losses)[-len(losses) // 4] < len(whole)


def test_damage_in_a_pack_costs_only_what_lies_in_it():
    textures = [build.svr(0x60, 9, 32, 32, seed=number) for number in range(30)]
    packs = ("FLAT", b"".join(textures)), ("AFS", pack.afs(*[(f"t{n}", data) for n, data in enumerate(textures)]))
    image = bytearray(discs.cso(discs.iso_at(0, *packs)))
    for block in (18 + 31, 18 + 61 + 31):
        image[struct.unpack_from("<I", image, 24 + 4 * block)[0]] = 0xFF
    some, errors = found(bytes(image))
    assert len(some) == 58 and {error.member.partition("/")[0] for error in errors} == {"FLAT", "AFS"}
    assert all("does not expand" in str(error) for error in errors)


@pytest.mark.parametrize("kind", ["cso", "gzip", "2336", "2448"])
def test_a_truncated_image_gives_what_is_whole(kind):
    some, errors = found(IMAGES[kind][: -3000 if kind in ("cso", "gzip") else -5000])
    assert some == dict(FILES[:2]) and errors and all("truncated" in str(error) for error in errors)


def test_a_parent_is_found_by_identity_and_a_missing_one_is_named(tmp_path):
    child = shutil.copy(DATA / "discs/dvd_child.chd", tmp_path)
    whole, _ = found(DATA / "discs/dvd_child.chd")
    some, errors = found(child)
    assert set(some.values()) < set(whole.values()) and all("parent is missing" in str(error) for error in errors)
    assert errors[0].member == ""
    shutil.copy(DATA / "discs/dvd_parent.chd", tmp_path / "OTHER NAME.CHD")
    assert found(child) == (whole, [])


def patched(data, offset, layout, value):
    return data[:offset] + struct.pack(layout, value) + data[offset + struct.calcsize(layout) :]


CHD = (DATA / "discs/dvd_zstd.chd").read_bytes()
MAP = int.from_bytes(CHD[40:48], "big")
REFUSALS = {
    "chd of a vast size": (patched(CHD, 32, ">Q", 1 << 60), "past the limit of 16 GiB"),
    "chd of a large size": (patched(CHD, 32, ">Q", 15 << 30), "map does not hold"),
    "chd with vast hunks": (patched(CHD, 56, ">I", 1 << 31), "impossible CHD header"),
    "chd with a vast map": (patched(CHD, MAP, ">I", 1 << 31), "map lacks"),
    "chd with a wrong map": (patched(CHD, MAP + 10, ">H", 1), "map fails its CRC"),
    "chd without its map": (CHD[:-2000], "ends before its map"),
    "plain chd of a large size": (
        patched((DATA / "discs/dvd_none.chd").read_bytes(), 32, ">Q", 15 << 30),
        "is not there",
    ),
    "old chd": (patched(CHD, 12, ">I", 4), "chdman copy"),
    "cso of a large size": (patched(IMAGES["cso"], 8, "<Q", 9 << 30), "index of 4,718,592 blocks is not there"),
    "cso with vast blocks": (patched(IMAGES["cso"], 16, "<I", 1 << 31), "impossible CSO header"),
    "gamecube with a vast table": (patched(discs.gamecube(), 0x508, ">I", 1 << 31), "impossible count"),
    "gzip bomb in a pack": (pack.afs(("a", gzip.compress(bytes(1 << 20)) * 300)), "limit of 256 MiB"),
    "damaged gzip": (patched(IMAGES["gzip"], len(IMAGES["gzip"]) - 8, "<I", 0), "damaged gzip stream"),
    "ecm": (b"ECM\0" + ISO, "unecm"),
    "wbfs": (b"WBFS" + ISO, "a Wii disc"),
    "lz00": (b"LZ00" + TEXTURES[0], "LZ00 compression"),
    "nero of audio": (discs.nero(build.noise(99999) + TEXTURES[0]), "Nero image"),
}


@pytest.mark.parametrize(("data", "cause"), REFUSALS.values(), ids=REFUSALS)
@pytest.mark.posix("resource limits")
def test_refusals_under_a_memory_cap(tmp_path, data, cause):
    def cap():
        set_limit("AS", 512 << 20)

    result = run(*GPUDEC, "info", write_tree(tmp_path, {"a": data}) / "a", "--backend=cpu", preexec_fn=cap)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_what_is_not_read_is_counted(cli, tmp_path):
    image = pack.cvm(("A", TEXTURES[0]), ("B", b"CXLZ" + bytes(99)), ("C", b"CNX\2" + bytes(99)), flags=0x10)
    result = cli("export", write_tree(tmp_path / "in", {"a.cvm": image}), "-o", tmp_path / "out")
    assert result.status == 1 and "1 file written, 2 failed (2 in a format that must be converted first)" in result.out


SMALL = [("A", build.svr(0x68)), ("B", pack.prs(build.svr(0x68, seed=1)))]
MUTABLE = {
    "cdi": discs.cdi((discs.sectors(discs.iso_at(300, *SMALL), 2336), 2336, 2, 300)),
    "nero": discs.nero(discs.sectors(discs.iso_at(0, *SMALL))),
    "cso": discs.cso(discs.iso_at(0, *SMALL)),
    "gzip": gzip.compress(discs.iso_at(0, *SMALL)),
    "dual layer": discs.dual_layer(SMALL, SMALL),
    "gamecube": discs.gamecube(*SMALL),
    **{
        name: (DATA / "discs" / name).read_bytes()
        for name in ("dvd_default.chd", "dvd_none.chd", "cd_cdfl.chd", "gd_from_gdi.chd", "lz4_shift.zso", "v2.cso")
    },
}


@pytest.mark.filterwarnings("ignore:<bytes>")
@pytest.mark.parametrize("kind", MUTABLE)
def test_mutations_raise_only_gpudec_errors(kind):
    data = MUTABLE[kind]
    busy = [at for at in range(len(data)) if data[at] not in b"\0\xee"]
    weighted = [*range(8, 124), *busy[:300], *busy[-300:], *busy[:: len(busy) // 300 + 1]]
    outcomes = set()
    for mutant in mutations(data, random.Random(kind), 30 if kind.startswith("gd_") else 120, weighted):
        errors = []
        for texture in gpudec.scan(mutant, on_error=errors.append):
            assert gpudec.decode(or_grey(texture)).shape == (texture.height, texture.width, 4)
        assert all(error.source == "<bytes>" for error in errors)
        outcomes.add(bool(errors))
    assert outcomes == {True, False}
