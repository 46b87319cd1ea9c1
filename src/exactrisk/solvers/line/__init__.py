"""Fixed-sample problems whose laws are continuous, or live on 0, 1, 2, ..."""
