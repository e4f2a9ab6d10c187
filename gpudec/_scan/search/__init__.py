"""Finding entries in data that has no directory."""
