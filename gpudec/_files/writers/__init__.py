"""New files, for `create`. They are loaded on first use."""
