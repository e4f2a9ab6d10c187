"""Picture files: PNG, DDS, KTX2 and contact sheets out, and users' pictures in."""
