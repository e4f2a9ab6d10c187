"""A PNG's bytes depend on the backend that wrote it. Nothing may take that for an edit."""

import shutil
import zlib

import pytest
from builders import build
from support import paint, tree, write_tree

from gpudec._pictures import png

FILES = {"a.svr": build.svr(0x6D, 9, 32, 32, 3), "b.svr": build.svr(0x60, 9, 16, 16)}


@pytest.fixture(
    params=[("cpu", "gpu", "--mips"), ("gpu", "cpu", "--mips"), ("gpu", "cpu", "--mips --indexed")], ids=str
)
def swapped(request, cli, needs_gl, tmp_path):
    """The flags of an export in `out`, whose pictures were then replaced by those from the other backend."""
    first, second, flags = request.param
    source = write_tree(tmp_path / "in", FILES)
    cli("export", source, "-o", tmp_path / "out", "--backend", first, *flags.split())
    cli("export", source, "-o", tmp_path / "other", "--backend", second, *flags.split())
    for name in tree(tmp_path / "out"):
        assert (tmp_path / "out" / name).read_bytes() != (tmp_path / "other" / name).read_bytes()
        shutil.copy(tmp_path / "other" / name, tmp_path / "out" / name)
    return source, "-o", tmp_path / "out", "--backend", first, *flags.split()


def test_nothing_is_imported_or_packed(cli, swapped, tmp_path):
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new") == (0, "0 edited textures: 0 files written\n", "")
    assert "0 files written" in cli("pack", tmp_path / "out", "--for=pcsx2", "-o", tmp_path / "pack").out
    paint(tmp_path / "out/a.mip1.png")
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new").err.count("was edited") == 1


def test_refresh_rewrites_all_but_a_true_edit(cli, swapped, tmp_path):
    paint(tmp_path / "out/b.png")
    result = cli("export", *swapped, "--refresh", "--alpha=opaque")
    assert "3 files written, 1 existing kept" in result.out and result.err.count("was edited") == 1


def test_a_lost_manifest_is_made_again(cli, swapped, tmp_path):
    (tmp_path / "out/manifest.jsonl").unlink()
    paint(tmp_path / "out/b.png")
    assert "1 existing picture kept without a record, which `import` ignores" in cli("export", *swapped).err
    paint(tmp_path / "out/a.png")
    assert "1 edited texture: 1 file written" in cli("import", tmp_path / "out", "-o", tmp_path / "new").out


def test_only_the_deflating_may_differ():
    rows = b"\0abcd\0efgh"
    ours = png.around(zlib.compress(rows), 1, 2)
    assert png.differ_only_in_deflating(png.around(zlib.compress(rows, 0), 1, 2), ours)
    others = [zlib.compress(b"\0abcd\0efgX"), zlib.compress(rows + bytes(1 << 20)), zlib.compress(rows)[:-1], b"junk"]
    for theirs in [
        *(png.around(stream, 1, 2) for stream in others),
        png.around(zlib.compress(rows), 2, 1),
        ours + b"x",
        b"",
    ]:
        assert not png.differ_only_in_deflating(theirs, ours)
