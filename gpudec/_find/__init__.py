"""The search by picture."""
