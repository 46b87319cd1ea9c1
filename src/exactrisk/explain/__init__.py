"""Results and verdicts as Documents. It never solves again."""
