"""Exact regular languages: patterns become terms, and a term's derivatives are its automaton."""

from unseen.languages.regular.language import Regular

__all__ = ["Regular"]
