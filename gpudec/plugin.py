"""Teaches gpudec a game's own archive, compression or texture file. docs/plugins.md shows how."""

from gpudec._plugins.interface import Archive, Clut, Compression, Data, Member, Surface, TextureFile
from gpudec._plugins.registering import register

__all__ = ["Archive", "Clut", "Compression", "Data", "Member", "Surface", "TextureFile", "register"]
