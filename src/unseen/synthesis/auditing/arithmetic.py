"""What numbers and dates of one row make together: gaps, ratios, and sums or products that
hardly vary among the real rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations, groupby

import numpy as np

from unseen.expressions.arrays import Array, or_zero, present, quantile
from unseen.expressions.parsing import template
from unseen.expressions.tree import Expr, call
from unseen.synthesis.auditing.columns import ComparedColumn, Quantity, Unit
from unseen.synthesis.auditing.comparison import Comparison

_MOST_PAIRS, _MOST_TARGETS, _ROWS = 300, 40, 200
_MOST_TERMS, _MOST_FACTORS = 9, 3
# In nats: by how much each term must narrow the rest, and all of them together.
_STEP, _NARROWING = 0.05, 0.7
_FEWEST_ROWS = 20
_FILLED, _ROUNDING = 0.9, 1.02  # of a whole, which its parts mostly reach, and at most
_CLOSE = 1e-6  # of a value, which is all that rounding to many digits changes
_MOST_TICKED = 6  # columns, of which a row must tick one, or may tick only one
_EACH_WAY = 0.15  # of the rows, in which a distance fits with either column as the larger

Terms = list[tuple[int, int]]
"""Places among some quantities, each with its sign or its power."""


@dataclass(frozen=True)
class Sum:
    total: Quantity
    parts: Expr
    rest: Quantity
    """What the parts leave of the total."""


def pairs(comparison: Comparison) -> list[tuple[Quantity, Quantity]]:
    """Those of one unit. Dates come first, and then columns that stand close together."""
    own = comparison.quantities
    found = [(a, b) for a, b in combinations(range(len(own)), 2) if own[a].unit is own[b].unit]
    found.sort(key=lambda pair: (own[pair[0]].unit is Unit.NUMBER, pair[1] - pair[0]))
    return [(own[a], own[b]) for a, b in found[:_MOST_PAIRS]]


def gap(earlier: Quantity, later: Quantity) -> Quantity:
    expr = call("-", later.number, earlier.number)
    values, step = (later.values - earlier.values).round(9), min(earlier.step, later.step)
    return Quantity(earlier.columns + later.columns, expr, values, step=step)


def ratio(top: Quantity, bottom: Quantity) -> Quantity:
    expr = template("1.0 * a / b", a=top.expr, b=bottom.expr)
    values = top.values / np.where(bottom.values == 0, np.nan, bottom.values)
    return Quantity(tuple(dict.fromkeys(top.columns + bottom.columns)), expr, values)


def sums(comparison: Comparison) -> Iterator[Sum]:
    """A blank part counts as 0."""
    numbers = _numbers(comparison)
    values = np.array([or_zero(own.values[: comparison.real_count]) for own in numbers])

    seen = set[frozenset[int]]()
    for at, total in enumerate(numbers[:_MOST_TARGETS]):
        terms = _narrowing(values[:, _some(values[at] != 0)], at, total.step / 2, _MOST_TERMS)
        if len(terms) > 1 and (key := frozenset([at, *dict(terms)])) not in seen:
            seen.add(key)
            terms.sort(key=lambda own: (-own[1], own[0]))
            first = _or_zero(numbers[terms[0][0]])
            parts = reduce(
                lambda expr, own: call("+" if own[1] > 0 else "-", expr, _or_zero(numbers[own[0]])),
                terms[1:],
                first if terms[0][1] > 0 else call("negative of", first),
            )
            rest = total.values - sum(sign * or_zero(numbers[own].values) for own, sign in terms)
            columns = total.columns + tuple(numbers[own].columns[0] for own, _ in terms)
            expr = call("-", total.expr, parts)
            yield Sum(total, parts, Quantity(columns, expr, rest.round(6), step=total.step))


def distances(comparison: Comparison) -> Iterator[Sum]:
    """A column that is mostly how far two others are apart, whichever is the larger."""
    numbers = _numbers(comparison)[:_MOST_TARGETS]
    rows = _some(comparison.is_real)[::4]
    values = np.array([own.values[rows] for own in numbers]).reshape(len(numbers), len(rows))
    gaps = values[:, None] - values
    for at, total in enumerate(numbers):
        fits = (abs(abs(gaps) - values[at]) <= 1.01 * total.step) & (values[at] > 4 * total.step)
        fits[at] = fits[:, at] = False
        both_ways = np.minimum(*((fits & side).mean(axis=2) for side in (gaps < 0, gaps > 0)))
        if both_ways.max() >= _EACH_WAY:
            one, other = (numbers[own] for own in divmod(int(both_ways.argmax()), len(numbers)))
            parts = template("abs(a - b)", a=one.expr, b=other.expr)
            rest = (total.values - abs(one.values - other.values)).round(6)
            columns, expr = (
                total.columns + one.columns + other.columns,
                call("-", total.expr, parts),
            )
            yield Sum(total, parts, Quantity(columns, expr, rest, step=total.step))


def shares(comparison: Comparison) -> Iterator[Quantity]:
    """Sums of columns that fill a whole of 1 or 100, or nearly, and never pass it."""
    numbers, seen = _numbers(comparison)[:_MOST_TARGETS], set[frozenset[int]]()
    values = np.array([or_zero(own.values[: comparison.real_count]) for own in numbers])
    for whole in 1, 100:
        parts = [
            at
            for at, own in enumerate(values)
            if own.min() >= 0 and whole / 10 < own.max() <= whole
        ]
        for first in parts:
            chosen, total = [first], values[first]
            for at in sorted(parts, key=lambda at: -values[at].mean()):
                if at != first and (total + values[at]).max() <= _ROUNDING * whole:
                    chosen, total = [*chosen, at], total + values[at]
            is_new = len(chosen) > 1 and frozenset(chosen) not in seen
            if is_new and quantile(total, 0.75) >= _FILLED * whole:
                seen.add(frozenset(chosen))
                own = [numbers[at] for at in chosen]
                expr = reduce(partial(call, "+"), map(_or_zero, own))
                added = np.sum([or_zero(part.values) for part in own], axis=0)
                yield Quantity(tuple(part.columns[0] for part in own), expr, added)


def ticks(comparison: Comparison) -> Iterator[Quantity]:
    """How many of some columns side by side say yes, where all have the same two answers."""

    def answers(column: ComparedColumn) -> frozenset[str | float]:
        return frozenset(column.whole.values[:2] if column.distinct == 2 else ())

    for values, run in groupby(comparison.columns, answers):
        labels = [column.whole for column in run]
        if not values or len(labels) < 3:
            continue
        yes = max(values)  # as 1, TRUE and yes come after their opposites
        codes = [list(label.values).index(yes) for label in labels]
        for start, end in combinations(range(len(labels) + 1), 2):
            if 3 <= end - start <= _MOST_TICKED or end - start == len(labels):
                own = list(zip(labels, codes, strict=True))[start:end]
                counted = (template("coalesce(x, 0)", x=one.equal_to(code)) for one, code in own)
                yield Quantity(
                    tuple(one.column for one, _ in own),
                    reduce(partial(call, "+"), counted),
                    np.sum([one.codes == code for one, code in own], axis=0, dtype=float),
                    step=1,
                )


def _or_zero(own: Quantity) -> Expr:
    return own.expr if present(own.values).all() else template("coalesce(x, 0)", x=own.expr)


def products(comparison: Comparison) -> Iterator[Quantity]:
    """Each is a column over a product of others."""
    numbers = _numbers(comparison)
    logs = np.log(abs(np.array([own.values[: comparison.real_count] for own in numbers])))
    logs[np.isinf(logs)], seen = np.nan, set[frozenset[int]]()
    for at, result in enumerate(numbers[:_MOST_TARGETS]):
        terms = _narrowing(logs[:, _some(present(logs[at]))], at, 1e-6, _MOST_FACTORS, repeats=True)
        if len(terms) > 1 and (key := frozenset([at, *dict(terms)])) not in seen:
            seen.add(key)
            for place, power in terms:
                factor = numbers[place]
                result = ratio(result, factor) if power > 0 else _product(result, factor)
            yield result


def _product(one: Quantity, other: Quantity) -> Quantity:
    columns = tuple(dict.fromkeys(one.columns + other.columns))
    return Quantity(columns, call("*", one.expr, other.expr), one.values * other.values)


def _numbers(comparison: Comparison) -> list[Quantity]:
    """The most varied first."""
    numbers = (own for own in comparison.quantities if own.unit is Unit.NUMBER)
    return sorted(numbers, key=lambda own: -comparison.by_name[own.columns[0]].distinct)


def _some(rows: Array) -> Array:
    places = np.flatnonzero(rows)
    return places[:: 1 + len(places) // _ROWS]


def _exact_pair(values: Array, target: int) -> Terms:
    """Two terms that give the target, though a third alone may come nearer to it than either."""
    some = values[:_MOST_TARGETS, :: 1 + values.shape[1] // _FEWEST_ROWS]
    signed, wanted = np.vstack([some, -some]), some[target]
    is_telling = abs(signed) > _CLOSE * abs(wanted)
    fits = abs(signed[:, None] + signed - wanted) <= _CLOSE * abs(wanted)
    shares = (fits & is_telling[:, None] & is_telling).mean(axis=2)
    own = [target, target + len(some)]
    shares[own] = shares[:, own] = 0
    places = divmod(int(shares.argmax()), len(signed))
    terms = [(at % len(some), 1 - 2 * (at // len(some))) for at in places]
    return terms if shares.max() >= _FILLED and terms[0][0] != terms[1][0] else []


def _narrowing(values: Array, target: int, floor: float, most: int, repeats: bool = False) -> Terms:
    """The terms that leave the least of the target, taken one at a time. None if much is left.

    The measure is the mean logarithm of the distance from the median, so that rows which fit
    exactly count for much, and dirt for little.
    """

    def spread(rests: Array) -> Array:
        distances = abs(rests - quantile(rests, 0.5)[..., None])
        # A row that lacks a term is as far off as it was at the start.
        return np.where(present(distances), np.log(distances + floor), start).mean(axis=-1)

    rest, terms, start = values[target], Terms(), 0.0
    if len(rest) < _FEWEST_ROWS:
        return []
    best = start = float(spread(rest))
    signed = np.vstack([values, -values])
    if terms := _exact_pair(values, target):
        rest = rest - sum(sign * values[at] for at, sign in terms)
        return terms if float(spread(rest)) < start - _NARROWING else []
    while len(terms) < most:
        spreads = spread(rest - signed).reshape(2, -1)
        used: Sequence[int] = [target] if repeats else [target, *dict(terms)]
        spreads[:, used] = np.inf
        side, at = divmod(int(spreads.argmin()), len(values))
        if not spreads[side, at] < (best - _STEP if terms else np.inf):
            break
        best, rest = spreads[side, at], rest - signed[side * len(values) + at]
        terms.append((at, 1 - 2 * side))
    return terms if best < start - _NARROWING else []
