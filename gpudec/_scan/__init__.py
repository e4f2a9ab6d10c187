"""Finds textures and palettes in files, folders and containers."""
