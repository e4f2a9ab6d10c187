"""What runs behind the window: scanning, reading, searching, exporting and following edits."""
