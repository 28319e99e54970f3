"""Regions within one row: two answers that never come together, and values beyond a bound."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import Array, present, quantile
from unseen.expressions.gregorian import DAY
from unseen.expressions.parsing import template
from unseen.expressions.tree import Expr, call, joined
from unseen.kernels import before_real
from unseen.model.audit_finding import Form
from unseen.synthesis.auditing import arithmetic
from unseen.synthesis.auditing.columns import Quantity, Unit
from unseen.synthesis.auditing.comparison import BY_A_PART, Comparison, Region
from unseen.synthesis.auditing.predicates import Predicate, across_cells, on_cells, widened
from unseen.synthesis.auditing.significance import DIRT

_CLOSE = 0.4  # a gap or a ratio tells something if it has at most this share of a column's spread
_PLACES = 6  # beyond these decimals, a computed value has only the noise of floats
_LUCK = 1e-4
_MOST_SCOPED = 150  # quantities whose bounds are sought under each condition


def regions(comparison: Comparison) -> Iterator[Region]:
    pairs, sums = (
        arithmetic.pairs(comparison),
        [*arithmetic.sums(comparison), *arithmetic.distances(comparison)],
    )
    simple = _both_ways(on_cells(comparison))
    across = _both_ways(across_cells(comparison, pairs, sums))
    if predicates := [*simple, *across]:
        yield from _never(comparison, predicates)
        yield from _never_together(comparison, predicates)
    derived = [
        *(own for found in sums for own in (found.rest, arithmetic.ratio(found.rest, found.total))),
        *arithmetic.products(comparison),
        *arithmetic.shares(comparison),
        *(own for pair in pairs for own in _close(comparison, *pair)),
    ]
    derived = [replace(own, values=own.values.round(_PLACES)) for own in derived]
    for quantity in [*derived, *arithmetic.ticks(comparison)]:
        yield from _beyond(comparison, quantity)
    plain = [
        replace(own, values=np.where(column.is_within_range, own.values, np.nan))
        for column in comparison.columns
        if (own := column.quantity) and column.distinct > 2 and not column.goes_on
    ]
    if simple:
        yield from _beyond_if(comparison, simple, [*plain, *derived][:_MOST_SCOPED])


def _both_ways(predicates: Sequence[Predicate]) -> list[Predicate]:
    """Each is followed by its negation."""
    return [own for predicate in predicates for own in (predicate, predicate.negated())]


def _region(broken: Predicate, given: Predicate | None = None) -> Region:
    """The rows for which both are true."""
    parts = [given, broken] if given else [broken]
    exprs = [part.negated().expr for part in parts]

    def condition() -> Expr | None:
        return joined("or", [*filter(None, exprs)]) if all(exprs) else None

    scope = (broken.yes | broken.no) & (given.yes if given else True)
    columns = tuple(dict.fromkeys(name for part in reversed(parts) for name in part.columns))
    form = Form.CONDITION if all(exprs) else Form.CONTAINMENT
    is_loose = any(part.is_by_degrees or part.is_on_part for part in parts)
    is_by_degrees = broken.is_fitted or (bool(given) and is_loose)
    weight = BY_A_PART ** sum(part.is_on_part for part in parts)
    return Region(form, columns, broken.yes & scope, scope, condition, weight, is_by_degrees)


def _never(comparison: Comparison, predicates: Sequence[Predicate]) -> Iterator[Region]:
    real, other = comparison.counts(np.array([own.yes for own in predicates]))
    opposite = np.arange(len(predicates)) ^ 1
    for [at] in comparison.suspects(real, real + real[opposite], other, other + other[opposite]):
        if not predicates[at].label:  # a value that real rows have is rare, and no dirt
            yield _region(predicates[at])


def _never_together(comparison: Comparison, predicates: Sequence[Predicate]) -> Iterator[Region]:
    answers = np.array([own.yes for own in predicates], np.float32)
    real, other = (own @ own.T for own in np.split(answers, [comparison.real_count], axis=1))
    opposite = np.arange(len(predicates)) ^ 1
    among_real, among_other = (counts + counts[:, opposite] for counts in (real, other))
    # What never holds at all needs no condition, and SQL is needed to state one.
    is_rule = real.diagonal() <= DIRT * (real.diagonal() + real.diagonal()[opposite])
    is_broken = is_rule & (
        other.diagonal() * comparison.real_count
        > 4 * (real.diagonal() + 1) * (comparison.count - comparison.real_count)
    )
    among_real[:, is_broken] = 0
    among_real[[not own.expr for own in predicates]] = 0
    # A rule without SQL can only stop the job, so real rows must not keep it by mere luck.
    usual = real.diagonal() / np.maximum(real.diagonal() + real.diagonal()[opposite], 1)
    is_luck = (1 - usual) ** among_real > _LUCK
    among_real[is_luck & [not own.expr for own in predicates]] = 0
    for given, broken in comparison.suspects(real, among_real, other, among_other):
        yield _region(
            predicates[broken], widened(comparison, predicates[given], predicates[broken])
        )


def _close(comparison: Comparison, one: Quantity, other: Quantity) -> Iterator[Quantity]:
    """Their gap and their ratio, where those vary far less than the two do."""
    rows = present(one.values + other.values) & comparison.is_real
    if not rows.any() or one.unit is Unit.TIME:
        return

    def is_close(first: Array, second: Array) -> bool:
        both = np.array([first - second, first, second])
        spreads = quantile(both, 0.9) - quantile(both, 0.1)
        return bool(spreads[0] <= _CLOSE * spreads[1:].min() > 0)

    first, second = one.values[rows], other.values[rows]
    if is_close(first, second):
        yield arithmetic.gap(one, other)
    positive = (first > 0) & (second > 0)
    may_divide = one.unit is Unit.NUMBER and positive.mean() > 0.5
    if may_divide and is_close(np.log(first[positive]), np.log(second[positive])):
        yield arithmetic.ratio(other, one)


def _beyond(comparison: Comparison, quantity: Quantity) -> Iterator[Region]:
    """Past every real value, or else past all but a few."""
    real = np.sort(quantity.values[present(quantity.values) & comparison.is_real])
    for way in (-1, 1) if len(real) else ():
        regions = (
            found
            for dirt in sorted({0, int(DIRT * len(real) / 2)})
            for found in comparison.if_suspect(
                _region(_past(quantity, real, real[::-way][dirt], way, True))
            )
        )
        if first := next(regions, None):
            yield first


def _beyond_if(
    comparison: Comparison, conditions: Sequence[Predicate], quantities: Sequence[Quantity]
) -> Iterator[Region]:
    """Past every real value among the rows that meet a condition."""
    answers = np.array([own.yes for own in conditions])
    bits = np.ascontiguousarray(np.packbits(answers, axis=0).T)
    known = np.array([present(own.values) for own in quantities], np.float32)
    known, split = known.reshape(-1, comparison.count), [comparison.real_count]
    among_real, among_other = (
        own @ theirs.T
        for own, theirs in zip(
            np.split(known, split, axis=1),
            np.split(answers.astype(np.float32), split, axis=1),
            strict=True,
        )
    )
    beyond = np.zeros((2, len(quantities), len(conditions)), int)
    for at, quantity in enumerate(quantities):
        for side, way in enumerate((-1, 1)):
            beyond[side, at] = _before_real(comparison, bits, -way * quantity.values)[
                : len(conditions)
            ]
        for place, condition in enumerate(conditions):
            if condition.columns[0] in quantity.columns:
                among_real[at, place] = 0
    for side, at, place in comparison.suspects(0, among_real, beyond, among_other):
        quantity, given, way = quantities[at], conditions[place], 2 * side - 1
        real = np.sort(quantity.values[given.yes & present(quantity.values) & comparison.is_real])
        yield _region(_past(quantity, real, real[::-way][0], way, given.yes), given)


def _before_real(comparison: Comparison, bits: Array, values: Array) -> Array:
    """For each bit, how many rows have it below the least value of the real rows that have it."""
    order = np.argsort(values, kind="stable")[: np.count_nonzero(present(values))]
    return before_real(bits, order, comparison.is_real)


def _past(quantity: Quantity, real: Array, end: float, way: int, among: Array | bool) -> Predicate:
    """The bound is rounded outwards, since the last value is some real row's own."""
    values, expr = quantity.values, quantity.expr
    outside = way * (values[among & (way * values > way * end)] - end)
    if (is_fitted := int((real == end).sum()) < 5) and len(outside):
        end = _rounded(quantity, end, way, float(quantile(outside, 0.2)))
    elif len(quantity.columns) > 1 and quantity.step < 1:
        expr = template("round(x, n)", x=expr, n=_PLACES)
    known, past = present(values), way * values > way * end
    expr = call(">" if way > 0 else "<", expr, quantity.constant(end))
    return Predicate(
        quantity.columns, expr, past & known, ~past & known, is_by_degrees=True, is_fitted=is_fitted
    )


def _rounded(quantity: Quantity, end: float, way: int, room: float) -> float:
    """The roundest number from the end to less than `room` beyond it."""
    rounding = math.ceil if way > 0 else math.floor
    if quantity.unit is not Unit.NUMBER or quantity.step == DAY:
        size = next((size for size in (DAY, 3600, 60) if size <= room), quantity.step)
        return float(rounding(end / size) * size)
    if not math.isfinite(end + room):
        return end
    for power in range(math.ceil(math.log10(abs(end) + room)), -12, -1):
        if way * ((bound := round(rounding(end / 10**power) * 10.0**power, 12)) - end) < room:
            return float(bound)
    return end
