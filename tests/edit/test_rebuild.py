"""Members that grow and shrink, in every container."""

import gzip
import json
import random
import struct
import sys
import zipfile

import pytest
from builders import build, discs, pack
from PIL import Image
from support import COLLECTIONS, CORPUS, DATA, run, tree, write_tree

import gpudec
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Edited
from gpudec._core.disk import stamp_of
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._edit.copy import Patch
from gpudec._edit.outputs import Outputs
from gpudec._edit.replacements import Insertion
from gpudec._scan.context import Unread, UnreadFile
from gpudec._scan.expanding import expanded
from gpudec._scan.members import find_member
from gpudec._scan.scanner import Scanner

GAMES = [root / name for root in (DATA, CORPUS) if root for name in ("sega", "nintendo")]
INDEXES = [*(folder / "members.json" for folder in GAMES), *(folder / "packs.json" for folder in COLLECTIONS)]
CONTAINERS = [
    pytest.param(index.parent / name, id=name)
    for index in [*INDEXES, DATA / "discs/expected.json"]
    if index.exists()
    for name in json.loads(index.read_text("utf-8"))
    if not (DATA / index.parent.name / name.removeprefix("generated/")).exists() or not name.startswith("generated/")
]
ARCHIVES = sorted(
    path.relative_to(DATA).as_posix()
    for pattern in (
        "sega/bml/*",
        "sega/cpk/*.cpk",
        "sega/img/*.img",
        "sega/one/*",
        "sega/lzss/*.[ap][fa]*",
        "nintendo/[ru][a8]*/*",
    )
    for path in DATA.glob(pattern)
)


def only_of_a_bti(error):
    assert error.member.endswith(".bti"), error


def leaves(path):
    """The expanded bytes of every file that is no archive, without padding, and without what moved files left."""
    files = {
        each.member: each
        for each in gpudec.files(path, on_error=only_of_a_bti)
        if each.member and "@" not in each.member
    }
    inner = {member.rpartition("/")[0] for member in files}
    holders = {member for member in files if any(f"{each}/".startswith(f"{member}/") for each in inner)}
    return {member: each.read().rstrip(b"\0") for member, each in files.items() if member not in holders}


def insert_all(source, contents, output):
    edits = []
    for member, data in contents.items():
        old = expanded(find_member(str(source), member))
        edits.append(
            Insertion(Origin(str(source), member, layers=old.layers, start=old.start), Span.from_bytes(data), "", True)
        )
    rebuild = Rebuild(may_move_files=True)
    patch = Patch(str(source), stamp_of(str(source)), edits, rebuild)
    assert not rebuild.errors
    return patch.write(str(output), Outputs(lambda path: [], overwrite=True)).paths[0]


