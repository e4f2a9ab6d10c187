"""From sources to a folder of pictures."""
