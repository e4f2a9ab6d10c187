"""Sega's PS2 textures: SVR, SVM and SVP."""
