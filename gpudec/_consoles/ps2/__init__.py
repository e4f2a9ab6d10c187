"""The PS2's Graphics Synthesizer."""
