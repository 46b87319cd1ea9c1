"""Conditions on real and integer variables: proved by the signs of terms, or refuted at a point."""
