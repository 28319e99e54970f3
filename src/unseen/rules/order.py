"""Order: one quantity stays below another, or near it, or in proportion to it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import numpy as np

from unseen.messages import listed_plainly
from unseen.records.codes import repeat_often
from unseen.records.fields import Array, Field, Kind, Records, indices, present
from unseen.rules.base import NEVER, Facts, Rule, apart, hull
from unseen.rules.ranges import off_step, step_of

_NARROW = 0.7  # of the wider field's range; independent fields differ by more than all of it
_ORDER_SUPPORT, _GAP_SUPPORT, _EQUAL_SUPPORT = 8, 12, 5
_UNITS = {Kind.MONTH: " months", Kind.DAY: " days", Kind.SECOND: " seconds"}
_MOST_PARTS = 10
_LIFETIME = 300  # a number whose range is so near a date's years may be a year


@dataclass(eq=False)
class AtMost(Rule):
    parts: Sequence[Field]
    whole: Field
    strict: bool = False

    def __post_init__(self) -> None:
        self.fields = (*self.parts, self.whole)

    def room(self, records: Records) -> Array:
        total = sum((records[one] for one in self.parts[1:]), records[self.parts[0]])
        return _rounded(records[self.whole] - total, max(one.places for one in self.fields))

    def holds(self, records: Records) -> Array:
        return ~(self.room(records) <= 0 if self.strict else self.room(records) < 0)

    def __str__(self) -> str:
        total = " + ".join(one.name for one in self.parts)
        return f"{total} {'<' if self.strict else '<='} {self.whole.name}"


@dataclass(eq=False)
class Gap(Rule):
    later: Field
    earlier: Field
    low: float
    high: float
    step: float = 0
    values: Array | None = None

    def __post_init__(self) -> None:
        self.fields, self.soft = (self.later, self.earlier), self.low < self.high
        self.places = max(self.later.places, self.earlier.places)
        self.target = self.later if self.low == self.high and not self.later.is_view else None

    def gaps(self, records: Records) -> Array:
        return _rounded(records[self.later] - records[self.earlier], self.places)

    def limited_to(self, early: Self) -> Self:
        rule = copy(self)
        rule.values = None if early.values is None else self.values
        return rule

    def view(self) -> Field:
        return Field(
            f"{self.later.name} - {self.earlier.name}",
            Kind.NUMBER,
            self.later.column,
            show=lambda gap: f"{gap:.12g}{_UNITS.get(self.later.kind, '')}",
            places=self.places,
            sources=self.fields,
            compute=lambda later, earlier: _rounded(later - earlier, self.places),
        )

    def solved(self, records: Records) -> dict[Field, Array]:
        return {self.later: self.later.rounded(records[self.earlier] + self.low)}

    def holds(self, records: Records) -> Array:
        gaps, unit = self.gaps(records), 10.0**-self.places
        if self.values is not None:
            return np.isin(gaps, self.values) | ~present(gaps)
        broken = (gaps < self.low) | (gaps > self.high)
        return ~(
            broken | off_step(gaps - self.low, self.step, unit)
            if self.step > 1.5 * unit
            else broken
        )

    def __str__(self) -> str:
        later, earlier, unit = self.later.name, self.earlier.name, _UNITS.get(self.later.kind, "")
        if self.low == self.high:
            sign = "+" if self.low > 0 else "-"
            return f"{later} = {earlier}" + f" {sign} {abs(self.low):.12g}{unit}" * bool(self.low)
        if self.values is not None and len(self.values) <= 6:
            values = listed_plainly([f"{value:.12g}" for value in self.values], "or")
            return f"{later} - {earlier} is {values}{unit}"
        return f"{later} - {earlier} is {self.low:.12g} to {self.high:.12g}{unit}"


@dataclass(eq=False)
class Ratio(Rule):
    above: Field
    below: Field
    low: float
    high: float
    soft = True

    def __post_init__(self) -> None:
        self.fields = (self.above, self.below)

    def holds(self, records: Records) -> Array:
        with np.errstate(all="ignore"):
            ratios = records[self.above] / records[self.below]
        return ~((ratios < self.low) | (ratios > self.high))

    def __str__(self) -> str:
        return f"{self.above.name} / {self.below.name} is about {self.low:.3g} to {self.high:.3g}"


@dataclass(eq=False)
class Differ(Rule):
    one: Field
    other: Field
    same: Array | None = None
    """For words, the other's number for each of the one's."""

    def __post_init__(self) -> None:
        self.fields = (self.one, self.other)

    def holds(self, records: Records) -> Array:
        values = records[self.one]
        if self.same is not None:
            values = self.same.take(indices(values), mode="clip") + 0 * values
        return values != records[self.other]

    def __str__(self) -> str:
        return f"{self.one.name} != {self.other.name}"


def learn(facts: Facts) -> None:
    for kind in Kind.WORD, Kind.NUMBER:
        for one, other in combinations(facts.related(kind), 2):
            _differ(facts, one, other)
    quantities = facts.quantities
    below: dict[Field, list[Field]] = {one: [] for one in quantities}
    for one, other in combinations(quantities, 2):
        # Two timestamps are compared as they are, and not once more by their dates.
        if one.kind is other.kind and apart(one, other) and not (one.is_view and other.is_view):
            for small, large in (one, other), (other, one):
                if _ordered(facts, small, large):
                    below[large].append(small)
            later, earlier = sorted(
                [one, other], key=lambda of: (of.is_view, of in facts.given, -sum(facts.span(of)))
            )
            _gap(facts, later, earlier)
            _ratio(facts, one, other)
    parts = facts.related(Kind.PART)
    for number, part in [*product(facts.related(Kind.NUMBER), parts), *combinations(parts, 2)]:
        if apart(number, part) and abs(facts.width(number) - facts.width(part)) <= 2:
            _gap(facts, number, part, widest=2 * (facts.width(part) >= 30))
    years = [one for one in parts if one.name.startswith("year(")]
    for number, year in product(facts.related(Kind.NUMBER), years):
        if (
            apart(number, year)
            and max(facts.width(number), abs(facts.span(number)[1] - facts.span(year)[1]))
            <= _LIFETIME
        ):
            _ordered(facts, number, year)
            _ordered(facts, year, number)
    for whole, smaller in below.items():
        if whole.kind is Kind.NUMBER:
            _sums(facts, whole, [one for one in smaller if facts.span(one)[0] >= 0][:_MOST_PARTS])


def _differ(facts: Facts, one: Field, other: Field) -> None:
    """Two fields that draw on the same few values, as the ends of a journey do."""
    sides = [facts.counts(field)[0] for field in (one, other)]
    if max(map(len, sides)) > facts.records.count / 2:
        return
    rule, shared = Differ(one, other), len(np.intersect1d(sides[0], sides[1]))
    if one.kind is Kind.WORD:
        numbers = {other.show(number): number for number in sides[1]}
        rule.same = np.full(int(sides[0][-1]) + 1, np.nan)
        rule.same[sides[0].astype(int)] = [
            numbers.get(one.show(number), np.nan) for number in sides[0]
        ]
        shared = int(present(rule.same).sum())
    if 2 * shared > max(map(len, sides)) and (~rule.holds(facts.records)).sum() <= facts.tolerance:
        # Only listed values hold `shared` fixed, so for other numbers the rule is a caution.
        listed = all(facts.domains[field].values is not None for field in rule.fields)
        facts.judge(rule, 5 * shared if listed else NEVER)


def _ordered(facts: Facts, small: Field, large: Field) -> bool:
    if facts.span(small)[1] < facts.span(large)[0]:
        return True  # their ranges say so already
    rule = AtMost([small], large)
    if (rule.room(facts.first) < 0).sum() > facts.slack:
        return False
    room = rule.room(facts.records)
    if (room < 0).sum() > facts.slack or not (room > 0).any():
        return False
    rule.strict = bool((room <= 0).sum() <= facts.tolerance)
    return facts.judge(rule, _ORDER_SUPPORT) and rule in facts.active[-1:]


def _gap(facts: Facts, later: Field, earlier: Field, widest: float | None = None) -> None:
    rule = Gap(later, earlier, 0, 0)
    if widest is None:
        widest = _NARROW * max(facts.width(later), facts.width(earlier))
    low, high = hull(rule.gaps(facts.first), facts.slack)
    if high > low + widest:
        return
    gaps = rule.gaps(facts.records)
    low, high = hull(gaps, facts.slack)
    if low == high:  # but for a few examples, perhaps
        rule = Gap(later, earlier, low, high)
        if facts.judge(rule, _EQUAL_SUPPORT) and rule in facts.active[-1:] + facts.cautions[-1:]:
            return
    low, high = hull(gaps, facts.tolerance)
    if not low < high <= low + widest:
        return
    values, counts = np.unique(gaps[present(gaps)], return_counts=True)
    finer = max(later, earlier, key=lambda one: one.places)
    rule = Gap(later, earlier, low, high, step_of(finer, values, counts, 0))
    rule.support = int(counts.sum())
    possible = (high - low) / (rule.step or 1e-9) + 1
    if (
        repeat_often(rule.support, len(values), possible)
        and (counts == 1).sum() <= rule.support / 100
    ):
        rule.values = values[counts > facts.tolerance]
    (facts.active if rule.support >= _GAP_SUPPORT else facts.cautions).append(rule)


def _ratio(facts: Facts, one: Field, other: Field) -> None:
    spans = facts.span(one), facts.span(other)
    if one.kind is not Kind.NUMBER or min(spans)[0] <= 0:
        return
    above, below = (one, other) if spans[0][1] >= spans[1][1] else (other, one)
    with np.errstate(all="ignore"):  # under tolerance, a few may be 0
        ratios = facts.records[above] / facts.records[below]
    rule = Ratio(above, below, *hull(ratios, facts.tolerance))
    rule.support = int(present(ratios).sum())
    if 0 < rule.low < rule.high < rule.low * max(high / low for low, high in spans) ** _NARROW:
        (facts.active if rule.support >= _GAP_SUPPORT else facts.cautions).append(rule)


def _sums(facts: Facts, whole: Field, smaller: list[Field]) -> None:
    """Parts that never exceed a whole, and sometimes use it up."""
    for parts in [*combinations(smaller, 2), *combinations(smaller, 3)]:
        rule = AtMost(parts, whole)
        low, high = hull(rule.room(facts.records), facts.tolerance)
        if low == 0 < high:
            facts.judge(rule, 2 * _GAP_SUPPORT)


def _rounded(differences: Array, places: int) -> Array:
    return np.round(differences, places) if places else differences
