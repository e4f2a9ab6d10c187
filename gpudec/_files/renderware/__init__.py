"""RenderWare's texture dictionaries."""
