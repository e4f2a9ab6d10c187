"""The numpy decoder: the fallback, and the oracle that the shaders are tested against."""
