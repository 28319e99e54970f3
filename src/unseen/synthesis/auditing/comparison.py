"""Real rows and other rows, one above the other, and the regions in which the two differ."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.tree import Expr
from unseen.model.audit_finding import Form
from unseen.synthesis.auditing.columns import ComparedColumn, Label, Quantity, Unit
from unseen.synthesis.auditing.significance import DIRT, LEVEL, Counts, log_chance

_MOST_SUSPECTS = 300  # of one search, which are looked at one by one
BY_A_PART = 0.6  # the weight of a region that speaks of a part of a cell
_FEWEST_INSIDE = 4  # fewer other rows never reach the level

Families = Mapping[str, Sequence[str]]
"""For a column that holds rows together, the columns that those rows share."""


@dataclass(frozen=True, eq=False)
class Region:
    """Rows that break a would-be rule.

    Where the rule lists what was seen, a real row is inside if the other real rows do not list it.
    """

    form: Form
    columns: tuple[str, ...]
    inside: Array
    scope: Array
    """The rows that the rule applies to."""
    condition: Callable[[], Expr | None] = lambda: None
    weight: float = 1
    """Of two regions with much the same rows, the one that says it more plainly weighs more."""
    is_by_degrees: bool = False
    """Whether a mere correlation could give it, as it does one range given another."""


class Comparison:
    def __init__(
        self, columns: Sequence[ComparedColumn], real_count: int, families: Families
    ) -> None:
        self.columns, self.real_count, self._families = columns, real_count, families
        self.by_name = {column.name: column for column in columns}
        self.count = len(columns[0].is_null)
        self.is_real = np.arange(self.count) < real_count
        self.tested = 0
        """How many regions have been."""

    @cached_property
    def labels(self) -> list[Label]:
        return [label for column in self.columns for label in (column.whole, *column.parts)]

    @cached_property
    def quantities(self) -> list[Quantity]:
        """Those that vary. Numbers that go on from the real ones are ids, and are left out."""
        return [
            column.quantity
            for column in self.columns
            if column.quantity and column.distinct > 1
            if not column.goes_on or column.quantity.unit is Unit.DATE or self.is_later
        ]

    @cached_property
    def is_later(self) -> bool:
        """Whether the other rows go on in time, so that totals and years may have grown."""
        return any(
            column.quantity and column.quantity.unit is Unit.DATE and column.goes_on
            for column in self.columns
        )

    def once_a_family(self, rows: Array, columns: Collection[str]) -> Array:
        """Rows of one family are no independent evidence on what they share, so one counts."""
        for key, shared in self._families.items():
            if not {key, *shared}.isdisjoint(columns):
                places, owners = (
                    np.flatnonzero(rows),
                    2 * self.by_name[key].whole.codes + self.is_real,
                )
                rows = np.zeros(len(rows), bool)
                rows[places[np.unique(owners[places], return_index=True)[1]]] = True
        return rows

    def is_family_key(self, column: str) -> bool:
        return column in self._families

    def counts(self, rows: Array) -> tuple[Array, Array]:
        """On each side, for one set of rows or along the last axis for several."""
        real, other = rows[..., : self.real_count], rows[..., self.real_count :]
        return np.count_nonzero(real, axis=-1), np.count_nonzero(other, axis=-1)

    def suspects(
        self,
        real: Counts,
        among_real: Counts,
        other: Counts,
        among_other: Counts,
        dirt: float = DIRT,
    ) -> Iterator[tuple[int, ...]]:
        """The places of the regions that real rows all but never enter, and other rows do."""
        counts = np.broadcast_arrays(*map(np.atleast_1d, (real, among_real, other, among_other)))
        k, a, m, _ = counts
        self.tested += int(np.count_nonzero(is_rule := (k <= dirt * a) & (a > 0)))
        places = np.nonzero(is_rule & (m >= _FEWEST_INSIDE))
        chances = log_chance(*(count[places] for count in counts))
        best = np.argsort(chances, kind="stable")[:_MOST_SUSPECTS]
        best = best[chances[best] < LEVEL]
        return zip(*(own[best].tolist() for own in places), strict=True)

    def if_suspect(self, region: Region) -> Iterator[Region]:
        (real, other), (among_real, among_other) = map(self.counts, (region.inside, region.scope))
        return (region for _ in self.suspects(real, among_real, other, among_other))
