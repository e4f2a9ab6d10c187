"""The plug-ins that are loaded. With none, nothing else of this package is imported."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gpudec._plugins.interface import Plugin


class PluginKey(NamedTuple):
    """Records hold this, and not the plug-in, so that any process can unpickle them."""

    kind: str  # the name of its base class
    name: str
    file: str  # empty for one from a notebook


class Loaded(NamedTuple):
    plugin: Plugin
    module: str | None  # whose code registers it, as it is imported. None if no worker can repeat that.


LOADED: dict[PluginKey, Loaded] = {}  # in the order in which they are asked
