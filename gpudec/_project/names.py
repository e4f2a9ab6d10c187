"""Output names: inside the folder, valid on Windows, and distinct even where letter case is ignored."""

import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from gpudec._core.origin import Origin

MANIFEST = "manifest.jsonl"
PUT_ASIDE = ".gpudec-reverted"  # the folder of the edits that the viewer has reverted or replaced

_SEPARATOR = re.compile(r"[/\\]")
# What Windows forbids, control and direction codes, and a dot or space at the end.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|[. ]\Z')
_PLAIN = re.compile(r"[\w.@#-]{0,100}\w", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\Z)", re.IGNORECASE)
_LIKE_AN_OUTPUT = re.compile(rf"(.*\.(png|dds|ktx2)|{re.escape(MANIFEST)})\Z", re.IGNORECASE)
_LIKE_A_MIP = re.compile(r"\.mip\d+\Z", re.IGNORECASE)
_MEMBER_NUMBER = re.compile(r"#\d+\Z")
_LONGEST_STEP = 230  # bytes; file systems allow 255, and a suffix follows
_MOST_FOLDERS = 40


def safe_step(step: str) -> str:
    """A name for one file or folder."""
    if _PLAIN.fullmatch(step) and not _WINDOWS_DEVICE.match(step):  # the commonest
        return step
    step = _FORBIDDEN.sub("_", step) or "_"
    if _WINDOWS_DEVICE.match(step):
        step = f"_{step}"
    encoded = os.fsencode(step)
    if len(encoded) > _LONGEST_STEP:
        checksum = f"~{zlib.crc32(encoded):08x}"
        step = encoded[: _LONGEST_STEP - len(checksum)].decode(errors="ignore") + checksum
    return step


@lru_cache(maxsize=256)
def safe_folder(path: str) -> str:
    """Empty, or ending in `/`. No folder can have an output file's name."""
    steps = [step for step in _SEPARATOR.split(path) if step not in ("", ".")]
    if len(steps) > _MOST_FOLDERS:
        steps[_MOST_FOLDERS:] = ["_".join(steps[_MOST_FOLDERS:])]
    steps = [f"{step}_" if _LIKE_AN_OUTPUT.match(step) else step for step in steps]
    return "".join(f"{safe_step(step)}/" for step in steps)


def fingerprint(name: str) -> int:
    """Equal for names that a file system may take for one. It takes less memory than the name."""
    folded = name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
    return xxh3_64_intdigest(folded.encode(errors="surrogatepass"))


class WantedName(NamedTuple):
    """What a texture would like to be called, without a suffix."""

    folder: str  # already safe
    stem: str  # such as `face`
    leaf: str  # the second choice, such as `face.svr`
    first_choice: str  # the folder and the safe stem


def wanted_name(origin: Origin, path: str, variant: str = "") -> WantedName:
    """For an item whose file is at `path` in the input tree. `variant` tells one texture's palettes apart."""
    whole = f"{path}/{origin.member}" if origin.member else path
    folder, _, leaf = whole.replace("\\", "/").rpartition("/")
    if origin.is_named_with_suffix:
        stem = leaf
    elif not origin.member:
        stem = origin.name or leaf
    elif leaf.startswith(f"{origin.name}."):
        number = _MEMBER_NUMBER.search(leaf)
        stem = (origin.name + number[0] if number else origin.name) or leaf
    else:
        stem = leaf
    folder = safe_folder(folder)
    return WantedName(folder, stem + variant, leaf + variant, folder + safe_step(stem + variant))


class Namer:
    """Hands out paths without a suffix. The first to take a name has it."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._next_number: dict[int, int] = {}  # for each crowded stem, so that numbers are not tried twice

    def offers(self, wanted: WantedName) -> Iterator[str]:
        """The names that it could have, best first. There is no end to them."""
        for name in self._candidates(wanted):
            if self.is_free(name):
                yield name

    def is_free(self, name: str) -> bool:
        return fingerprint(name) not in self._taken and not _LIKE_A_MIP.search(name)

    def take(self, name: str) -> None:
        self._taken.add(fingerprint(name))

    def take_if_free(self, name: str) -> bool:
        count = len(self._taken)
        if not _LIKE_A_MIP.search(name):
            self.take(name)
        return len(self._taken) > count

    def _candidates(self, wanted: WantedName) -> Iterator[str]:
        yield wanted.first_choice
        yield wanted.folder + safe_step(wanted.leaf)
        crowded = fingerprint(wanted.first_choice)
        for number in count(self._next_number.get(crowded, 2)):
            self._next_number[crowded] = number + 1
            yield wanted.folder + safe_step(f"{wanted.stem}~{number}")


class FileNamer:
    """Hands out whole paths, which keep their suffixes. A file and a folder never get one name."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._folders: dict[int, str] = {}  # by the name that each wanted
        self._next_number: dict[int, int] = {}

    def name_for(self, path: str) -> str:
        *steps, leaf = [step for step in _SEPARATOR.split(path) if step not in ("", ".")] or ["_"]
        if len(steps) > _MOST_FOLDERS:
            steps[_MOST_FOLDERS:] = ["_".join(steps[_MOST_FOLDERS:])]
        folder = ""
        for step in steps:
            wanted = fingerprint(folder + step)
            if wanted not in self._folders:
                self._folders[wanted] = f"{self._take(folder, step)}/"
            folder = self._folders[wanted]
        return self._take(folder, leaf)

    def _take(self, folder: str, step: str) -> str:
        step = f"_{step}" if step.startswith(".gpudec") else step  # a later run would remove it as temporary
        name = folder + safe_step(step)
        crowded, (stem, suffix) = fingerprint(name), os.path.splitext(step)
        while fingerprint(name) in self._taken:
            number = self._next_number[crowded] = self._next_number.get(crowded, 1) + 1
            name = folder + safe_step(f"{stem}~{number}{suffix}")
        self._taken.add(fingerprint(name))
        return name
