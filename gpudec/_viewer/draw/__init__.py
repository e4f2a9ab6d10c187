"""Draws the model."""
