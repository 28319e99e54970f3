"""Patterns as terms: sets of characters, syntax trees, and the parser."""
