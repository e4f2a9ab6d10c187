"""Puts edited textures into a copy of their file, where nothing else may move."""
