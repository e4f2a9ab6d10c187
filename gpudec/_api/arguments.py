"""Checks that several public functions share."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from operator import index
from typing import TypeAlias, TypeVar

from gpudec._core.alpha import ALPHA_MODES, Alpha

Path: TypeAlias = str | os.PathLike[str]
_Kind = TypeVar("_Kind")

_WHERE_TO_GET = {
    "Texture": "get one from gpudec.load(path), gpudec.scan(path) or a Decoded's .texture",
    "Palette": "get one from gpudec.load_palette(path) or Palette.from_colors(rgba)",
    "Decoded": "get one from Decoder().decode(texture)",
    "Decoder": "pass gpudec.Decoder()",
    "str": "pass its name",
}


def check_alpha(alpha: Alpha) -> None:
    check_choice(alpha, ALPHA_MODES, "alpha")


def check_choice(value: object, choices: Sequence[str], name: str) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def path_of(value: object, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a str or a path, not {type(value).__name__}")
    return os.fsdecode(value)


def paths_of(value: object, name: str) -> list[str]:
    """Of one, or of several."""
    if isinstance(value, str | bytes | io.IOBase) or not isinstance(value, Iterable):
        return [path_of(value, name)]
    return [path_of(each, f"each of {name}") for each in value]


def checked(value: object, kind: type[_Kind], name: str) -> _Kind:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}: {_WHERE_TO_GET[kind.__name__]}")
    return value


def each_checked(values: Iterable[_Kind], kind: type[_Kind], name: str) -> Iterator[_Kind]:
    """The whole is checked at once, and each as it comes."""
    if isinstance(values, str | bytes | os.PathLike | kind):
        advice = "pass a list of them, or gpudec.scan(path)"
        raise TypeError(f"{name} must be several {kind.__name__}s, not one {type(values).__name__}: {advice}")
    return (value if type(value) is kind else checked(value, kind, f"each of {name}") for value in values)


def check_numbers(**numbers: object) -> None:
    for name, value in numbers.items():
        try:
            index(value)  # type: ignore[arg-type]
        except TypeError:
            raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None


def check_source(source: object, name: str = "source") -> None:
    if isinstance(source, bytes | str | os.PathLike | bytearray | memoryview):
        return
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise TypeError(f"{name} must be a path, bytes, or a file opened with 'rb', not {type(source).__name__}")
