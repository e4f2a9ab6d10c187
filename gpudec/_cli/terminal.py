"""What a command tells the user. Results go to stdout; progress and diagnostics to stderr."""

import sys
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._jobs.listener import Listener

if TYPE_CHECKING:
    from gpudec._cli.progress import Progress

FAILED, UNAVAILABLE, INTERRUPTED = 1, 3, 130


class Terminal(Listener):
    def __init__(self, *, quiet: bool) -> None:
        super().__init__()
        self.warnings: deque[str] = deque(maxlen=100)  # the last, for a window to show too
        self._quiet = quiet
        self._progress: Progress | None = None

    def begin(self, paths: Sequence[str]) -> None:
        if not self._quiet and sys.stderr.isatty():
            from gpudec._cli.progress import Progress

            self._progress = Progress(paths)

    def reached(self, source: str, position: int, textures: int) -> None:
        if self._progress:
            self._progress.reached(source, position, textures)

    def count(self, verb: str, done: int, total: int) -> None:
        """For work on a known number of textures."""
        if not self._progress and not self._quiet and sys.stderr.isatty():
            from gpudec._cli.progress import Progress

            self._progress = Progress([])
        if self._progress:
            self._progress.count(verb, done, total)

    def diagnose(self, line: str) -> None:
        if self._progress:
            self._progress.clear()
        print(f"gpudec: {line}", file=sys.stderr)

    def error(self, error: Error) -> None:
        super().error(error)
        self.diagnose(f"error: {error}")

    def warn(self, problem: str | None) -> None:
        if problem and not self._quiet:
            self.warnings.append(problem)
            self.diagnose(f"warning: {problem}")

    def tell(self, line: str) -> None:
        self.end_progress()
        if not self._quiet:
            print(line)

    def patched(self, quality: str, warnings: Sequence[str], output: str, advice: str | None) -> None:
        for warning in warnings:
            self.warn(warning)
        self.tell(f"{quality}; wrote {printable(output)}")
        if advice:
            self.tell(advice)

    def end_progress(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end_progress()
