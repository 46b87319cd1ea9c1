"""A Document in one format or another."""
