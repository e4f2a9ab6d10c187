import numpy as np
from builders import build
from support import picture, tree, write_tree


def test_pages(cli, tmp_path):
    files = {f"顔{n}.svr": build.flat_chain((200, n, 0), side=16 << n) for n in range(5)}
    source = write_tree(tmp_path / "in", {**files, "bad.svr": b"PVRT"})
    arguments = "sheet", source, "-o", tmp_path / "out/s.png", "--columns=2", "--rows=2", "--thumbnail=64"
    result = cli(*arguments)
    assert (result.status, result.out.splitlines()[0]) == (1, "5 textures: 2 pages written")
    assert tree(tmp_path / "out") == ["s-2.png", "s.png"]
    for number in range(5):
        page = picture(tmp_path / "out" / ("s.png" if number < 4 else "s-2.png"))
        assert (page == (200, number, 0, 255)).all(axis=-1).sum() == 64 * 64
    assert page[80:95, :, 2].max() > 150  # the label
    (tmp_path / "out/s.png").write_bytes(b"mine")
    assert "2 existing kept" in cli(*arguments).out and (tmp_path / "out/s.png").read_bytes() == b"mine"
    assert "2 pages written" in cli(*arguments, "--overwrite").out


def test_transparency_shows_a_checkerboard(cli, tmp_path):
    cli("sheet", write_tree(tmp_path, {"a.svr": build.svr(0x60, body=bytes(1024))}), "-o", tmp_path / "s.png")
    assert np.unique(picture(tmp_path / "s.png")[12:140, 12:140]).tolist() == [59, 79, 255]
