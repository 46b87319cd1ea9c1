"""Problems, rules and results: immutable, and without algorithms."""
