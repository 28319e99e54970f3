"""The examples, and what the families have found in them so far.

Even replay that goes unnoticed must never widen the closure. So a test for an active rule may rest
on counts, which only grow, and on what other active rules hold fixed, but not on significance.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import SAMPLE, Rulebook
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Kind, Records, bases_of
from unseen.tables.encoders.layout import NEAR_MISS, NEAR_MISS_SUPPORT

_HEAD = 40  # examples that serve for a quick first look
# The share of examples that may break a likely rule. A sample of a table with 1% of dirt may well
# have this much.
DIRT = 0.015
# In a small table, a formula may fail in this share of the rows, and in at most this many.
# It is still no coincidence, since it fits all the rest.
_DIRT_AMONG_FEW, _FEW_DIRTY = 0.05, 5
# A likely rule must fail in this share of the examples once they are shuffled.
_TELLING = 0.1
_FEWEST_OF_A_CATEGORY = 3  # the fewest examples of a category that can show a rule of its own
NEVER = 1 << 62  # a threshold that no rule reaches, so that the rule stays merely likely


class Facts(Rulebook):
    def __init__(self, encoder: Encoder, records: Records, tolerance: int) -> None:
        super().__init__(encoder, records, tolerance)
        self.near_misses: list[tuple[Rule, Array]] = []
        self.slack = max(tolerance, NEAR_MISS if records.count >= NEAR_MISS_SUPPORT else 0)
        """The most examples that may break a rule that is still worth a look."""

    @cached_property
    def head(self) -> Records:
        return self.records.rows(np.arange(min(self.records.count, _HEAD)))

    def sample(self, fields: Sequence[Field], rows: int = SAMPLE) -> Array:
        """A column for each field."""
        return np.stack([self.records[field][:rows] for field in fields], axis=1)

    def dirt_among(self, count: int) -> int:
        """The most of so many examples that may break a rule that is still worth a look."""
        return max(self.slack, dirt_in_formulas(count) if self.is_table else 0)

    def judge(self, rule: Rule, threshold: int) -> bool:
        """File a rule as active, likely or a near miss. False if too many examples break it.

        An active rule needs `threshold` examples in its scope.
        """
        broken = np.flatnonzero(~rule.holds(self.records))
        rule.support = int(rule.scope(self.records).sum())
        if len(broken) <= self.tolerance:
            (self.active if rule.support >= threshold + len(broken) else self.likely).append(rule)
            return True
        if likely := self._is_likely(rule, broken):
            rule.exceptions = len(broken)
            self.likely.append(rule)
        if near := len(broken) <= NEAR_MISS and rule.support >= NEAR_MISS_SUPPORT:
            self.near_misses.append((rule, broken))
        return likely or near

    @property
    def is_table(self) -> bool:
        return self.encoder.columns[0].name is not None

    def _is_likely(self, rule: Rule, broken: Array) -> bool:
        """Whether the few examples that break it are better taken for dirt."""
        is_exact = rule.family is Family.FORMULA or rule.check
        most = dirt_in_formulas(rule.support) if is_exact else DIRT * rule.support
        if not self.is_table or len(broken) > most:
            return False
        if all(field.kind is Kind.PART for field in rule.fields):
            return False  # the years of two dates nearly always agree, and that is no rule
        if len(rule.bases) > 1 and not rule.check:
            by_chance = (~rule.holds(self.shuffled(rule.target or rule.fields[-1]))).mean()
            if by_chance * self.records.count < max(_TELLING * rule.support, 12 * len(broken)):
                return False
        # A category whose every row breaks it has a rule of its own, and must not vanish.
        for category in self.categories:
            values, counts = self.counts(category)
            own = (self.records[category][broken] == values[:, None]).sum(axis=1)
            if ((own == counts) & (counts >= _FEWEST_OF_A_CATEGORY)).any():
                return False
        return True


def dirt_in_formulas(count: int) -> int:
    """The most of so many examples that may break a formula which output still keeps."""
    return int(max(DIRT * count, min(_DIRT_AMONG_FEW * count, _FEW_DIRTY)))


def hull(values: Array, tolerance: int) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    if len(values) <= tolerance:
        return np.inf, -np.inf
    if not tolerance:
        return float(values.min()), float(values.max())
    ends = np.partition(values, [tolerance, -1 - tolerance])
    return float(ends[tolerance]), float(ends[-1 - tolerance])


def apart(*fields: Field) -> bool:
    """Whether no two of them rest on the same base field."""
    return len(bases_of(fields)) == sum(len(field.bases) for field in fields)
