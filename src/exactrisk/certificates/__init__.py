"""Untrusted search for certificates and counterexamples, and the export to Coq."""
