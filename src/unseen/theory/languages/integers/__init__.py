"""Sets of integers that are periodic between finitely many cuts."""

from unseen.theory.languages.integers.language import Integers

__all__ = ["Integers"]
