"""Disc images, packs and compressions: one file each, listed in `registry`."""
