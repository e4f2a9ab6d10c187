"""RVZ, WIA, GCZ and the GameCube's CISO."""

import hashlib
import json
import struct

import pytest
from builders import pack
from support import CORPUS, DATA, paint, scanned, tree

import gpudec
from gpudec._containers.discs.gamecube import DISC_SIZE
from gpudec._containers.discs.rvz_groups import make_junk
from gpudec._scan.members import open_member

FOLDERS = [root / "nintendo" for root in (DATA, CORPUS) if root]
IMAGES = [
    pytest.param(folder / name, entry, id=name)
    for folder in FOLDERS
    for name, entry in json.loads((folder / "images.json").read_text("utf-8")).items()
]
DISCS = DATA / "nintendo/discs"
CHUNK = 128 << 10


def plain_of(path):
    span = open_member(str(path), "").span
    return span.read(0, span.size)


def rvz(first_chunks, size, console=1):
    """Stored as it is, with junk behind those bytes."""
    count, junk = -(-size // CHUNK), (struct.pack(">I", 1 << 31 | 0x8000) + bytes(range(68))) * 4
    stored, data_start = pack.padded(first_chunks, CHUNK), 0x124 + 24 + 12 * count
    rows = [(data_start + start >> 2, CHUNK, 0) for start in range(0, len(stored), CHUNK)]
    rows += [(data_start + len(stored) >> 2, len(junk), len(junk))] * (count - len(rows))
    tables = struct.pack(">IQI IQI8x", 1, 0x124, 24, count, 0x124 + 24, 12 * count)
    second = struct.pack(">IIiI128s36x", console, 0, 0, CHUNK, first_chunks[:128]) + tables
    first = struct.pack(">4sIII20sQQ", b"RVZ\1", 1 << 24, 3 << 16, len(second), hashlib.sha1(second).digest(), size, 0)
    region = struct.pack(">QQII", 0x80, size - 0x80, 0, count)
    groups = b"".join(struct.pack(">III", *row) for row in rows)
    return first + hashlib.sha1(first).digest() + second + region + groups + stored + junk


def test_junk():
    seed = struct.pack(">17I", *range(1, 18))
    assert make_junk(seed, 0, 8).hex() == "3c3f0719a1476a2d"
    assert make_junk(seed, 0x17FF8, 8).hex() == "d178ba1d383c78f3"


@pytest.mark.parametrize(("path", "entry"), IMAGES)
def test_an_image_is_patched_to_the_plain_iso(cli, tmp_path, path, entry):
    plain = plain_of(path)
    assert hashlib.sha256(plain[: entry["size"]]).hexdigest() == entry["sha256"]
    assert len(plain) == entry["size"] or path.suffix == ".ciso"

    cli("export", path, "-o", tmp_path / "out", "--only", "*a.gvr", "--backend=cpu")
    (name,) = tree(tmp_path / "out")
    edited = paint(tmp_path / "out" / name)
    result = cli("import", tmp_path / "out", "-o", tmp_path / "new")
    assert result.status == 0 and "dolphin-tool convert" in result.out + result.err
    patched = (tmp_path / "new" / f"{path.stem}.iso").read_bytes()
    old, new = (next(each for each in gpudec.scan(data) if each.member.endswith("a.gvr")) for data in (plain, patched))
    assert patched == plain[: old.offset] + new.to_bytes() + plain[old.offset + len(new.to_bytes()) :] != plain
    assert new.format == "gx_cmpr" or (gpudec.decode(new) == edited).all()


def test_the_padding_of_a_whole_disc_is_neither_made_nor_held_against_it(monkeypatch):
    plain = plain_of(DISCS / "zeroed_none_128k.rvz")
    image, made = rvz(plain, DISC_SIZE - DISC_SIZE % CHUNK), []
    monkeypatch.setattr("gpudec._containers.discs.rvz_groups.make_junk", lambda *run: made.append(run) or bytes(run[2]))
    members, _ = scanned(plain)
    assert scanned(image) == (members, [])
    assert scanned(pack.zipped(("a.rvz", image))) == ([f"a.rvz/{member}" for member in members], [])
    assert len(made) < 500


def test_a_wii_disc_is_refused_by_name():
    _, (error,) = scanned(rvz(bytes(200), CHUNK, console=2))
    assert "a Wii disc" in str(error) and isinstance(error, gpudec.UnsupportedError)


@pytest.mark.parametrize("name", ["zeroed_none_128k.rvz", "junk_lzma_32k.rvz", "noise_deflate_32k.gcz"])
def test_a_truncated_image_says_so(name):
    data = (DISCS / name).read_bytes()
    members, errors = scanned(data[: len(data) * 2 // 3])
    assert set(members) <= set(scanned(data)[0]) and any("truncated" in str(error) for error in errors)


def test_a_damaged_header_is_refused():
    data = bytearray((DISCS / "junk_lzma_32k.rvz").read_bytes())
    data[0x60] ^= 1
    assert "SHA-1" in str(scanned(bytes(data))[1][0])


def test_a_ciso_reads_absent_blocks_as_zeros():
    plain, block = plain_of(DISCS / "zeroed_none_128k.rvz"), 0x10000
    blocks = [pack.padded(plain, block)[start : start + block] for start in range(0, len(plain), block)]
    header = b"CISO" + struct.pack("<I", block) + bytes(map(any, blocks))
    assert not all(map(any, blocks))
    image = header.ljust(0x8000, b"\0") + b"".join(filter(any, blocks))
    assert list(map(gpudec.Texture.to_bytes, gpudec.scan(image))) == list(
        map(gpudec.Texture.to_bytes, gpudec.scan(plain))
    )
