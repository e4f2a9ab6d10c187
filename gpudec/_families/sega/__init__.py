"""The chunks and archives that Sega's files have in common on every console."""
