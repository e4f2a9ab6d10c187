"""From an export's pictures to an emulator's replacement textures."""
