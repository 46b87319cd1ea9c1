"""Real and Parametric numbers, and the only home of ambient assumptions."""
