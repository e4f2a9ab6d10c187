"""`plugin.register`."""

import inspect
import sys
import traceback

from gpudec._core import fs
from gpudec._plugins.interface import Archive, Compression, Plugin, TextureFile
from gpudec._plugins.registry import LOADED, Loaded, PluginKey


def register(*plugins: Archive | Compression | TextureFile) -> None:
    """From now on, gpudec asks these about every file, before its own formats."""
    keys = [(_kind_of(plugin), _name_of(plugin)) for plugin in plugins]
    module, file = _module_being_imported()
    for plugin, (kind, name) in zip(plugins, keys, strict=True):
        own_file = file or getattr(sys.modules.get(type(plugin).__module__), "__file__", None)
        key = PluginKey(kind, name, fs.realpath(own_file) if own_file else "")
        LOADED[key] = Loaded(plugin, module)  # a notebook's cell that is run again replaces its earlier one


def _kind_of(plugin: object) -> str:
    if isinstance(plugin, type):
        raise TypeError(f"register takes an instance, and not its class: write {plugin.__name__}()")
    kinds = [kind.__name__ for kind in (Archive, Compression, TextureFile) if isinstance(plugin, kind)]
    if len(kinds) != 1:
        raise TypeError(f"{type(plugin).__name__} must derive from one of plugin.Archive, Compression and TextureFile")
    return kinds[0]


def _name_of(plugin: Plugin) -> str:
    name = getattr(plugin, "name", None)
    if not isinstance(name, str) or not name or not name.isprintable():
        raise TypeError(f'{type(plugin).__name__} needs a name, such as: name = "BOX"')
    return name


def _module_being_imported() -> tuple[str, str] | tuple[None, None]:
    """Its name and file. The user's own script does not count, as running it again would repeat all that it does."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "<module>":
            name, file = frame.f_globals.get("__name__", "__main__"), frame.f_globals.get("__file__")
            return (name, file) if name != "__main__" and file else (None, None)
    return None, None
