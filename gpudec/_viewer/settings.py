"""What the viewer remembers from one run to the next."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from gpudec._core import files, fs
from gpudec._core.errors import Error

_MOST_RECENT = 8
_SIDES = range(320, 8193)


def settings_folder() -> str:
    from platformdirs import user_config_dir

    return os.environ.get("GPUDEC_CONFIG") or user_config_dir("gpudec", appauthor=False)


@dataclass
class Remembered:
    size: tuple[int, int] | None = None  # of the window, in points
    export_folder: str | None = None
    paint_program: str | None = None
    recent: list[str] = field(default_factory=list)  # newest first

    def add_recent(self, paths: list[str]) -> None:
        self.recent = list(dict.fromkeys([*paths, *self.recent]))[:_MOST_RECENT]


def load_settings() -> Remembered:
    """Whatever is missing or damaged keeps its default."""
    try:
        with open(fs.long(_path()), "rb") as file:
            stored = dict(json.load(file))
    except (OSError, ValueError, TypeError, RecursionError):
        return Remembered()
    remembered = Remembered()
    match stored.get("size"):
        case [int(width), int(height)] if width in _SIDES and height in _SIDES:
            remembered.size = width, height
    for name in ("export_folder", "paint_program"):
        if _is_path(stored.get(name)):
            setattr(remembered, name, stored[name])
    if isinstance(stored.get("recent"), list):
        remembered.add_recent(list(filter(_is_path, stored["recent"])))
    return remembered


def save_settings(remembered: Remembered) -> None:
    with suppress(Error):  # a read-only profile must not get in the way
        files.write(_path(), [json.dumps(asdict(remembered), indent=2).encode()])


def _path() -> str:
    return os.path.join(settings_folder(), "viewer.json")


def _is_path(value: object) -> bool:
    try:
        return isinstance(value, str) and value != "" and b"\0" not in os.fsencode(value)
    except UnicodeError:
        return False
