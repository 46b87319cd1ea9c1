"""Problems on finitely many sample points."""
