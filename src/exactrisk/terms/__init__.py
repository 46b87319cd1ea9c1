"""The one symbolic expression type, with its side conditions. It never simplifies."""

from exactrisk.terms.term import Term
from exactrisk.terms.text import term_text

# The printer is built on terms, so a term gets its text here, where both are known.
Term.__repr__ = term_text  # type: ignore[method-assign, assignment]
