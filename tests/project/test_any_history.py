"""Whatever is done to a project, in whatever order, no edit is lost and nothing else is taken for one."""

import io
import os
import shutil
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from builders import build, pack
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from support import paint, picture, tree, write_tree

import gpudec
from gpudec._cli.main import main
from gpudec._project.manifest import current_records

# More than a part holds, in the folder and in the pack, and a manifest far longer than any file buffer.
NAMES = [f"loose/t{number}" for number in range(270)] + [f"pack.afs/t{number}" for number in range(150)]
FLAGS = st.sets(
    st.sampled_from(["--mips", "--indexed", "--unique", "--refresh", "--overwrite", "--alpha=raw", "--palette=p.svp"]),
    max_size=3,
)
# A few from each end of the scan, so that steps often meet the same texture or its twin.
FAVOURITES = st.sampled_from([NAMES[number] for number in (0, 1, 2, 10, 99, 270, 271, 272, 280, 419)])


def texture_file(name, generation):
    """Its height tells its generation. Those whose number ends in 0 start as twins."""
    number = int(name.rpartition("/t")[2])
    data_format = 0x6D if number % 10 == 0 else (0x6D, 0x61, 0x65)[number % 3]
    return build.svr(data_format, 9, 8, 8 + 2 * generation, 2, seed=0 if number % 10 == 0 else name)


def source_of(name):
    return "pack.afs" if name.startswith("pack") else f"{name}.svr"


def die_at(step):
    """The process ends at that change to the disk, with no cleaning up. A write gets half-way."""

    def counted(function):
        def call(*arguments):
            nonlocal step
            step -= 1
            if step < 0:
                if function.__name__ == "write":
                    function(arguments[0], arguments[1][: len(arguments[1]) // 2])
                os._exit(9)
            return function(*arguments)

        return call

    os.write, os.replace, os.unlink = map(counted, (os.write, os.replace, os.unlink))


class Project(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.folder = write_tree(self.scratch / "project", {"p.svp": build.svp()})
        self.generations = dict.fromkeys(NAMES, 0)
        self.files = {name: texture_file(name, 0) for name in NAMES}
        self.sources = {}
        self.unexported = set()  # sources that have changed since the last whole export
        self.edits = {}  # each edited picture's bytes, by its texture's name
        self.write_sources(NAMES)

    def teardown(self):
        shutil.rmtree(self.scratch)

    def picture_path(self, name):
        return self.folder / f"pictures/{name}.png"

    def write_sources(self, names):
        changed = {source_of(name): self.files[name] for name in names}
        if "pack.afs" in changed:
            changed["pack.afs"] = pack.afs(*[(name[9:], self.files[name]) for name in NAMES[270:]])
        write_tree(self.folder / "game", changed)
        self.sources |= changed

    def run(self, *arguments):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
            return main([str(argument) for argument in arguments]), errors.getvalue()

    def run_export(self, flags):
        flags = [flag.replace("p.svp", str(self.folder / "p.svp")) for flag in sorted(flags)]
        return self.run("export", self.folder / "game", "-o", self.folder / "pictures", "-j1", "--backend=cpu", *flags)

    def forget_overwritten_edits(self, flags):
        if "--overwrite" in flags:
            self.edits = {name: data for name, data in self.edits.items() if self.holds(name, data)}

    def holds(self, name, data):
        return self.picture_path(name).exists() and self.picture_path(name).read_bytes() == data

    @initialize(flags=FLAGS, step=st.none() | st.integers(1, 1500))
    def begin(self, flags, step):
        if step is None:
            self.export(flags)
        else:
            self.export_and_get_killed(flags, step)

    @rule(flags=FLAGS)
    def export(self, flags):
        status, errors = self.run_export(flags)
        assert status == 0 and "without a record" not in errors, errors
        assert not [name for name in tree(self.folder / "pictures") if name.endswith(".part")]
        self.unexported.clear()
        self.forget_overwritten_edits(flags)

    @rule(flags=FLAGS, step=st.integers(0, 1500))
    def export_and_get_killed(self, flags, step):
        child = os.fork()
        if not child:
            try:
                die_at(step)
                os._exit(self.run_export(flags)[0])
            finally:
                os._exit(2)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, 9)
        self.forget_overwritten_edits(flags)

    @rule(names=st.lists(FAVOURITES, min_size=1, max_size=3))
    def edit(self, names):
        for name in names:
            if self.picture_path(name).exists():
                paint(self.picture_path(name))
                self.edits[name] = self.picture_path(name).read_bytes()

    @rule(name=FAVOURITES)
    def delete(self, name):
        self.picture_path(name).unlink(missing_ok=True)
        self.edits.pop(name, None)

    @rule()
    def move(self):
        self.folder = self.folder.rename(f"{self.folder}+")

    @rule(name=FAVOURITES)
    def change_the_source(self, name):
        self.generations[name] += 1
        self.files[name] = texture_file(name, self.generations[name])
        self.write_sources([name])
        self.unexported.add(source_of(name))

    @invariant()
    def edits_and_sources_are_as_they_were_left(self):
        assert all(self.holds(name, data) for name, data in self.edits.items())
        assert all((self.folder / "game" / name).read_bytes() == data for name, data in self.sources.items())

    @invariant()
    def an_import_changes_exactly_what_was_edited(self):
        patched = self.scratch / "patched"
        _, errors = self.run("import", self.folder / "pictures", "-o", patched)
        assert "no record" not in errors
        expected = self.textures_that_edits_stand_for()
        for source in {source_of(name) for name in expected} | set(tree(patched)):
            wanted = {name: shown for name, shown in expected.items() if source_of(name) == source}
            is_stale = any(len(shown) != 8 + 2 * self.generations[name] for name, shown in wanted.items())
            if not (patched / source).exists():
                assert is_stale or source in self.unexported, errors
                assert "has changed since the export" in errors
                continue
            assert not is_stale
            assert self.changed_in(patched, source) == set(wanted)
        shutil.rmtree(patched, ignore_errors=True)

    def textures_that_edits_stand_for(self):
        shown = {name: picture(self.picture_path(name)) for name in self.edits}
        for record in current_records(self.folder / "pictures") if self.edits else ():
            shared = record["output"].removesuffix(".png")
            if record["kind"] == "duplicate" and shared in self.edits and len(shown[shared]) == record["height"]:
                shown[record["key"].removesuffix(".png")] = shown[shared]
        return shown

    def changed_in(self, patched, source):
        found = {
            f"{source}/{texture.member}" if texture.member else source.removesuffix(".svr"): texture.to_bytes()
            for texture in gpudec.scan(patched / source)
        }
        return {name for name, data in found.items() if data != self.files[name]}


@pytest.mark.posix("fork")
def test_any_history(monkeypatch):
    monkeypatch.setattr("gpudec._jobs.export.parts.PART_BYTES", 100_000)  # so that the pack is shared out too
    monkeypatch.setattr("gpudec._jobs.export.worker.HELD_TEXTURES", 100)
    quick = settings(
        max_examples=int(os.environ.get("GPUDEC_HISTORIES", 6)),
        stateful_step_count=14,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Project, settings=quick)
