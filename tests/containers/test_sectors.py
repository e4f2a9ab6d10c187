"""Raw sectors: their checksums, and how they are known when nothing else tells of them."""

import warnings

import numpy as np
import pytest
from builders import build, discs, pack
from support import paint, picture, tree, write_tree

import gpudec

FILES = [(name, build.svr(0x60, 9, 32, 32, seed=name)) for name in "ABC"]  # each takes three sectors
ISO = discs.iso_at(0, *FILES)
PICTURES = [gpudec.decode(gpudec.load(data)).tobytes() for _, data in FILES]


def flipped(image, position):
    return image[:position] + bytes([image[position] ^ 0x55]) + image[position + 1 :]


@pytest.mark.parametrize(("stride", "mode"), [(2352, 1), (2352, 2), (2336, 2), (2448, 1)])
def test_a_sector_that_fails_its_checksum_gives_the_picture_and_one_warning(cli, tmp_path, stride, mode):
    sound = discs.sectors(ISO, stride, mode)
    damaged = flipped(flipped(sound, 19 * stride + 500), 25 * stride + 500)
    write_tree(tmp_path, {"sound.bin": sound, "damaged.bin": damaged})
    assert cli("export", tmp_path / "sound.bin", "-o", tmp_path / "a").err == ""
    result = cli("export", tmp_path / "damaged.bin", "-o", tmp_path / "b")
    assert result.status == 0 and result.err.count("\n") == 1 and "damaged.bin: some sectors" in result.err
    pairs = zip(tree(tmp_path / "a"), tree(tmp_path / "b"), strict=True)
    same = [np.array_equal(picture(tmp_path / "a" / a), picture(tmp_path / "b" / b)) for a, b in pairs]
    assert same == [False, True, False]


def test_workers_warn_once_between_them(tmp_path):
    members = [(f"t{number}", FILES[0][1]) for number in range(600)]
    image = bytearray(discs.sectors(discs.iso_at(0, ("P", pack.afs(*members))), mode=1))
    for sector in range(700, 1100, 50):  # past what the first process reads of the pack
        image[sector * 2352 + 2064] ^= 1
    report = gpudec.export(write_tree(tmp_path, {"a.bin": image}) / "a.bin", tmp_path / "out", jobs=2, backend="cpu")
    assert report.written == 600 and ["(EDC)" in warning for warning in report.warnings] == [True]


def test_a_scan_warns_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        assert len(list(gpudec.scan(flipped(discs.sectors(ISO), 19 * 2352 + 500)))) == 3
    assert [(each.filename, "(EDC)" in str(each.message)) for each in caught] == [(__file__, True)]


def test_sectors_without_a_checksum_are_not_damaged(cli, tmp_path):
    form_2 = discs.SYNC + b"\0\2\x27\2" + b"\0\0\x20\0" * 2 + build.noise(2324) + bytes(4)
    image = discs.sectors(ISO) + form_2 + build.noise(2352 * 3)
    assert cli("info", write_tree(tmp_path, {"a.bin": image})).err == ""


def test_an_image_with_no_checksums_at_all_is_sound_but_a_hole_of_zeros_is_not(cli, tmp_path):
    image = discs.sectors(ISO, mode=1)
    bare = b"".join(image[at : at + 2064].ljust(2352, b"\0") for at in range(0, len(image), 2352))
    write_tree(tmp_path, {"bare.bin": bare, "hole.bin": image[:43000] + bytes(4000) + image[47000:]})
    assert cli("info", tmp_path / "bare.bin").err == ""
    assert "(EDC)" in cli("info", tmp_path / "hole.bin").err


AUDIO = (build.noise(2352 * 5), 2352, 0, 0)
SESSION = discs.iso_at(11702, *FILES)
CDIS = {
    "2336": discs.cdi(AUDIO, (discs.sectors(SESSION, 2336), 2336, 2, 11702)),
    "2352": discs.cdi(AUDIO, (discs.sectors(SESSION, lba=11702), 2352, 2, 11702)),
    "2448": discs.cdi(AUDIO, (discs.sectors(SESSION, 2448, 1, lba=11702), 2448, 1, 11702)),
    "two sizes": discs.cdi(
        (discs.sectors(discs.iso_at(0, FILES[0])), 2352, 2, 0),
        (discs.sectors(discs.iso_at(11702, *FILES[1:]), 2336), 2336, 2, 11702),
    ),
}
SPOILT = {
    "no footer": lambda cdi: cdi[:-3],
    "half of the records": lambda cdi: cdi[:-100],
    "no records": lambda cdi: cdi[: -int.from_bytes(cdi[-4:], "little")],
    "some padding": lambda cdi: pack.padded(cdi),
    "much padding": lambda cdi: cdi + bytes(1 << 20),
    "a header in front": lambda cdi: b"junk" * 33 + cdi + b"!",
    "a wrong record": lambda cdi: cdi[:-72] + bytes(4) + cdi[-68:],
}


@pytest.mark.parametrize("spoil", SPOILT.values(), ids=SPOILT)
@pytest.mark.parametrize("cdi", CDIS.values(), ids=CDIS)
def test_a_cdi_is_read_and_patched_whatever_its_end(cli, tmp_path, cdi, spoil):
    write_tree(tmp_path, {"whole.cdi": cdi, "spoilt.cdi": spoil(cdi)})
    for name in ("whole", "spoilt"):
        assert cli("export", tmp_path / f"{name}.cdi", "-o", tmp_path / name).status == 0
        paths = [tmp_path / name / each for each in tree(tmp_path / name)]
        assert [picture(path).tobytes() for path in paths] == PICTURES
        paint(paths[1])
        assert cli("import", tmp_path / name, "-o", tmp_path / "patched").status == 0
    whole, spoilt = ((tmp_path / "patched" / name).read_bytes() for name in ("whole.cdi", "spoilt.cdi"))
    assert whole != cdi and spoilt == spoil(whole)


def test_what_lies_between_raw_sectors_is_still_searched():
    loose = build.svr(seed=9)
    image = b"x" * 5001 + loose + discs.sectors(ISO, 2336) + b"odd" + loose
    assert [each.to_bytes() for each in gpudec.scan(image)] == [*(data for _, data in FILES), loose, loose]


def test_a_table_that_repeats_a_subheaders_bytes_is_plain():
    data = (b"\0\0\x08\0" * 2 + bytes(24)) * 3000 + FILES[0][1]
    assert [each.member for each in gpudec.scan(data)] == ["@0x17700"]


def test_a_nero_image_may_start_with_audio():
    image = discs.nero(build.noise(99999) + discs.sectors(SESSION, 2336))
    assert [(each.member, each.to_bytes()) for each in gpudec.scan(image)] == FILES
