"""Formulas, bounds and categories that turn on which of two quantities is the larger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from unseen.records.fields import Array, Field, Kind, Records, present
from unseen.rules.base import Facts, Rule, apart
from unseen.rules.words import Seen

_WAYS: Mapping[str, Callable[[Array, Array], Array]] = {
    "max({}, {})": np.maximum,
    "min({}, {})": np.minimum,
    "abs({} - {})": lambda one, other: abs(one - other),
    "max({} - {}, 0)": lambda one, other: np.maximum(one - other, 0),
    "max({1} - {0}, 0)": lambda one, other: np.maximum(other - one, 0),
}
_ROWS = 200
_SUPPORT = 5  # on each side
_MOST_OUTCOMES = 3


@dataclass(eq=False)
class Extreme(Rule):
    result: Field
    one: Field
    other: Field
    way: str

    def __post_init__(self) -> None:
        self.fields, self.target = (self.result, self.one, self.other), self.result

    def solved(self, records: Records) -> dict[Field, Array]:
        return {
            self.result: self.result.rounded(
                _WAYS[self.way](records[self.one], records[self.other])
            )
        }

    def holds(self, records: Records) -> Array:
        return ~(abs(self.solved(records)[self.result] - records[self.result]) > 0)

    def __str__(self) -> str:
        return f"{self.result.name} = {self.way.format(self.one.name, self.other.name)}"


@dataclass(eq=False)
class Between(Rule):
    fields: tuple[Field, ...]
    """The middle one, then the ends in either order."""

    def holds(self, records: Records) -> Array:
        middle, one, other = (records[field] for field in self.fields)
        return ~((middle - one) * (middle - other) > 0)

    def __str__(self) -> str:
        return "{} lies between {} and {}".format(*(one.name for one in self.fields))


class Outcome(Seen):
    def __str__(self) -> str:
        return f"{self.fields[0].name} fixes {self.fields[1].name}"


def learn(facts: Facts) -> None:
    quantities = [one for one in facts.quantities if not one.is_view]
    outcomes = [
        one
        for one in facts.categories + facts.likely_categories
        if facts.distinct(one) <= _MOST_OUTCOMES
    ]
    if len(quantities) < 2:
        return
    results, codes = (
        facts.sample(quantities, _ROWS),
        {one: facts.records[one][:_ROWS] for one in outcomes},
    )
    for (at, one), (to, other) in combinations(enumerate(quantities), 2):
        first, second = results[:, at], results[:, to]
        if (
            one.kind is not other.kind
            or min((first > second).sum(), (first < second).sum()) < _SUPPORT
        ):
            continue
        for way, compute in _WAYS.items():
            gaps = abs(results - compute(first, second)[:, None])
            agreeing = ((gaps > 1e-6).sum(axis=0) <= facts.slack) & (
                present(gaps).sum(axis=0) > 2 * _SUPPORT
            )
            for result in (quantities[index] for index in np.flatnonzero(agreeing)):
                if apart(result, one, other):
                    facts.judge(Extreme(result, one, other, way), 2 * _SUPPORT)
        beyond = (results - first[:, None]) * (results - second[:, None])
        within = ((beyond > 0).sum(axis=0) <= facts.slack) & (
            (beyond < 0).sum(axis=0) > 2 * _SUPPORT
        )
        for middle in (quantities[index] for index in np.flatnonzero(within)):
            if apart(middle, one, other):
                facts.judge(Between((middle, one, other)), 3 * _SUPPORT)
        for outcome, values in codes.items():
            above, below = (
                {*values[side & present(values)]} for side in (first > second, first < second)
            )
            if len(above) == len(below) == 1 and above != below and apart(outcome, one, other):
                name = f"whether {one.name} exceeds {other.name}"
                order = Field(name, Kind.PART, one.column, sources=(one, other), compute=_order)
                facts.judge(Outcome(facts, [order, outcome]), 2 * _SUPPORT)


def _order(one: Array, other: Array) -> Array:
    return np.sign(one - other)
