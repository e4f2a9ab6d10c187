"""Whole jobs, which the command line, the API and the viewer share."""
