"""Types of texture file. Each says only where the levels and palettes lie in its bytes."""
