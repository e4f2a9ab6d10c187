"""A table of values that JSON can hold: layouts, palettes, errors and containers.

Only gpudec's own kinds of record come back, and they are filled in field by field. No code is named, or run.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from importlib import import_module
from typing import Any

from gpudec._containers.container import Container
from gpudec._containers.registry import containers
from gpudec._core.errors import Error
from gpudec._core.origin import Origin
from gpudec._core.span import Span

_PLAIN = (type(None), bool, int, str)


class UnstorableError(Exception):
    pass


class ValueWriter:
    """An entry is a plain value, or a list of a kind and what that is made of. Other values go by their numbers."""

    def __init__(self) -> None:
        self.entries: list[object] = []
        self._numbers: dict[tuple[object, ...], int] = {}
        self._by_identity: dict[int, tuple[int, object]] = {}  # the value is kept, so that no other gets its id

    def number_of(self, value: object) -> int:
        if known := self._by_identity.get(id(value)):
            return known[0]
        entry = self._entry_for(value)
        number = self._numbers.setdefault((type(entry), entry), len(self.entries))
        if number == len(self.entries):
            self.entries.append(entry)
        self._by_identity[id(value)] = number, value
        return number

    def _entry_for(self, value: object) -> object:
        kind = type(value)
        name = f"{kind.__module__}:{kind.__qualname__}"
        if kind in _PLAIN:
            return value
        if isinstance(value, bytes):
            return "bytes", b64encode(value).decode()
        if isinstance(value, Span):  # an IMG's directory
            return "span", self.number_of(value.read(0, value.size))
        if isinstance(value, tuple) and (kind is tuple or name.startswith("gpudec.")):
            return "tuple" if kind is tuple else name, *map(self.number_of, value)
        if isinstance(value, Container) and value in containers():
            return "container", self.number_of(containers().index(value))
        if isinstance(value, Container | Error) and name.startswith("gpudec."):
            arguments = value.args if isinstance(value, Error) else ()
            return name, self.number_of(arguments), self.number_of(tuple(vars(value).items()))
        raise UnstorableError(name)


def read_values(entries: list[Any], respell: Callable[[str], str]) -> list[Any]:
    """`respell` turns a source's path into what it is called now."""
    values: list[Any] = []
    for entry in entries:
        if not isinstance(entry, list):
            values.append(entry)
        elif entry[0] == "bytes":
            values.append(b64decode(entry[1]))
        else:
            values.append(_make(entry[0], [values[number] for number in entry[1:]], respell))
    return values


def _make(name: str, parts: list[Any], respell: Callable[[str], str]) -> object:
    if name == "tuple":
        return tuple(parts)
    if name == "span":
        return Span.from_bytes(parts[0])
    if name == "container":
        return containers()[parts[0]]
    module, _, class_name = name.partition(":")
    kind: Any = getattr(import_module(module), class_name) if module.startswith("gpudec._") else None
    if kind is Origin:
        return Origin(respell(parts[0]), *parts[1:])
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    if not issubclass(kind, Container | Error):
        raise TypeError(name)
    value = kind.__new__(kind)
    vars(value).update(parts[1])
    if isinstance(value, Error):
        value.args, value.source = parts[0], value.source and respell(value.source)
    return value
