"""The files that a scan passes through: what each is, and which gave no texture."""
