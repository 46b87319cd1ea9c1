"""The vocabulary: every function that Python and the claims language share."""