def text(rng, size):
    """It is nothing that gpudec knows, and compresses to about half."""
    return b"text" + rng.randbytes(size // 2).hex().encode()


@pytest.mark.parametrize("path", CONTAINERS)
def test_rebuilding_with_no_change_gives_the_same_bytes(cli, tmp_path, path):
    members = [
        each for each in Scanner().walk([UnreadFile(str(path))]) if isinstance(each, Unread) and each.context.parent
    ]
    for member in members[:40]:
        layer = member.span.layers[-1] if member.span.layers else None
        if layer and layer.member and layer.packing.name not in ("zip", "cvm"):
            archive, span = layer.packing, member.context.parent.span
            same = ChangedMember(layer.member, Edited([], layer.member.size), Origin(""))
            edited = archive.rebuilt(span, archive.read_directory(span), [same], Rebuild())
            assert edited.size == span.size
            assert all(
                each.read(each.offset, each.end) == span.read(each.offset, each.end - each.offset)
                for each in edited.visible()
            )
    for member in [each for each in members if each.context.number is not None and each.span.layers[0].member][:1]:
        contents = expanded(member)
        (tmp_path / "same").write_bytes(contents.read(0, contents.size))
        result = cli("insert", f"{path}::{member.context.member}", tmp_path / "same", "-o", tmp_path / path.name)
        assert "unchanged" in result.out and (tmp_path / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ARCHIVES)
def test_each_member_can_grow_and_shrink(tmp_path, name):
    rng, old = random.Random(name), leaves(DATA / name)
    filled = [member for member in old if old[member]]
    for members in ([filled[0]], [filled[-1]], filled[:6]):
        for size in (300, 5000, 140_000):
            contents = {member: text(rng, size + 2 * rng.randrange(40)) for member in members}
            assert leaves(insert_all(DATA / name, contents, tmp_path / "new" / name)) == old | contents


def nested(rng, depth, tmp_path):
    """One of every kind, with another inside."""
    inner = [nested(rng, depth - 1, tmp_path)] if depth > 1 else []
    contents = [*inner, *(text(rng, rng.randrange(300, 6000)) for _ in range(2))]
    rng.shuffle(contents)
    if rng.random() < 0.5:
        template = DATA / rng.choice(
            [
                name
                for name in ARCHIVES
                if "v1" not in name and "pak1" not in name and "." + name.rpartition(".")[2].lower() != ".lz"
            ]
        )
        members = [member for member, data in leaves(template).items() if data]
        if len(members) >= len(contents):
            chosen = dict(zip(rng.sample(members, len(contents)), contents, strict=True))
            return (tmp_path / insert_all(template, chosen, tmp_path / "template")).read_bytes()
    packed = [rng.choice((bytes, pack.prsh, gzip.compress))(data) for data in contents]
    container = rng.choice((pack.afs, pack.binpac, pack.zipped, pack.iso, pack.cvm, discs.gamecube))
    return container(*((f"F{number}", data) for number, data in enumerate(packed)))


@pytest.mark.parametrize("seed", range(25))
def test_several_members_change_at_once_three_containers_deep(tmp_path, seed):
    rng = random.Random(seed)
    source = write_tree(tmp_path, {"source": nested(rng, 3, tmp_path)}) / "source"
    old = leaves(source)
    deepest = max((member for member in old if old[member]), key=lambda member: member.count("/"))
    members = {deepest, *rng.sample([member for member in old if old[member]], 3)}
    contents = {member: text(rng, rng.choice((300, 2000, 9000))) for member in sorted(members)}
    new = leaves(insert_all(source, contents, tmp_path / "new"))
    assert [member for member in old | new if new.get(member) != (old | contents).get(member)] == []


def aligned_afs(extents, body):
    return pack.padded(pack.raw_afs(extents, b"")) + body


def afs_extents(data):
    return list(struct.iter_unpack("<II", data[8 : 8 + 8 * 3]))


def test_an_afs_takes_the_least_change_and_keeps_its_order(cli, tmp_path):
    source = write_tree(tmp_path, {"a.afs": aligned_afs([(2048, 3000), (6144, 10), (8192, 10)], b"a" * 8192)}) / "a.afs"
    (first, _), *_ = afs_extents(source.read_bytes())
    for size, sectors, words in (
        (3000, 2, "replaced"),
        (4096, 2, "in its own slot"),
        (4097, 3, "shifts 2 members"),
        (9, 1, "shrinks"),
    ):
        (tmp_path / "new").write_bytes(b"n" * size)
        result = cli("insert", f"{source}::#0", tmp_path / "new", "-o", tmp_path / "b.afs", "--overwrite")
        second = first + 2048 * sectors
        assert afs_extents((tmp_path / "b.afs").read_bytes()) == [(first, size), (second, 10), (second + 2048, 10)]
        assert words in result.out and list(leaves(tmp_path / "b.afs")) == ["#0", "#1", "#2"]


def test_bytes_that_are_not_understood_move_along(cli, tmp_path):
    data = aligned_afs([(2048, 10), (6144, 10)], b"a" * 10 + b"unknown".ljust(4086, b"\0") + b"b" * 10 + b"trailer")
    write_tree(tmp_path, {"a.afs": data, "new": b"n" * 20})
    cli("insert", f"{tmp_path}/a.afs::#0", tmp_path / "new", "-o", tmp_path / "b.afs")
    assert (tmp_path / "b.afs").read_bytes()[2048:] == (b"n" * 20).ljust(2058, b"\0") + data[2058:]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_is_still_one(cli, tmp_path, method):
    write_tree(
        tmp_path, {"a.zip": pack.zipped(("a", b"1"), ("日本/b", b"2"), ("c", b"3"), method=method), "new": b"n" * 999}
    )
    assert cli("insert", f"{tmp_path}/a.zip::日本/b", tmp_path / "new", "-o", tmp_path / "b.zip").status == 0
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        assert [(each.compress_type, archive.read(each)) for each in archive.infolist()] == [
            (method, data) for data in (b"1", b"n" * 999, b"3")
        ]


def test_insert_compresses_unless_the_file_is_compressed_already(cli, tmp_path):
    source, plain = DATA / "sega/one/heroes_ps2.one", text(random.Random(1), 5000)
    for name, data in {"plain": plain, "packed": pack.prs(plain)}.items():
        write_tree(tmp_path, {name: data})
        cli("insert", f"{source}::SKY.TXD", tmp_path / name, "-o", tmp_path / f"{name}.one")
        assert (
            leaves(tmp_path / f"{name}.one")["SKY.TXD"] == plain
            and plain not in (tmp_path / f"{name}.one").read_bytes()
        )
    assert pack.prs(plain) in (tmp_path / "packed.one").read_bytes()


def test_a_file_too_small_for_crilayla_is_stored_plainly(cli, tmp_path):
    write_tree(tmp_path, {"new": b"tiny"})
    cli("insert", f"{DATA}/sega/cpk/toc_crilayla.cpk::ui/title.svr", tmp_path / "new", "-o", tmp_path / "a.cpk")
    assert leaves(tmp_path / "a.cpk")["ui/title.svr"] == b"tiny"


def test_a_loose_stream_grows_and_keeps_its_stray_bytes(cli, tmp_path):
    write_tree(tmp_path, {"a.prs": pack.prs(bytes(500)) + b"\r\n", "new": build.noise(900)})
    assert (
        "more, for which the game needs memory"
        in cli("insert", tmp_path / "a.prs", tmp_path / "new", "-o", tmp_path / "b.prs").out
    )
    (file,) = gpudec.files(tmp_path / "b.prs")
    assert file.read() == build.noise(900) and (tmp_path / "b.prs").read_bytes().endswith(b"\r\n")


def test_an_imgs_directory_changes_with_it_also_on_a_disc(cli, tmp_path):
    files = {f"GTA3.{suffix.upper()}": (DATA / f"sega/img/v1.{suffix}").read_bytes() for suffix in ("img", "dir")}
    write_tree(tmp_path, {**files, "a.iso": pack.iso(*files.items()), "new": b"n" * 9000})
    wanted = leaves(tmp_path / "GTA3.IMG") | {"car.dff": b"n" * 9000}
    cli("insert", f"{tmp_path}/GTA3.IMG::car.dff", tmp_path / "new", "-o", tmp_path / "out/mod.img")
    assert tree(tmp_path / "out") == ["mod.DIR", "mod.img"] and leaves(tmp_path / "out/mod.img") == wanted
    cli("insert", f"{tmp_path}/a.iso::GTA3.IMG/car.dff", tmp_path / "new", "-o", tmp_path / "b.iso", "--move-files")
    assert leaves(tmp_path / "b.iso").items() > {f"GTA3.IMG/{name}": data for name, data in wanted.items()}.items()


@pytest.mark.parametrize(
    ("data", "member", "cause"),
    [
        (
            build.noise(99) + pack.prsh(build.svr()) + build.noise(3000),
            "@0x63",
            "a plug-in for its archive would let it",
        ),
        (build.svm(("a", build.svr())), "a", "use `gpudec replace`"),
        (pack.afs(("a", b"1")), "", "name one of its members"),
        (pack.afs(("a", b"1")), "b", "no such member"),
        (pack.iso(("A", b"1"), ("B", b"2")), "A", "--move-files"),
        (aligned_afs([(2048, 9000)], b"a" * 100), "#0", "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_gets_a_clear_error_and_no_output(cli, tmp_path, data, member, cause):
    write_tree(tmp_path, {"a": data, "new": build.noise(5000, 1)})
    result = cli("insert", f"{tmp_path}/a::{member}".removesuffix("::"), tmp_path / "new", "-o", tmp_path / "out")
    assert result.status == 1 and cause in result.err
    assert tree(tmp_path) == ["a", "new"] and (tmp_path / "a").read_bytes() == data


def test_a_dry_run_shows_what_would_grow_and_move(cli, tmp_path):
    write_tree(
        tmp_path, {"a.iso": pack.iso(("P", pack.afs(("a", b"1"), ("b", b"2"))), ("Q", b"3")), "new": b"n" * 5000}
    )
    out = cli(
        "insert", f"{tmp_path}/a.iso::P/a", tmp_path / "new", "-o", tmp_path / "b", "--move-files", "--dry-run"
    ).out
    assert "P/a grows from 1 to 5,000 bytes, and shifts 1 member" in out and "moves to sector" in out
    assert tree(tmp_path) == ["a.iso", "new"]


@pytest.mark.parametrize("suffix", ["prs", "PRS", "gz"])
def test_create_writes_a_compressed_file(cli, tmp_path, suffix):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "a.png")
    for name in ("a.pvm", f"a.pvm.{suffix}"):
        assert cli("create", tmp_path / "a.png", "-o", tmp_path / name).status == 0
    (file,) = gpudec.files(tmp_path / name)
    assert file.read() == (tmp_path / "a.pvm").read_bytes() and (tmp_path / name).stat().st_size < file.size / 2


@pytest.mark.posix("SIGKILL")
def test_a_kill_leaves_no_output_and_the_next_run_clears_up(cli, tmp_path):
    source = write_tree(tmp_path, {"a.afs": pack.afs(("a", b"a"), ("b", bytes(99))), "new": b"n" * 99}) / "a.afs"
    arguments, before = ["insert", f"{source}::a", tmp_path / "new", "-o", tmp_path / "out/b.afs"], source.read_bytes()
    program = (
        "import os, sys; from gpudec._cli.main import main; from gpudec._edit.copy import Patch; "
        "Patch._read_back = lambda *_: os.kill(os.getpid(), 9); main(sys.argv[1:])"
    )
    assert run(sys.executable, "-c", program, *arguments).returncode == -9
    assert not (tmp_path / "out/b.afs").exists() and source.read_bytes() == before
    assert cli(*arguments).status == 0 and tree(tmp_path / "out") == ["b.afs"]


def test_a_limit_of_the_format_is_named(cli, tmp_path):
    with open(tmp_path / "new", "wb") as file:
        file.truncate(129 << 20)
    result = cli("insert", f"{DATA}/sega/img/v2.img::car.dff", tmp_path / "new", "-o", tmp_path / "out")
    assert result.status == 1 and "only 128 MiB" in result.err and tree(tmp_path) == ["new"]
