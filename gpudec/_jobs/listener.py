"""What a job reports to, and what it returns."""

from collections.abc import Sequence
from typing import NamedTuple

from gpudec._core.errors import Error
from gpudec._core.text import counted, printable
from gpudec._scan.listing.ledger import Tally

_MOST_NAMES = 20


class Counts(NamedTuple):
    written: int = 0
    unchanged: int = 0
    skipped: int = 0


class Listener:
    """It is called in the job's own thread. An exception from it stops the job, as Ctrl-C would."""

    def __init__(self) -> None:
        self.failures = 0
        self.first_error: Error | None = None
        self.tally = Tally()  # of the files that the job has scanned

    def begin(self, paths: Sequence[str]) -> None:
        """Those files and folders are about to be read."""

    def expect(self, textures: int) -> None:
        """So many will have been reached in the end."""

    def reached(self, source: str, position: int, textures: int) -> None:
        """So many more textures are done, the last of them at this position in its file."""

    def writes(self, paths: Sequence[str], size: int) -> None:
        """Files that belong together, of about so many bytes. The first appears last. A dry run tells this too."""

    def tell(self, line: str) -> None:
        """Of a result."""

    def tell_summary(self, line: str) -> None:
        self.tell("\n".join(filter(None, (line, self.tally.describe()))))

    def warn(self, problem: str | None) -> None:
        """None is no problem."""

    def error(self, error: Error) -> None:
        """It cost some of the work, and the job goes on."""
        self.failures += 1
        self.first_error = self.first_error or error

    def warn_with_names(self, names: Sequence[str], noun: str, problem: str) -> None:
        """One line, which counts them all and names the first few."""
        if names:
            rest = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
            self.warn(f"{counted(len(names), noun)} {problem}: {printable(', '.join(names[:_MOST_NAMES]))}{rest}")

    def require_some(self, count: int, noun: str = "texture") -> None:
        if not count and not self.failures:
            raise Error("; ".join(filter(None, (f"no {noun} found", self.tally.describe()))))


def describe_counts(
    written: int,
    *,
    unchanged: int = 0,
    kept: int = 0,
    duplicates: int = 0,
    skipped: int = 0,
    failed: int = 0,
    is_dry_run: bool = False,
) -> str:
    parts = [f"{counted(written, 'file')} {'would be written' if is_dry_run else 'written'}"]
    if unchanged:
        parts.append(f"{unchanged:,} unchanged")
    if kept:
        parts.append(f"{kept:,} existing kept")
    if duplicates:
        parts.append(counted(duplicates, "duplicate"))
    if skipped:
        parts.append(f"{skipped:,} skipped")
    if failed:
        parts.append(f"{failed:,} failed")
    return ", ".join(parts)
