"""Sizes past which input is refused, before anything is allocated for it."""

MAX_SIDE = 8192
MAX_NESTING = 16
MAX_EXPANDED = 256 << 20
MAX_MEMBERS = 1 << 18
MAX_IMAGE = 16 << 30  # once expanded
MAX_IMAGE_BLOCKS = 5_000_000  # a dual-layer DVD has 4.2 million sectors
MAX_PIPED = 1 << 30
