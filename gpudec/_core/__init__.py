"""Plain records, errors, limits and small helpers. It imports nothing else of gpudec's, and no numpy."""
