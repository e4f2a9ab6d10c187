"""What a texture is. Importing this needs neither numpy nor OpenGL."""
