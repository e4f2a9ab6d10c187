"""Importing this teaches `PIL.Image.open` to read every type of texture file that gpudec does."""

from gpudec._api.pillow_plugin import register_plugins as _register_plugins

__all__: list[str] = []

_register_plugins()
