"""A job as the window shows it: what was chosen, how far it is, and what it has said."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from gpudec._core.text import counted, printable

JobKind: TypeAlias = Literal["copy", "patch", "pack"]
Stage: TypeAlias = Literal["checking", "ready", "running", "stopping", "stopped", "done"]

TITLES: dict[JobKind, str] = {"copy": "Save modded copy", "patch": "Make patch", "pack": "Make texture pack"}
_WHAT_NEXT: dict[JobKind, str] = {
    "copy": "Open the copy in an emulator to try it. Your original is as it was.",
    "patch": "Players apply the patch to their own copy of the game, with a program such as Delta Patcher.",
    "pack": "Put the folder where the emulator looks for this game's textures, and turn custom textures on.",
}


class Choices(NamedTuple):
    """The command's flags."""

    output: str
    resize: bool = False
    move_files: bool = False
    update_palette: bool = False
    is_dcp: bool = False
    emulator: str = "pcsx2"
    is_dds: bool = False
    all: bool = False
    dumps: str | None = None


class FileSet(NamedTuple):
    paths: list[str]  # the first appears last
    existing: list[str]  # of those
    size: int


@dataclass
class Report:
    done: int = 0
    total: int | None = None
    bytes_written: int = 0
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    file_sets: list[FileSet] = field(default_factory=list)

    @property
    def file_count(self) -> int:
        return sum(len(each.paths) for each in self.file_sets)

    @property
    def size(self) -> int:
        return sum(each.size for each in self.file_sets)


@dataclass
class JobDialog:
    kind: JobKind
    choices: Choices
    stage: Stage = "checking"
    plan: Report = field(default_factory=Report)  # from a dry run
    result: Report = field(default_factory=Report)
    wish: Literal["check", "start", "stop"] | None = "check"

    @property
    def is_writing(self) -> bool:
        return self.stage in ("running", "stopping")

    @property
    def can_start(self) -> bool:
        return self.stage == "ready" and self.wish is None and bool(self.plan.file_sets)

    @property
    def report(self) -> Report:
        return self.plan if self.stage in ("checking", "ready") else self.result

    @property
    def share_done(self) -> float:
        """Copying a disc takes far longer than making its textures."""
        report = self.report
        textures = report.done / report.total if report.total else 0
        if self.stage == "running" and self.kind == "copy":
            return min(0.1 * textures + 0.9 * (report.size + report.bytes_written) / max(self.plan.size, 1), 1)
        return min(textures, 1)

    def choose(self, **changes: object) -> None:
        self.choices = self.choices._replace(**changes)  # type: ignore[arg-type]
        self.stage, self.plan, self.wish = "checking", Report(), "check"

    def headline(self) -> str:
        report, output = self.report, printable(self.choices.output)
        files, problems = counted(report.file_count, "file"), counted(len(report.errors), "problem")
        if self.stage == "ready" and report.file_sets:
            existing = sum(len(each.existing) for each in report.file_sets)
            replaced = f" It replaces {counted(existing, 'file')} there." if existing else ""
            left_out = f" It leaves out what has a problem: {problems}, below." if report.errors else ""
            return f"This will write {files}.{replaced}{left_out}"
        if self.stage == "done" and report.file_sets:
            state = f"Done, but for {problems}" if report.errors else "Done"
            return f"{state}. It wrote {files} to {output}. {_WHAT_NEXT[self.kind]}"
        if self.stage in ("ready", "done"):
            if report.errors:
                return f"Nothing {'can be' if self.stage == 'ready' else 'was'} written, because of {problems}."
            return "There is nothing new to write. Edit a texture, and save it in your paint program."
        if self.stage == "stopped":
            return "Cancelled. Nothing is half written" + (
                f", and what was finished stays in {output}." if report.file_sets else "."
            )
        return {"checking": "Checking your edits…", "running": "Writing…", "stopping": "Stopping…"}[self.stage]
