"""Comparisons and choices, with SQLite's rules for NULL and for text beside numbers."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from unseen.expressions.arithmetic import NOISE, finest
from unseen.expressions.arrays import Array
from unseen.expressions.values import (
    Numbers,
    Texts,
    Truth,
    Unsupported,
    Value,
    by_sqlite,
    constant,
    known,
    truth_of,
)

# A text that is no number is greater than every number.
_AS_NUMBER = (
    "(SELECT CASE WHEN CAST(x AS NUMERIC) = x THEN x + 0.0 WHEN x NOTNULL THEN 9e999 END "
    "FROM (SELECT {} AS x))"
)


def at_most(a: Value, b: Value) -> Truth:
    a, b = _comparable(a, b)
    if isinstance(a, Texts) or isinstance(b, Texts):
        return _compared_as_text(operator.le, a.as_texts(), b.as_texts())
    left, right = a.exact, b.exact
    if a.places is None or b.places is None:  # noise is allowed for, on a constant if there is one
        if left.ndim:
            right = right * (1 + NOISE * np.sign(right))
        else:
            left = left * (1 - NOISE * np.sign(left))
    return Truth(lambda: left <= right, lambda: left > right)


def at_least(a: Value, b: Value) -> Truth:
    return at_most(b, a)


def equal(a: Value, b: Value) -> Truth:
    a, b = _comparable(a, b)
    if isinstance(a, Texts) or isinstance(b, Texts):
        return _compared_as_text(operator.eq, a.as_texts(), b.as_texts())
    gap = abs(a.exact - b.exact)
    if a.places is None or b.places is None:
        # A float among the examples may hold the very noise that exact decimals leave out.
        gap = np.minimum(gap, abs(a.values - b.values)) - NOISE * abs(b.values)
    return Truth(lambda: gap <= 0, lambda: gap > 0)


def identical(a: Value, b: Value) -> Truth:
    """The operator IS, for which NULL equals NULL."""
    return known(equal(a, b).true() | (a.is_null & b.is_null))


def between(a: Value, low: Value, high: Value) -> Truth:
    return every(at_least(a, low), at_most(a, high))


def among(a: Value, *options: Value) -> Truth:
    return some(*(equal(a, _as_no_column(option)) for option in options))


def every(*values: Value) -> Truth:
    truths = list(map(truth_of, values))
    return Truth(
        lambda: reduce(operator.and_, (truth.true() for truth in truths)),
        lambda: reduce(operator.or_, (truth.false() for truth in truths)),
    )


def some(*values: Value) -> Truth:
    return every(*(truth_of(value).negated() for value in values)).negated()


def case(*parts: Value) -> Value:
    """Conditions and their results in turn, and perhaps last a result for all other rows."""
    conditions = [truth_of(part).true() for part in parts[:-1:2]]
    results = [*parts[1::2], parts[-1] if len(parts) % 2 else constant(None)]
    return _chosen(conditions, results)


def case_of(subject: Value, *parts: Value) -> Value:
    """As `case`, with values of the subject in place of conditions."""
    tests = range(0, len(parts) - 1, 2)
    return case(*(equal(subject, part) if at in tests else part for at, part in enumerate(parts)))


def coalesce(*values: Value) -> Value:
    return _chosen([~value.is_null for value in values[:-1]], values)


def nullif(a: Value, b: Value) -> Value:
    return case(equal(_as_no_column(a), _as_no_column(b)), constant(None), a)


def extreme(keeps_first: Callable[[Value, Value], Truth]) -> Callable[..., Value]:
    def of_two(a: Value, b: Value) -> Value:
        if _is_null(a) or _is_null(b):
            return constant(None)
        first = keeps_first(a, b)
        return _chosen([first.true(), first.false()], [a, b, constant(None)])

    return lambda *values: reduce(
        of_two, (_amounts(value) if _has_amounts(value) else value for value in values)
    )


def _chosen(conditions: Sequence[Array], results: Sequence[Value]) -> Value:
    """In each row, the result of the first true condition, or else the last."""
    filled = [operand for operand in results if not _is_null(operand)]
    if filled and all(map(_is_text, filled)):
        texts = [operand.as_texts() for operand in results]
        chosen = Texts(lambda: _select(conditions, [text.values for text in texts]))
        if all(text.amounts for text in texts):
            chosen.amounts = _chosen(conditions, [text.as_numbers() for text in texts]).as_numbers()
        return chosen
    numbers = [_amounts(operand) for operand in results]
    types = [number.whole for number in numbers]
    alike = all(is_text is True for is_text in types)
    return Numbers(
        _select(conditions, [number.values for number in numbers]),
        alike or _select(conditions, types),
        finest(*numbers),
        any(number.computed for number in numbers),
    )


def _select(conditions: Sequence[Array], options: Sequence[Array | bool]) -> Array:
    chosen = np.asarray(options[-1])
    for condition, option in zip(reversed(conditions), reversed(options[:-1]), strict=True):
        chosen = np.where(condition, option, chosen)
    return chosen


def _comparable(a: Value, b: Value) -> tuple[Numbers, Numbers] | tuple[Texts, Texts]:
    """Both as numbers, or both as text."""
    if isinstance(a, Texts) and isinstance(b, Texts):
        if a.amounts and b.amounts:
            return a.amounts, b.amounts
        return a, b
    if isinstance(b, Texts):
        return _comparable(b, a)[::-1]
    number = b.as_numbers()
    if not isinstance(a, Texts) or a.amounts:
        return a.as_numbers(), number
    if number.is_column:
        return by_sqlite(_AS_NUMBER, a).as_numbers(), number
    if a.is_column:
        return a, number.as_texts()
    return Numbers(np.where(a.is_null, np.nan, np.inf), places=0), number


def _compared_as_text(test: Callable[[Array, Array], Array], a: Texts, b: Texts) -> Truth:
    filled = ~(a.is_null | b.is_null)
    left, right = (np.where(filled, operand.values, "") for operand in (a, b))
    true = np.asarray(test(left, right), bool)
    return Truth(lambda: filled & true, lambda: filled & ~true)


def _as_no_column(value: Value) -> Value:
    """Only a column makes the other side of a comparison take its type."""
    if isinstance(value, Texts):
        return Texts(lambda: value.values, False, value.amounts, value.seconds)
    number = value.as_numbers()
    return Numbers(number.values, number.whole, number.places, number.computed)


def _is_text(value: Value) -> bool:
    return isinstance(value, Texts)


def _has_amounts(value: Value) -> bool:
    return isinstance(value, Texts) and value.amounts is not None


def _is_null(value: Value) -> bool:
    return isinstance(value, Numbers) and not value.values.ndim and bool(value.is_null)


def _amounts(value: Value) -> Numbers:
    if _is_text(value) and not _has_amounts(value):
        raise Unsupported("a value is text in some rows and a number in others")
    return value.as_numbers()
