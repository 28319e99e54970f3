"""The audit of one table: search the regions, test each, and keep those that add something."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from unseen.auditing import conditions, likeness, lookups, sequences
from unseen.auditing.columns import ComparedColumn
from unseen.auditing.comparison import Comparison, Families, Region
from unseen.auditing.finding import AuditFinding, Form
from unseen.auditing.significance import LEVEL, level_among, log_chance
from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.tables.encoders.column import Column, table_column
from unseen.tables.table import TextTable

SEARCHES = conditions, lookups, sequences
"""Each has `regions(comparison)`, and gives those that real rows all but never enter."""

MOST_ROWS = 4000  # of each side
_MOST_OF_THE_SAME_COLUMNS = 4
_FAR_MORE = 10
_MORE_THAN_A_TAIL = 0.05  # of the other rows; fewer only show a correlation that is a bit looser


class Auditor:
    def __init__(self, real: TextTable, families: Families) -> None:
        self._real, self._families = _sampled(real), families

    @ignoring_overflow
    def findings(self, other: TextTable) -> list[AuditFinding]:
        """The other table has the same columns. The clearest broken rules come first."""
        if not (self._real.rows and other.rows and other.names):
            return []
        sides = self._readers, self._real.columns, _sampled(other).columns
        columns = [
            ComparedColumn(name, reader, real, theirs)
            for name, reader, real, theirs in zip(self._real.names, *sides, strict=True)
        ]
        comparison = Comparison(columns, len(self._real.rows), self._families)
        regions = [region for search in SEARCHES for region in search.regions(comparison)]
        shifts = list(likeness.shifts(comparison))
        judge = _Judge(comparison)
        return [
            *judge.distinct(regions),
            *likeness.copies(comparison),
            *(found for found in judge.distinct(shifts) if found.is_sure),
            *likeness.lost_variety(comparison),
        ]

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
            if (chance := self._chance(region, region.inside & ~covered)) < LEVEL:
                kept.append(region)
                yield self._finding(region, chance < self._level)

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
        # Real rows that break it this often are more than dirt, beside so few other ones.
        if real and region.form is not Form.SHARE:
            among_real, among_other = comparison.counts(region.scope)
            is_sure &= bool(other / among_other >= _FAR_MORE * real / among_real)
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
