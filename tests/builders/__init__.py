"""Write the files that tests read. Nothing here uses gpudec."""
