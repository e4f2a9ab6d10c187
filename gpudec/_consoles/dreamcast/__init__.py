"""The Dreamcast's and NAOMI's PowerVR."""
