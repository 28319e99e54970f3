"""What a rule is, and the facts that every family learns from.

Replay must never widen the closure. So a test for an active rule may rest on counts, which only
grow, and on what other active rules hold fixed, such as a range. It may not rest on significance.
A rule that is merely likely is a *caution*: the sampler keeps to it, and the closure does not.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from unseen.records.fields import (
    EXACT_DIGITS,
    QUANTITIES,
    Array,
    Field,
    Kind,
    Records,
    bases_of,
    present,
)
from unseen.records.layout import NEAR_MISS, NEAR_MISS_SUPPORT
from unseen.records.pieces import Domain
from unseen.records.schema import Schema

SAMPLE = 2000  # rows that propose rules, which are then tested on all
MOST_CATEGORIES = 2000
_TABLED = 4096
_TEXTS_AT_ONCE = 50_000
NEVER = 1 << 62  # as a threshold, it leaves a rule a caution


class Rule(ABC):
    fields: tuple[Field, ...]
    support = 0
    soft = False
    """Whether it is a range, a step or a code's pattern, and no calendar, word list or check."""
    target: Field | None = None
    """A field that `solved` computes from the others."""

    @abstractmethod
    def holds(self, records: Records) -> Array:
        """For each record. One that lacks a field of the rule is out of scope, and obeys it."""

    @abstractmethod
    def __str__(self) -> str: ...

    def solved(self, records: Records) -> dict[Field, Array]:
        """The base fields of the target, as the others fix them."""
        return {}

    def scope(self, records: Records) -> Array:
        return np.logical_and.reduce([present(records[one]) for one in self.fields])

    @cached_property
    def bases(self) -> frozenset[Field]:
        return bases_of(self.fields)

    @property
    def signature(self) -> tuple[type, tuple[tuple[str, Kind], ...]]:
        """The same for a rule and its counterpart among the rules of more examples."""
        return type(self), tuple((one.name, one.kind) for one in self.fields)

    def limited_to(self, early: Self) -> Self:
        """Without the parts that its counterpart among the rules of fewer examples lacks."""
        return self

    @property
    def columns(self) -> list[int]:
        return sorted({base.column for base in self.bases})


class TextRule(Rule):
    """A rule on a cell as it is spelt. The sampler meets it last, by mending the text."""

    def __init__(self, text: Field, form: Field, layout: int) -> None:
        self.fields, self._layout = (text, form), layout

    @abstractmethod
    def passing(self, texts: list[str]) -> Array: ...

    @abstractmethod
    def mended(self, texts: list[str]) -> list[str]: ...

    def scope(self, records: Records) -> Array:
        return records[self.fields[1]] == self._layout

    def holds(self, records: Records) -> Array:
        holds, rows = np.ones(records.count, bool), np.flatnonzero(self.scope(records))
        for some in np.array_split(rows, len(rows) // _TEXTS_AT_ONCE + 1):
            holds[some] = self.passing(records[self.fields[0]][some].tolist())
        return holds

    def mend(self, cells: list[str], records: Records) -> list[str]:
        """The cells that were spelt from these records, with those in its scope mended."""
        if (scope := self.scope(records)).all():
            return self.mended(cells)
        texts = np.array(cells, object)
        texts[scope] = self.mended(texts[scope].tolist())
        return texts.tolist()


@dataclass
class Facts:
    """The examples, and what the families have found in them so far."""

    schema: Schema
    records: Records
    tolerance: int
    active: list[Rule] = field(default_factory=list)
    cautions: list[Rule] = field(default_factory=list)
    near_misses: list[tuple[Rule, Array]] = field(default_factory=list)
    domains: dict[Field, Domain] = field(default_factory=dict)
    unbounded: set[Field] = field(default_factory=set)
    """Fields that may go on past their largest example."""
    views: list[Field] = field(default_factory=list)
    """Those that families have added."""
    likely_categories: list[Field] = field(default_factory=list)
    """Fields with few values, which no rule yet keeps to those."""

    def __post_init__(self) -> None:
        self._counts: dict[Field, tuple[Array, Array]] = {}
        self._codes: dict[Field, Field] = {}
        self.slack = max(self.tolerance, NEAR_MISS * (self.records.count >= NEAR_MISS_SUPPORT))
        """The most examples that may break a rule that is still worth a look."""
        self.given = {
            base for one in self.schema.columns if one.origin is not None for base in one.bases
        }
        """The base fields that come from other tables. No rule may compute one."""

    def counts(self, of: Field) -> tuple[Array, Array]:
        """Its distinct values in order, and how often each comes."""
        if of not in self._counts:
            values = self.records[of]
            self._counts[of] = np.unique(values[present(values)], return_counts=True)
        return self._counts[of]

    def distinct(self, of: Field) -> int:
        return len(self.counts(of)[0])

    def span(self, of: Field) -> tuple[float, float]:
        values, counts = self.counts(of)
        return trimmed(values, counts, self.tolerance)

    def width(self, of: Field) -> float:
        low, high = self.span(of)
        return high - low

    def code(self, of: Field) -> Field:
        """A view: a value's place among the d seen, d for an unknown one, d + 1 for none."""
        if of not in self._codes:
            seen = self.counts(of)[0]
            self._codes[of] = of.view("code", Kind.PART, _coder(seen), size=len(seen) + 2)
        return self._codes[of]

    def related(self, *kinds: Kind) -> list[Field]:
        """The fields that vary, and among which rules are looked for."""
        fields = (one for one in [*self.schema.fields, *self.views] if one.kind in kinds)
        return [
            one
            for one in fields
            if one.related and self.unbounded.isdisjoint(one.bases) and self.distinct(one) > 1
        ]

    @property
    def quantities(self) -> list[Field]:
        return self.related(*QUANTITIES)

    @property
    def categories(self) -> list[Field]:
        """The fields that take only seen values."""
        listed = (one for one in self.related(*Kind) if one.kind is not Kind.PART)
        return [
            one
            for one in listed
            if one.kind is Kind.FLAG or self.domains.get(one, Domain()).values is not None
            if self.distinct(one) <= MOST_CATEGORIES
        ]

    @cached_property
    def first(self) -> Records:
        """What the first examples rule out, the others cannot bring back."""
        return self.records.rows(np.arange(min(self.records.count, SAMPLE)))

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


def _coder(seen: Array) -> Callable[[Array], Array]:
    ends = np.append(seen, np.inf)

    def searched(values: Array) -> Array:
        places = ends.searchsorted(values)  # NaN sorts last
        known = ends.take(places, mode="clip") == values
        return np.where(known, places, len(ends) - present(values))

    whole = len(seen) and abs(seen).max() < 10**EXACT_DIGITS and not (seen % 1).any()
    if not whole or np.ptp(seen) > _TABLED:
        return searched
    # Small whole numbers need no search. The table has an unknown one at each end, and then NaN.
    low, high = seen[0] - 1, seen[-1] + 1
    table = searched(np.append(np.arange(low, high + 1), np.nan))

    def tabled(values: Array) -> Array:
        places = np.fmin(values.clip(low, high) - low, len(table) - 1)
        rows = places.astype(np.intp)
        return table.take(rows) if (rows == places).all() else searched(values)

    return tabled


def trimmed(values: Array, counts: Array, tolerance: int) -> tuple[float, float]:
    """The tightest bounds that each leave out at most so many examples."""
    if counts.sum() <= tolerance:
        return np.inf, -np.inf
    low = counts.cumsum().searchsorted(tolerance, "right")
    high = counts[::-1].cumsum().searchsorted(tolerance, "right")
    return float(values[low]), float(values[-1 - high])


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
