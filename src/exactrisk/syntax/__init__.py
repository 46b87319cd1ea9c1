"""Text to a tree with source positions and resolved scopes. It knows no statistics."""
