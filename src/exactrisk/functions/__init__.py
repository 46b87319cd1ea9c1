"""One declaration for each mathematical function."""
