"""What the viewer shows, and what keys and clicks do to that. No OpenGL here."""
