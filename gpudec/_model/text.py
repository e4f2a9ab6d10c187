"""Names from files, made fit to show."""

import re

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
