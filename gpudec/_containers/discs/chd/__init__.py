"""MAME's CHD, version 5: a map of hunks, each packed by one of up to four codecs."""
