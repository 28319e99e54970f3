"""Rules on all the children of one parent. New rows keep them by keeping the templates' cells."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.parsing import template
from unseen.expressions.printing import sql
from unseen.expressions.tree import Expr
from unseen.model.related.joins import Source, Total
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows


@dataclass(frozen=True, eq=False)
class Balance:
    """Shares that make 100, one main address, or debits that equal credits."""

    foreign_key: ForeignKey
    support: int
    total: Total
    wanted: Total | float

    @property
    def sources(self) -> list[Source]:
        return [
            *self.total.sources,
            *(self.wanted.sources if isinstance(self.wanted, Total) else ()),
        ]

    @property
    def condition(self) -> Expr:
        """On a parent that has children."""
        wanted = self.wanted.expression if isinstance(self.wanted, Total) else self.wanted
        return template("x = y", x=self.total.expression, y=wanted)

    @property
    def text(self) -> str:
        return sql(self.condition, str)

    def broken(self, rows: Rows) -> Array:
        """Which parents' children break it."""
        wanted = self.wanted.values(rows) if isinstance(self.wanted, Total) else self.wanted
        return (abs(self.total.values(rows) - wanted) > 1e-6) & (
            rows.child_counts(self.foreign_key) > 0
        )


@dataclass(frozen=True, eq=False)
class Summary:
    """An order is done when all its lines are, and partly done when some are."""

    foreign_key: ForeignKey
    support: int
    kind: Source
    summary: Source
    seen: Mapping[frozenset[str], str]
    """By the words that the children have, the parent's."""

    @property
    def sources(self) -> list[Source]:
        return [self.kind, self.summary]

    @property
    def text(self) -> str:
        return f"{self.summary} follows from which {self.kind} its rows have"

    def broken(self, rows: Rows) -> Array:
        """Which parents' children break it."""
        found = summed_up(self.foreign_key, self.kind, Source(self.summary.profile), rows)
        return np.array([self.seen.get(words, own) != own for words, own in found], bool)


SiblingRule = Balance | Summary


def summed_up(
    foreign_key: ForeignKey, kind: Source, summary: Source, rows: Rows
) -> list[tuple[frozenset[str], str]]:
    """For each parent, the words of its children and its own."""
    words: list[set[str]] = [set() for _ in range(rows.sizes[foreign_key.parent] + 1)]
    for parent, word in zip(rows.parents[foreign_key].tolist(), kind.cells(rows), strict=True):
        words[parent].add(word)
    return list(zip(map(frozenset, words[:-1]), summary.cells(rows), strict=True))
