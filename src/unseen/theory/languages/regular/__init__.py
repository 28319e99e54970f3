"""Exact regular languages: patterns become terms, and a term's derivatives are its automaton.

Intersection, complement and lookahead are kinds of term, so an operator only makes a node. Three
rules keep the states few. Counts are not unrolled, and alternatives that differ only in touching
counts merge. Formats that are one class with a count, as most are, intersect by arithmetic. And
when strings of one length are drawn, each state is fitted to the length that remains.
"""

from unseen.theory.languages.regular.language import Regular

__all__ = ["Regular"]
