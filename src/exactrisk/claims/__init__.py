"""Runs a claims file through the vocabulary, and gives each claim its verdict."""
