"""The GameCube's and Wii's GX."""
