"""Ways to get an OpenGL context, and to find out whether that is safe."""
