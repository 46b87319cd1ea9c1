"""The one symbolic expression type, with its side conditions. It never simplifies."""
