"""Nintendo's own files for the GameCube and the Wii. All are big-endian."""
