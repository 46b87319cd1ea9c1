"""Laws of probability: the protocol, the families, their transforms and distances."""
