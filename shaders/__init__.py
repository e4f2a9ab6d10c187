"""The GLSL sources, installed as the package `_gpudec_shaders`."""
