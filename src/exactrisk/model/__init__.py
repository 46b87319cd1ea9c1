"""Laws, problems, rules and results: immutable, and without algorithms."""
