"""PNG's zlib streams, written by shaders: stored bytes go up, and no texel comes back."""
