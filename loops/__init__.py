"""Loops that are serial by nature, in C. setup.py compiles them into a library for each platform."""
