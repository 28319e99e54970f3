"""The examples, and what the families have found in them so far.

Replay must never widen the closure. So a test for an active rule may rest on counts, which only
grow, and on what other active rules hold fixed, such as a range. It may not rest on significance.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.records.fields import Field, Records, bases_of
from unseen.records.layout import NEAR_MISS, NEAR_MISS_SUPPORT
from unseen.records.schema import Schema
from unseen.rulebook.rule import Rule
from unseen.rulebook.rulebook import SAMPLE, Rulebook

_HEAD = 40  # rows
NEVER = 1 << 62  # as a threshold, it leaves a rule a caution


class Facts(Rulebook):
    def __init__(self, schema: Schema, records: Records, tolerance: int) -> None:
        super().__init__(schema, records, tolerance)
        self.near_misses: list[tuple[Rule, Array]] = []
        self.views: list[Field] = []
        """Those that families have added."""
        self.sums: dict[Rule, Any] = {}
        """The terms of each sum, so that it can be solved for another of them."""
        self.slack = max(tolerance, NEAR_MISS * (records.count >= NEAR_MISS_SUPPORT))
        """The most examples that may break a rule that is still worth a look."""

    @property
    def fields(self) -> list[Field]:
        return [*self.schema.fields, *self.views]

    @cached_property
    def first(self) -> Records:
        """What the first examples rule out, the others cannot bring back."""
        return self.records.rows(np.arange(min(self.records.count, SAMPLE)))

    @cached_property
    def head(self) -> Records:
        return self.records.rows(np.arange(min(self.records.count, _HEAD)))

    def sample(self, fields: Sequence[Field], rows: int = SAMPLE) -> Array:
        """A column for each field."""
        return np.stack([self.records[one][:rows] for one in fields], axis=1)

    def judge(self, rule: Rule, threshold: int) -> bool:
        """File a rule as active, a caution or a near miss. False if too many examples break it."""
        broken = np.flatnonzero(~rule.holds(self.records))
        rule.support = int(rule.scope(self.records).sum())
        if len(broken) <= self.tolerance:
            (self.active if rule.support >= threshold + len(broken) else self.cautions).append(rule)
            return True
        if near := len(broken) <= NEAR_MISS and rule.support >= NEAR_MISS_SUPPORT:
            self.near_misses.append((rule, broken))
        return near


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
    return len(bases_of(fields)) == sum(len(one.bases) for one in fields)
