"""Sega's Dreamcast and NAOMI textures: PVR, PVM, PVP and PVZ."""
