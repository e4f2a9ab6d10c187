"""Output names: inside the folder, valid on Windows, and distinct even where letter case is ignored."""

import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count

from xxhash import xxh3_64_intdigest

from gpudec._model.origin import Located

MANIFEST = "manifest.jsonl"

_SEPARATOR = re.compile(r"[/\\]")
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|[. ]\Z')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\Z)", re.IGNORECASE)
_LIKE_A_FILE = re.compile(rf"(.*\.(png|dds|ktx2)|{re.escape(MANIFEST)})\Z", re.IGNORECASE)
_LIKE_A_MIP = re.compile(r"\.mip\d+\Z", re.IGNORECASE)
_LONGEST_STEP = 230  # bytes; file systems allow 255, and a suffix follows
_MOST_FOLDERS = 40


def safe_step(step: str) -> str:
    step = _FORBIDDEN.sub("_", step) or "_"
    if _DEVICE.match(step):
        step = f"_{step}"
    if len(encoded := os.fsencode(step)) > _LONGEST_STEP:
        step = f"{encoded[: _LONGEST_STEP - 9].decode(errors='ignore')}~{zlib.crc32(encoded):08x}"
    return step


@lru_cache(maxsize=256)
def safe_folder(path: str) -> str:
    """Empty, or ending in `/`. No folder can have an output file's name."""
    steps = [step for step in _SEPARATOR.split(path) if step not in ("", ".")]
    steps[_MOST_FOLDERS:] = ["_".join(steps[_MOST_FOLDERS:])] * (len(steps) > _MOST_FOLDERS)
    return "".join(f"{safe_step(step + '_' * bool(_LIKE_A_FILE.match(step)))}/" for step in steps)


def split_place(item: Located, path: str) -> tuple[str, str, str]:
    """The folder of an item whose file is at `path`, and its own name without and with its extension."""
    whole = f"{path}/{item.member}" if item.member else path
    cut = max(whole.rfind("/"), whole.rfind("\\")) + 1
    leaf = whole[cut:]
    stored, number = re.fullmatch(r"(.*?)((?:#\d+)?)", leaf, re.DOTALL).groups()  # type: ignore[union-attr]
    stem = item.name + number if item.member and stored.startswith(f"{item.name}.") else leaf
    return whole[:cut], (stem if item.member else item.name) or leaf, leaf


def fingerprint(name: str) -> int:
    """Equal for names that a file system may take for one. It takes less memory than the name."""
    folded = name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
    return xxh3_64_intdigest(folded.encode(errors="surrogatepass"))


class Namer:
    """Hands out paths without a suffix. The first to ask for a name gets it."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._next_number: dict[int, int] = {}

    def claim(self, item: Located, path: str, variant: str = "", free: Callable[[str], bool] = bool) -> str:
        folder, stem, leaf = split_place(item, path)
        folder = safe_folder(folder)
        for candidate in self._candidates(folder, stem + variant, leaf + variant):
            name = folder + safe_step(candidate)
            if (key := fingerprint(name)) not in self._taken and not _LIKE_A_MIP.search(name) and free(name):
                break
        self._taken.add(key)
        return name

    def _candidates(self, folder: str, stem: str, leaf: str) -> Iterator[str]:
        yield stem
        yield leaf
        crowded = fingerprint(folder + safe_step(stem))
        for number in count(self._next_number.get(crowded, 2)):
            self._next_number[crowded] = number + 1
            yield f"{stem}~{number}"
