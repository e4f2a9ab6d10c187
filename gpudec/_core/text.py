"""Names from files, made fit to show."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

# Control codes, line and direction marks, and the surrogates that stand for undecodable bytes in paths.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out as %XX whatever a terminal would act on."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda match: f"%{ord(match[0]):02X}", text)


def label(source: str, member: str) -> str:
    """FILE or FILE::MEMBER, as the command line prints and accepts it."""
    return printable(f"{source}::{member}" if member else source)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], conjunction: str) -> str:
    """Such as "a, b or c"."""
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def shortened(text: str, fits: Callable[[str], bool]) -> str:
    """Cut in the middle, as names often differ at their ends."""

    def keeping(count: int) -> str:
        return f"{text[: (count + 1) // 2]}…{text[len(text) - count // 2 :]}"

    if fits(text):
        return text
    too_many = bisect_left(range(len(text)), True, key=lambda count: not fits(keeping(count)))
    return keeping(too_many - 1) if too_many else ""


def describe_size(size: int) -> str:
    for unit, name in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if size >= unit:
            return f"{size / unit:.1f} {name}" if size < 10 * unit else f"{size / unit:.0f} {name}"
    return counted(size, "byte")
