"""The compute-shader backend: contexts, batch planning and dispatch."""
