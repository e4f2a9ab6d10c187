"""Users' own formats: loading their code, and making it look like a built-in container or file type."""
