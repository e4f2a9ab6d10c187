"""Importing this teaches `PIL.Image.open` to read SVR, SVM (as frames) and .3df."""

from PIL import Image as _Image

from gpudec._pillow_plugin import PLUGINS as _PLUGINS

__all__: list[str] = []

for _plugin in _PLUGINS:
    _Image.register_open(_plugin.format, _plugin, _plugin.accepts)
    _Image.register_extension(_plugin.format, f".{_plugin.format.lower()}")
