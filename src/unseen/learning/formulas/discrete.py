"""Formulas that least squares cannot see, and that are few enough to list."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.gregorian import month_of
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column, Constant, Expr, call
from unseen.learning.formulas.targets import Target
from unseen.tables.encoders.fields import Field, Kind

_ROWS = 48
_MOSTLY = 0.9  # the share of rows that a guess must fit to be proposed
_MOST_MONTHS = 6  # the commonest numbers of months that are tried


def remainders(target: Target, excluded: frozenset[Field]) -> Iterator[Expr]:
    """Of a whole number, which may be a counter, by another or by a constant."""
    facts, field, records = target.sample.facts, target.field, target.sample.records
    low, high = facts.span(field)
    if field.kind is not Kind.NUMBER or field.places or low < 0:
        return
    wholes = [
        field
        for field in [*facts.related(Kind.NUMBER), *sorted(facts.unbounded, key=str)]
        if field.kind is Kind.NUMBER and not field.places and excluded.isdisjoint(field.bases)
    ]
    rows = target.sample.order[target.filled[target.sample.order]][:_ROWS]
    divisors: list[Expr] = [Column(field) for field in wholes if facts.span(field)[1] > high]
    above = np.array([records[field][rows] for field in wholes]).reshape(len(wholes), 1, len(rows))
    for offset in 0, 1:
        own = [Constant(int(high) + 1 - offset), *divisors]
        below = target.sample.matrix(own)[rows].T
        agreeing = (np.fmod(above, below) + offset == target.own[rows]) & present(above)
        # What a column goes into just once leaves a plain difference.
        times = np.where(np.arange(len(own)), 2, 1)[:, None]
        wraps = (above >= times * below).mean(axis=2) > 1 - _MOSTLY
        for at, to in np.argwhere((agreeing.mean(axis=2) >= _MOSTLY) & wraps):
            expr = call("%", Column(wholes[at]), own[to])
            yield call("+", expr, Constant(1)) if offset else expr


def month_steps(target: Target, excluded: frozenset[Field]) -> Iterator[Expr]:
    """So many months after the origin: on the same day, on a fixed one, or on the last."""
    if not target.origin or target.field.kind is not Kind.DAY or not target.filled.any():
        return
    sample, start, rows = target.sample, target.origin, target.filled
    own, origins = target.own[rows], sample.records[start][rows]
    for shift in 0, 1:  # a term may end on the day before
        months = month_of(own + shift) - month_of(origins)
        counts: list[Expr] = [Constant(int(count)) for count in _commonest(months, _MOST_MONTHS)]
        for field in sample.facts.related(Kind.NUMBER):
            if excluded.isdisjoint(field.bases) and not field.places:
                for scale in (1, 12):
                    if (scale * sample.records[field][rows] == months).mean() >= _MOSTLY:
                        counts.insert(0, template("12 * n" if scale > 1 else "n", n=field))
        for count in counts:
            before = " - 1" * shift
            yield template(f"add_months(x, n){before}", x=start, n=count)
            yield template(f"month_start(x, n){before}", x=start, n=count)
            days = own - sample.values(template("month_start(x, n)", x=start, n=count))[rows]
            for day in _commonest(days[(days > 0) & (days < 31)], 1 - shift):
                yield template("month_start(x, n) + d", x=start, n=count, d=day)


def _commonest(values: Array, count: int) -> list[float]:
    return [value for value, _ in Counter(values.tolist()).most_common(count)]
