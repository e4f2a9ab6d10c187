"""Sizes past which input is refused, before anything is allocated for it."""

MAX_SIDE = 8192
MAX_NESTING = 16
MAX_EXPANDED = 256 << 20
MAX_MEMBERS = 1 << 18
