"""Explanations, warnings and remedies, as data that can say itself in words."""
