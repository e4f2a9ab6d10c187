"""Draws the raw explorer."""
