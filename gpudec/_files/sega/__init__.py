"""Sega's textures, palettes and archives, which are made of the same chunks on every console."""
