"""What a command tells the user. Results go to stdout; progress and diagnostics to stderr."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from gpudec._model.errors import Error
from gpudec._model.text import counted, label
from gpudec._model.texture import Texture

if TYPE_CHECKING:
    from gpudec._cli.progress import Progress

FAILED, UNAVAILABLE, INTERRUPTED = 1, 3, 130


class Report:
    def __init__(self, *, quiet: bool) -> None:
        self.failures = 0
        self._quiet = quiet
        self._progress: Progress | None = None

    def show_progress(self, paths: Sequence[str]) -> None:
        if not self._quiet and sys.stderr.isatty():
            from gpudec._cli.progress import Progress

            self._progress = Progress(paths)

    def reached(self, texture: Texture) -> None:
        if self._progress:
            self._progress.reached(texture)

    def diagnose(self, line: str) -> None:
        if self._progress:
            self._progress.clear()
        print(f"gpudec: {line}", file=sys.stderr)

    def error(self, error: Error) -> None:
        self.failures += 1
        self.diagnose(f"error: {error}")

    def warn(self, problem: str) -> None:
        if not self._quiet:
            self.diagnose(f"warning: {problem}")

    def _warn_about(self, texture: Texture, problem: str) -> None:
        self.warn(f"{label(texture.source, texture.member)}: {problem}")

    def warn_if_salvaged(self, texture: Texture) -> None:
        if texture._missing:
            self._warn_about(
                texture, f"salvaged without {counted(texture._missing, 'byte')}, so the picture may be wrong"
            )

    def warn_if_grey(self, texture: Texture) -> None:
        if texture.needs_palette:
            self._warn_about(texture, "has no palette, so it is grey; give one with --palette FILE")

    def require_some(self, count: int, noun: str = "texture") -> None:
        if not count and not self.failures:
            raise Error(f"no {noun} found")

    def summary(self, line: str) -> None:
        self._end_progress()
        if not self._quiet:
            print(line)

    def _end_progress(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_progress()
