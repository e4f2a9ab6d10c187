"""ISO 9660, and what comes with it."""
