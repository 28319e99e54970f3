"""How far from the examples new values are sought.

Narrow draws keep best to the rules that we do not know, so they widen only as new values grow
scarce.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

NARROW = 2  # up to this width, a value stays among its nearest neighbours
WIDEST = 8


@dataclass
class Widths:
    overall: int = 0
    of_columns: dict[int, int] = field(default_factory=dict)
    """By index, for the columns of keys that are running out."""
    keep_likely: bool = True
    """Whether rules that are only likely are kept. They are the last thing to go."""

    def of(self, column: int) -> int:
        return max(self.overall, self.of_columns.get(column, 0))

    def is_blind(self, column: int) -> bool:
        """Whether donors are picked at random, without trees, which loses all correlations."""
        return self.of_columns.get(column, 0) > NARROW or self.overall > 2 * NARROW

    def widen(self, columns: Iterable[int] = ()) -> bool:
        """These columns, or else all. False if they were as wide as can be."""
        if columns := list(columns):
            before = min(self.of_columns.get(column, 0) for column in columns)
            self.of_columns |= dict.fromkeys(columns, min(before + 1, WIDEST))
            return before < WIDEST
        kept_likely, self.keep_likely = self.keep_likely, self.overall < WIDEST
        self.overall = min(self.overall + 1, WIDEST)
        return kept_likely
