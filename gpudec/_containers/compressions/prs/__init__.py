"""Sega's PRS compression: where its streams are, and expanding and compressing them."""
