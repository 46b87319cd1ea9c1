"""Compound decisions: many copies of one two-law problem, decided together."""
