"""What a command tells the user. Results go to stdout; progress and diagnostics to stderr."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from gpudec._core.errors import Error
from gpudec._core.text import counted, printable

if TYPE_CHECKING:
    from gpudec._cli.progress import Progress
    from gpudec._project.plain_files import PlainFiles

FAILED, UNAVAILABLE, INTERRUPTED = 1, 3, 130
_MOST_NAMES = 20


class Report:
    def __init__(self, *, quiet: bool) -> None:
        self.failures = 0
        self._quiet = quiet
        self._progress: Progress | None = None

    def show_progress(self, paths: Sequence[str]) -> None:
        if not self._quiet and sys.stderr.isatty():
            from gpudec._cli.progress import Progress

            self._progress = Progress(paths)

    def reached(self, source: str, position: int, textures: int) -> None:
        """So many more textures are done, the last of them at this position in its file."""
        if self._progress:
            self._progress.reached(source, position, textures)

    def diagnose(self, line: str) -> None:
        if self._progress:
            self._progress.clear()
        print(f"gpudec: {line}", file=sys.stderr)

    def error(self, error: Error) -> None:
        self.failures += 1
        self.diagnose(f"error: {error}")

    def warn(self, problem: str | None) -> None:
        if problem and not self._quiet:
            self.diagnose(f"warning: {problem}")

    def warn_with_names(self, names: Sequence[str], noun: str, problem: str) -> None:
        """One line, which counts them all and names the first few."""
        if names:
            rest = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
            self.warn(f"{counted(len(names), noun)} {problem}: {printable(', '.join(names[:_MOST_NAMES]))}{rest}")

    def require_some(self, count: int, noun: str = "texture") -> None:
        if not count and not self.failures:
            raise Error(f"no {noun} found")

    def summary(self, line: str) -> None:
        self.end_progress()
        if not self._quiet:
            print(line)

    def counts_of_files(self, output: "PlainFiles") -> list[str]:
        """For a summary. It also warns about those that were kept, and differ."""
        self.warn_with_names(output.differing, "existing file", "kept, though different; --overwrite replaces them")
        counts = [f"{counted(output.written, 'file')} written"]
        if output.kept:
            counts.append(f"{output.kept:,} existing kept")
        if self.failures:
            counts.append(f"{self.failures:,} failed")
        return counts

    def patched(self, quality: str, warnings: Sequence[str], output: str, advice: str | None) -> None:
        for warning in warnings:
            self.warn(warning)
        self.summary(f"{quality}; wrote {printable(output)}")
        if advice:
            self.summary(advice)

    def end_progress(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end_progress()
