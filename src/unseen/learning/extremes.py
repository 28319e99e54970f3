"""Formulas, bounds and categories that turn on which of two quantities is the larger."""

from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.learning.facts import Facts, apart
from unseen.learning.words import Tally
from unseen.records.fields import Field, Kind, defined
from unseen.rulebook.conditions import formula
from unseen.rulebook.rule import Family, Rule

WAYS: Mapping[str, Callable[[Array, Array], Array]] = {
    "max({a}, {b})": np.maximum,
    "min({a}, {b})": np.minimum,
    "abs({a} - {b})": lambda one, other: abs(one - other),
    "max({a} - {b}, 0)": lambda one, other: np.maximum(one - other, 0),
    "max({b} - {a}, 0)": lambda one, other: np.maximum(other - one, 0),
}
_ROWS = 200
_SUPPORT = 5  # on each side
_MOST_OUTCOMES = 3


def extreme(result: Field, one: Field, other: Field, way: str) -> Rule:
    text = f"{result.name} = {way.format(a=one.name, b=other.name)}"
    expr = template(way.format(a="a", b="b"), a=one, b=other)
    return formula(Family.EXTREME, result, [one, other], expr, text)


def lies_between(middle: Field, one: Field, other: Field) -> Rule:
    condition = template("x BETWEEN min(a, b) AND max(a, b)", x=middle, a=one, b=other)
    text = f"{middle.name} lies between {one.name} and {other.name}"
    return Rule(Family.BETWEEN, condition, (middle, one, other), text)


def outcome_of(facts: Facts, one: Field, other: Field, outcome: Field) -> Rule:
    name = f"whether {one.name} exceeds {other.name}"
    order = defined(name, Kind.PART, one.column, template("sign(a - b)", a=one, b=other))
    return Tally(facts, [order, outcome]).rule(Family.OUTCOME, f"{name} fixes {outcome.name}")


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
        for way, compute in WAYS.items():
            gaps = abs(results - compute(first, second)[:, None])
            agreeing = ((gaps > 1e-6).sum(axis=0) <= facts.slack) & (
                present(gaps).sum(axis=0) > 2 * _SUPPORT
            )
            for result in (quantities[index] for index in np.flatnonzero(agreeing)):
                if apart(result, one, other):
                    facts.judge(extreme(result, one, other, way), 2 * _SUPPORT)
        beyond = (results - first[:, None]) * (results - second[:, None])
        within = ((beyond > 0).sum(axis=0) <= facts.slack) & (
            (beyond < 0).sum(axis=0) > 2 * _SUPPORT
        )
        for middle in (quantities[index] for index in np.flatnonzero(within)):
            if apart(middle, one, other):
                facts.judge(lies_between(middle, one, other), 3 * _SUPPORT)
        for outcome, values in codes.items():
            above, below = (
                {*values[side & present(values)]} for side in (first > second, first < second)
            )
            if len(above) == len(below) == 1 and above != below and apart(outcome, one, other):
                facts.judge(outcome_of(facts, one, other, outcome), 2 * _SUPPORT)
