"""How each type of file takes a texture of another size or format."""
