"""The shader files: their source, and the records and constants that the host shares with them."""

import re
from importlib.resources import files

import numpy as np


def source(name: str) -> str:
    """A shader with its includes in place. Few drivers have the extension that glslang uses for them."""
    text = files("_gpudec_shaders").joinpath(name).read_text(encoding="utf-8")
    text = re.sub(r"^#extension GL_GOOGLE_include_directive.*", "", text, flags=re.MULTILINE)
    return re.sub(r'^#include "(.+)"', lambda match: source(match[1]), text, flags=re.MULTILINE)


def record(name: str, struct: str) -> np.dtype[np.void]:
    """A struct of uints, as std430 lays it out."""
    body = source(name).partition(f"struct {struct} {{")[2].partition("};")[0]
    return np.dtype([(field, "<u4") for field in re.findall(r"^ +uint (\w+);", body, re.MULTILINE)])


def constants(*names: str) -> dict[str, int]:
    text = "".join(map(source, names))
    return {name: int(value, 0) for name, value in re.findall(r"^const uint (\w+) = (\w+)u;", text, re.MULTILINE)}
