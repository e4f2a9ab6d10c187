"""An export folder: its manifest, names and lock, and which of its pictures are edited."""
