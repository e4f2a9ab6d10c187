"""Chooses between numpy and the shaders, and sends the work there."""
