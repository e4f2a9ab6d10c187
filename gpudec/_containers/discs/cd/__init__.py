"""Discs of tracks and raw sectors: sheets, CDI, lone images, and the repair of a changed sector."""
