"""Texture families: one folder each, listed in `registry`, and the code that they share."""
