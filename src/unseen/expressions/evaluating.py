"""An expression's value for many rows at once."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.functions import FUNCTIONS
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup, transformed, walk
from unseen.expressions.values import (
    Numbers,
    Truth,
    Unsupported,
    Value,
    constant,
    places_of,
    truth_of,
)

_DENSE = 1 << 20  # combinations, up to which a lookup is kept as a table
_TABLED = 4096  # the same, for one that gives numbers


class RowValues(Protocol):
    @property
    def count(self) -> int: ...

    def value(self, name: Any, /) -> Value: ...

    def codes(self, name: Any, axis: Array, /) -> Array:
        """What `kernels.codes` gives for that column."""


Evaluator = Callable[[RowValues], Value]


def evaluate(expr: Expr, rows: RowValues) -> Value:
    with np.errstate(all="ignore"):
        return evaluator(expr)(rows)


def evaluator(expr: Expr) -> Evaluator:
    """The tree as nested functions, for an expression that is evaluated again and again."""
    if isinstance(expr, Column):
        return lambda rows: rows.value(expr.name)
    if isinstance(expr, Constant):
        value = constant(expr.value)
        return lambda rows: value
    if isinstance(expr, Lookup):
        return _table(expr)
    if not isinstance(expr, Call):
        raise Unsupported("it reads other rows")
    apply, arguments = FUNCTIONS[expr.name].apply, list(map(evaluator, expr.arguments))
    return lambda rows: apply(*[argument(rows) for argument in arguments])


def checker(condition: Expr) -> Callable[[RowValues], Array]:
    """Which rows keep a condition. As in a CHECK constraint, NULL does.

    Programs differ in how they round an exact half, so either neighbour is taken.
    """
    ways = [condition]
    if any(isinstance(node, Call) and node.name == "round" for node in walk(condition)):
        ways += (_rounding(condition, f"round, halves {way}") for way in ("up", "down"))
    first, *others = map(evaluator, ways)

    def holds(rows: RowValues) -> Array:
        with np.errstate(all="ignore"):
            broken = truth_of(first(rows)).false()
            for other in others:
                if broken.any():
                    broken = broken & truth_of(other(rows)).false()
        return ~broken if np.ndim(broken) else np.full(rows.count, not broken)

    return holds


def _rounding(condition: Expr, name: str) -> Expr:
    def change(node: Expr) -> Expr:
        return (
            Call(name, node.arguments) if isinstance(node, Call) and node.name == "round" else node
        )

    return transformed(condition, change)


def _table(lookup: Lookup) -> Evaluator:
    shape, entries, results = lookup.shape, lookup.entries, lookup.results
    keys = [(key.name, axis) for key, axis in zip(lookup.keys, lookup.axes, strict=True)]

    def flat(rows: RowValues) -> Array:
        places = rows.codes(*keys[0])
        for key, size in zip(keys[1:], shape[1:], strict=True):
            places = places * size + rows.codes(*key)
        return places

    if results is not None:
        places, padded = places_of(results.tolist()), np.append(results, np.nan)
        find = _finder(entries, shape, padded)
        return lambda rows: Numbers(find(flat(rows)), False, places)

    def has_null(places: Array) -> Array:
        codes = np.unravel_index(places, shape)
        return np.any([own == size - 1 for own, size in zip(codes, shape, strict=True)], axis=0)

    listed = _finder(entries, shape, np.arange(len(entries) + 1) < len(entries))

    def unlisted(places: Array) -> Array:
        return ~(listed(places) | has_null(places))

    if math.prod(shape) <= _DENSE:
        table = np.ones(shape, bool)
        table.flat[entries] = False
        for axis in range(table.ndim):
            table.swapaxes(0, axis)[-1] = False
        is_false: Callable[[Array], Array] = table.ravel().take
    else:
        is_false = unlisted
    return lambda rows: Truth(lambda: listed(flat(rows)), lambda: is_false(flat(rows)))


def _finder(entries: Array, shape: tuple[int, ...], results: Array) -> Callable[[Array], Array]:
    """`results` has one more than there are entries, for what is not listed."""
    if math.prod(shape) <= _TABLED:
        table = np.full(math.prod(shape), results[-1])
        table[entries] = results[:-1]
        return table.take
    ends = np.append(entries, np.iinfo(np.int64).max)

    def find(places: Array) -> Array:
        found = ends.searchsorted(places)
        return results.take(np.where(ends.take(found) == places, found, len(entries)))

    return find
