"""The only evaluator: from a tree to its value, whatever vocabulary it is given."""
