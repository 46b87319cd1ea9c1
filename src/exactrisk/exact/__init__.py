"""Exact rationals, errors, limits, time budgets and evidence: what every layer shares."""
