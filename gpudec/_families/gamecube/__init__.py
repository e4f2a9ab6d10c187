"""Sega's GameCube and Wii textures: GVR, GVM and GVP."""
