"""From pictures back to stored bytes, with the original as the template."""
