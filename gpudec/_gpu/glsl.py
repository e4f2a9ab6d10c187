"""The shader files: their source, and the records that the host shares with them."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

_INCLUDE = re.compile(r'^#include (?:"(?P<path>.+)"|CONSOLE)$', re.MULTILINE)
_FIELD = re.compile(r"^ +uint (\w+)(?:\[(\d+)\])?;", re.MULTILINE)


def source(name: str, defines: Mapping[str, int | str] | None = None, console: str = "") -> str:
    """A shader with its includes in place, as few drivers can do that. `#include CONSOLE` is that console's file."""
    version, _, body = _with_includes(name, console).partition("\n")
    lines = [f"#define {macro} {value}" for macro, value in (defines or {}).items()]
    return "\n".join([version, *lines, body])


def record_type(name: str, struct: str) -> np.dtype[np.void]:
    """A struct of uints and arrays of them, as std430 lays it out."""
    body = _read(name).partition(f"struct {struct} {{")[2].partition("};")[0]
    fields = _FIELD.findall(body)
    return np.dtype([(field, "<u4", (int(count),) if count else ()) for field, count in fields])


def _with_includes(name: str, console: str) -> str:
    def included(match: re.Match[str]) -> str:
        if match["path"]:
            return _with_includes(match["path"], console)
        return _with_includes(f"consoles/{console}.glsl", console) if console else ""

    return _INCLUDE.sub(included, _read(name))


@cache
def _read(name: str) -> str:
    return files("_gpudec_shaders").joinpath(name).read_text(encoding="utf-8")
