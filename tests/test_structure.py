"""That the code stays easy to extend."""

import ast
import json
import sys
import zlib
from graphlib import TopologicalSorter

import numpy as np
import pytest
from builders import build, pack
from PIL import Image
from support import ROOT, paint, picture, run, tree, write_tree

import gpudec
from gpudec._consoles.registry import CONSOLES

WITH_TOYS = """if True:
    from builders import toy_container, toy_console
    import gpudec.pillow
    from gpudec._cli.main import main
    raise SystemExit(main())
"""


@pytest.mark.posix("grimp, which does not load under Wine")
def test_no_import_circle_even_through_a_packages_init():
    import grimp

    graph = grimp.build_graph("gpudec", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 100


def test_few_uses_of_another_objects_underscore_names():
    uses = [
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "gpudec").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr[0] == "_" and not node.attr.endswith("__")
        if node.attr != "_replace"  # a named tuple's is public
        if not (isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"))
    ]
    assert 0 < len(uses) <= 20, uses


def test_no_package_is_a_heap():
    folders = {path.parent for path in (ROOT / "gpudec").rglob("*.py")}
    sizes = {folder.name: len(list(folder.glob("[!_]*.py"))) for folder in folders}
    assert max(sizes.values()) <= 21, sizes


def test_format_names_are_unique():
    names = [format.name for console in CONSOLES.values() for format in console.formats]
    assert len(set(names)) == len(names)


def modules_loaded_to_list(path):
    program = "import sys; from gpudec._cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", program, "info", path).stdout.split())
    assert "gpudec._scan.scanner" in loaded
    return loaded


def test_listing_a_file_loads_no_large_library():
    loaded = modules_loaded_to_list(ROOT / "examples/textures")
    assert not {"numpy", "moderngl", "glfw", "PIL", "importlib.metadata"} & loaded


def test_listing_one_loose_texture_loads_nothing_that_is_slow_to_import():
    loaded = modules_loaded_to_list(ROOT / "examples/textures/ps2/gem.svr")
    assert not {"dataclasses", "inspect", "ctypes", "gpudec._containers.built_in"} & loaded


def with_toys(*arguments):
    result = run(sys.executable, "-c", WITH_TOYS, *arguments, cwd=ROOT / "tests")
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_toy_compression_needs_no_other_change(tmp_path):
    first, behind = build.svr(0x60, 9, 16, 16, seed=1), build.svr(seed=2)
    source = write_tree(tmp_path, {"a.afs": pack.afs(("a", b"SQZ1" + zlib.compress(first) + behind))}) / "a.afs"
    members = [json.loads(line)["member"] for line in with_toys("info", source, "--json").splitlines()]
    assert members == ["a", f"a/@{4 + len(zlib.compress(first)):#x}"]

    with_toys("export", source, "-o", tmp_path / "out")
    edited = paint(tmp_path / "out/a.afs/a.png")
    with_toys("import", tmp_path / "out", "-o", tmp_path / "new")
    new = (tmp_path / "new/a.afs").read_bytes()
    texture = gpudec.load(zlib.decompressobj().decompress(new.partition(b"SQZ1")[2]))
    assert np.array_equal(gpudec.decode(texture), edited) and new.find(behind) == source.read_bytes().find(behind)


def test_a_toy_console_and_archive_need_no_other_change(tmp_path):
    # Two levels, the smaller first, of blocks of 2x1 texels that share one grey byte.
    toy = b"TOY1" + bytes([4, 2]) + bytes([99]) + bytes([10, 20, 30, 40])
    members = {b"a.toy": toy, b"b.bin": b"junk" * 9 + toy}
    box = b"BOX1" + b"".join(
        name + bytes([len(data)]) + bytes(~byte & 255 for byte in data) for name, data in members.items()
    )
    source = write_tree(tmp_path, {"toys.box": box}) / "toys.box"

    assert "Toy (TOY, BARE)" in " ".join(with_toys("--help").split())
    found = [json.loads(line) for line in with_toys("info", source, "--json").splitlines()]
    assert [(each["member"], each["format"], each["level_count"]) for each in found] == [
        ("a.toy", "toy_grey", 2),
        ("b.bin/@0x24", "toy_grey", 2),
    ]

    folder = write_tree(tmp_path / "bare", {"c.BARE": b"...." + toy[4:], "d.bin": b"...." + toy[4:]})
    assert with_toys("info", folder).split() == ["toy_grey", "4x2", "2", "levels", str(folder / "c.BARE")]

    with_toys("export", source, "-o", tmp_path / "out", "--mips", "--backend=cpu")
    assert len(tree(tmp_path / "out")) == 4
    assert picture(tmp_path / "out/toys.box/a.png")[..., 0].tolist() == [[10, 10, 20, 20], [30, 30, 40, 40]]
    assert picture(tmp_path / "out/toys.box/a.mip1.png")[..., 0].tolist() == [[99, 99]]

    Image.fromarray(np.full((2, 4), 7, np.uint8)).save(tmp_path / "new.png")
    assert "exact" in with_toys("replace", f"{source}::a.toy", tmp_path / "new.png", "-o", tmp_path / "new.box")
    assert (tmp_path / "new.box").read_bytes() == box[:16] + bytes([~7 & 255] * 5) + box[21:]
