"""Worker processes, what passes between them, the locks that keep them apart, and the processor's cores."""
