"""One file for each compression."""
