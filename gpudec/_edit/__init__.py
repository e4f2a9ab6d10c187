"""From a picture to stored bytes, and from there into a checked copy of the file."""
