"""Expressions as frozen trees, which are equal when their structure is."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from unseen.expressions.arrays import Array


@dataclass(frozen=True)
class Column:
    name: Any
    """Text as it is parsed. Binding puts in its place whatever the name refers to."""


@dataclass(frozen=True)
class Constant:
    value: int | float | str | None
    kind: type = field(init=False, repr=False)
    """So that 2 differs from 2.0, as it does in a division."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", type(self.value))


@dataclass(frozen=True)
class Call:
    name: str
    """A key of `FUNCTIONS`, which has the operators too."""
    arguments: tuple["Expr", ...]


@dataclass(frozen=True, eq=False)
class Lookup:
    """A long CASE or IN as a table. It is NULL where a key is.

    Each key has an *axis*, the sorted values that it may have. A key's *code* is its place there,
    and the next two codes stand for any other value and for NULL.
    """

    keys: tuple[Column, ...]
    axes: tuple[Array, ...]
    entries: Array
    """The combinations of codes that it lists, as sorted flat indices into `shape`."""
    results: Array | None = None
    """One for each entry, with NULL for all else. If None, it says whether there is an entry."""

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) + 2 for axis in self.axes)

    def combinations(self) -> list[Array]:
        """For each key, its value in each entry."""
        codes = np.unravel_index(self.entries, self.shape)
        return [axis[own] for axis, own in zip(self.axes, codes, strict=True)]

    @cached_property
    def _structure(self) -> Hashable:
        arrays = *self.axes, self.entries, *([] if self.results is None else [self.results])
        return self.keys, tuple(np.asarray(array, float).tobytes() for array in arrays)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lookup) and self._structure == other._structure

    def __hash__(self) -> int:
        return hash(self._structure)


@dataclass(frozen=True)
class Parent:
    """A cell of the row at the end of some foreign keys, as in `orders.customers.city`."""

    path: tuple[str, ...]
    column: str


@dataclass(frozen=True)
class Previous:
    """A cell of the row before, as in `previous(balance)`."""

    column: str


@dataclass(frozen=True)
class Aggregate:
    """A figure over a row's children, as in `sum(lines.price) FILTER (WHERE lines.kind = 'a')`."""

    function: str
    term: "Expr | None"
    """None stands for the star of `count(*)`."""
    condition: "Expr | None" = None


AcrossRows: TypeAlias = Parent | Previous | Aggregate
"""One row cannot evaluate these. A model joins each to its rows as a further column."""
Expr: TypeAlias = Column | Constant | Call | Lookup | AcrossRows
AGGREGATES = "sum", "count", "avg", "min", "max"


def call(name: str, *arguments: Expr) -> Call:
    return Call(name, arguments)


def is_call(expr: Expr, *names: str) -> bool:
    return isinstance(expr, Call) and expr.name in names


def operands(expr: Expr, name: str) -> tuple[Expr, ...]:
    """The parts of an AND or an OR. Anything else is its own only part."""
    return expr.arguments if isinstance(expr, Call) and expr.name == name else (expr,)


def joined(name: str, parts: "list[Expr] | tuple[Expr, ...]") -> Expr:
    """By AND or OR."""
    flat = tuple(inner for part in parts for inner in operands(part, name))
    return Call(name, flat) if len(flat) > 1 else flat[0] if flat else Constant(int(name == "and"))


def walk(expr: Expr) -> Iterator[Expr]:
    yield expr
    if isinstance(expr, Call):
        for argument in expr.arguments:
            yield from walk(argument)
    elif isinstance(expr, Lookup):
        yield from expr.keys


def names_in(expr: Expr) -> list[Any]:
    return list(dict.fromkeys(node.name for node in walk(expr) if isinstance(node, Column)))


def across_rows(expr: Expr) -> list[AcrossRows]:
    return list(dict.fromkeys(node for node in walk(expr) if isinstance(node, AcrossRows)))


def transformed(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """With each node changed, from the leaves up. A lookup is one node."""
    if isinstance(expr, Call):
        expr = replace(
            expr, arguments=tuple(transformed(argument, change) for argument in expr.arguments)
        )
    return change(expr)


def substituted(expr: Expr, value_of: Callable[[Any], Expr]) -> Expr:
    return transformed(expr, lambda node: value_of(node.name) if isinstance(node, Column) else node)
