"""Real numbers: enclosure, sign, derivative and limit of a term, under assumptions."""
