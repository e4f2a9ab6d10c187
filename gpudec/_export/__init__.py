"""Writes textures out: one file an output format, their names, and the bulk pipeline."""
