"""Worker processes, the channels between them, and the processor's cores."""
