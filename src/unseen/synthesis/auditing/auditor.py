"""The audit of one table: search the regions, test each, and keep those that add something."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.model.audit_finding import AuditFinding, Form
from unseen.synthesis.auditing import conditions, likeness, lookups, sequences
from unseen.synthesis.auditing.columns import ComparedColumn
from unseen.synthesis.auditing.comparison import Comparison, Families, Region
from unseen.synthesis.auditing.significance import LEVEL, level_among, log_chance
from unseen.tables.encoders.column import Column, table_column
from unseen.tables.table import TextTable

SEARCHES = conditions, lookups, sequences
"""Each has `regions(comparison)`, and gives those that real rows all but never enter."""

MOST_ROWS = 4000  # of each side
_MOST_OF_THE_SAME_COLUMNS = 4
_FAR_MORE = 8
_MORE_THAN_A_TAIL = 0.05  # of the other rows; fewer only show a correlation that is a bit looser


class Auditor:
    def __init__(self, real: TextTable, families: Families, hidden: str | None = None) -> None:
        """The `hidden` column only numbers the families, and is not compared."""
        self._real, self._families, self._hidden = _sampled(real), families, hidden
        self.real_count = len(self._real.rows)

    @ignoring_overflow
    def findings(self, other: TextTable) -> list[AuditFinding]:
        """The other table has the same columns. The clearest broken rules come first."""
        if not (self._real.rows and other.rows and other.names):
            return []
        columns = self.columns(other)
        comparison = Comparison(columns, len(self._real.rows), self._families)
        comparison.columns = [column for column in columns if column.name != self._hidden]
        regions = [region for search in SEARCHES for region in search.regions(comparison)]
        if comparison.is_later:  # the real rows cannot tell how large a later number may be
            regions = [region for region in regions if not region.is_by_degrees]
        shifts = list(likeness.shifts(comparison))
        judge = _Judge(comparison)
        return [
            *judge.distinct(regions),
            *likeness.copies(comparison),
            *(found for found in judge.distinct(shifts) if found.is_sure),
            *likeness.lost_variety(comparison),
        ]

    def columns(self, other: TextTable) -> list[ComparedColumn]:
        sides = self._readers, self._real.columns, _sampled(other).columns
        return list(map(ComparedColumn, self._real.names, *sides))

    @cached_property
    def _readers(self) -> list[Column]:
        return [table_column(self._real, at, own, 0) for at, own in enumerate(self._real.columns)]


def _sampled(table: TextTable) -> TextTable:
    if len(table.rows) <= MOST_ROWS:
        return table
    rng = np.random.Generator(np.random.PCG64(0))
    return table.keeping(np.sort(rng.choice(len(table.rows), MOST_ROWS, replace=False)).tolist())


class _Judge:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._level = comparison, level_among(comparison.tested)

    def distinct(self, regions: Iterable[Region]) -> Iterator[AuditFinding]:
        """A region is left out if those before it, on some of its columns, have its rows."""
        chances = {region: self._chance(region, region.inside) for region in regions}
        kept: list[Region] = []
        # A rule on fewer columns, or with no condition, wins against one that is a little surer.
        for region in sorted(
            chances, key=lambda own: chances[own] * own.weight * 0.8 ** len(own.columns)
        ):
            names = {*region.columns}
            alike = [
                own
                for own in kept
                if len(names & {*own.columns}) >= min(len(own.columns), len(names), 2)
            ]
            if sum({*own.columns} == names for own in alike) >= _MOST_OF_THE_SAME_COLUMNS:
                continue
            covered = np.any([own.inside for own in alike], axis=0) & ~self._comparison.is_real
            if (
                chance := self._chance(region, region.inside & ~covered)
            ) < LEVEL and self._is_clear(region):
                kept.append(region)
                yield self._finding(region, chance < self._level)

    def _is_clear(self, region: Region) -> bool:
        """Where other rows are only a few times as often as real ones, that is no rule."""
        (real, other), (among_real, among_other) = map(
            self._comparison.counts, (region.inside, region.scope)
        )
        return region.form is Form.SHARE or bool(
            other * among_real >= _FAR_MORE * real * among_other
        )

    def _chance(self, region: Region, inside: Array) -> float:
        rows = (
            self._comparison.once_a_family(own, region.columns) for own in (inside, region.scope)
        )
        (real, other), (among_real, among_other) = map(self._comparison.counts, rows)
        chance = float(log_chance(real, among_real, other, among_other))
        if region.form is Form.SHARE:
            return min(chance, float(log_chance(other, among_other, real, among_real)))
        return chance

    def _finding(self, region: Region, is_sure: bool) -> AuditFinding:
        comparison = self._comparison
        real, other = comparison.counts(region.inside)
        share = float(other / (comparison.count - comparison.real_count))
        is_sure &= share >= _MORE_THAN_A_TAIL or not region.is_by_degrees
        return AuditFinding(
            region.form,
            region.columns,
            float(real / comparison.real_count),
            share,
            region.condition(),
            int(comparison.counts(region.scope)[0]),
            is_sure,
        )
