"""What each console's hardware does with texels: one folder each, listed in `registry`, and what they share."""
