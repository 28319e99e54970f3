"""Joins: the columns that a row gains from its parents and its children."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import chain

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.expressions.printing import sql
from unseen.expressions.tree import Aggregate, Constant, Expr, Parent, Previous, call
from unseen.expressions.tree import Column as Named
from unseen.tables.dataset import ForeignKey
from unseen.tables.encoders.column import Column
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile
from unseen.tables.table import MISSING, NULL, OPAQUE

FORMS: Mapping[str, Callable[[Array], Array]] = {
    "{}": lambda x: x,
    "(1 - {})": lambda x: 1 - x,
    "(1 + {})": lambda x: 1 + x,
    "(1 - {} / 100)": lambda x: 1 - x / 100,
    "(1 + {} / 100)": lambda x: 1 + x / 100,
}
_MOST_PLACES = 6


@dataclass(frozen=True)
class Source:
    """A column of the row itself, or of the ancestor at the end of a path of foreign keys."""

    profile: Profile
    path: tuple[ForeignKey, ...] = ()
    labels: tuple[str, ...] = ()
    """What a rule calls the table at each step. The two parts of a grouped table have no name."""
    whole: bool = False
    """Whether its cells are words whatever they look like, as the ids of a fixed list are."""

    @property
    def expression(self) -> Expr:
        if self.path and not self.foreign_key.columns:
            return Previous(self.profile.name)
        return _named([*self.labels, self.profile.name])

    @cached_property
    def name(self) -> str:
        return sql(self.expression, str)

    @property
    def foreign_key(self) -> ForeignKey:
        return self.path[0]

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        return [self.foreign_key]

    @property
    def carried(self) -> "Source":
        """The same column, as the parent has it."""
        return Source(self.profile, self.path[1:], (f"\0{self.path[1:]}",))

    def cells(self, rows: Rows) -> Array:
        def read(table: str, column: str) -> Array:
            cells = rows.cells[table][column]
            return _as_words(cells) if self.whole else cells

        return self._fetched(rows, read, NULL)

    def possible_cells(self, rows: Rows) -> list[str]:
        """Those of every real ancestor, whether it has children or not."""
        return (_as_words(self.profile.cells) if self.whole else self.profile.cells).tolist()

    def values(self, rows: Rows) -> Array:
        def read(table: str, column: str) -> Array:
            if (table, column) not in rows.numbers:
                rows.numbers[table, column] = self.profile.values(rows.cells[table][column])
            return rows.numbers[table, column]

        return self._fetched(rows, read, np.nan)

    def _fetched(self, rows: Rows, read: Callable[[str, str], Array], absent: object) -> Array:
        if not self.path:
            return read(self.profile.table, self.profile.name)
        # A table that has stopped growing carries what it had from its own parents.
        parent, carried = self.foreign_key.parent, self.carried
        kept = carried.name in rows.cells[parent]
        above = read(parent, carried.name) if kept else carried._fetched(rows, read, absent)
        parents = rows.parents[self.foreign_key]
        if parent == self.foreign_key.child:  # a root may be its own parent
            parents = np.where(parents == np.arange(len(parents)), -1, parents)
        return np.append(above, np.array([absent], above.dtype))[parents]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Total:
    """A count, sum, mean, least or greatest over a row's children."""

    foreign_key: ForeignKey
    labels: tuple[str, ...]
    """What a rule calls the children, and after those any grandchildren."""
    way: str = "count"
    factors: tuple[tuple[Source, str], ...] = ()
    where: tuple[Source, str] | None = None
    through: ForeignKey | None = None
    """For a total over grandchildren, their foreign key to the children."""
    rounding: int | None = None
    """The places to which each child's product is rounded before it is added."""

    @property
    def sources(self) -> list[Source]:
        return [source for source, _ in (*self.factors, *filter(None, [self.where]))]

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        return [self.foreign_key, *filter(None, [self.through])]

    def owners(self, rows: Rows) -> Array:
        """For each row that is totalled, the place of the row that it counts for, or -1."""
        parents = rows.parents[self.foreign_key]
        return np.append(parents, -1)[rows.parents[self.through]] if self.through else parents

    @property
    def is_plain(self) -> bool:
        """Whether it is the count, or the sum of one of the children's own columns."""
        own = all(not source.path for source in self.sources) and len(self.factors) <= 1
        return own and self.way in ("sum", "count") and not self.where

    @property
    def is_extreme(self) -> bool:
        return self.way in ("min", "max")

    @property
    def expression(self) -> Expr:
        def cell(source: Source) -> Expr:
            return _named([*self.labels, *source.labels, source.profile.name])

        term: Expr | None = _named(self.labels) if self.labels else None
        if factors := [template(form.format("x"), x=cell(factor)) for factor, form in self.factors]:
            product = reduce(partial(call, "*"), factors)
            is_exact = self.rounding is None
            term = product if is_exact else call("round", product, Constant(self.rounding))
        condition = None
        if self.where:
            value = constant_for(*self.where)
            condition = call("is" if value.value is None else "=", cell(self.where[0]), value)
        return Aggregate(self.way, term, condition)

    @cached_property
    def name(self) -> str:
        return sql(self.expression, str)

    def values(self, rows: Rows) -> Array:
        if self.is_extreme:
            return np.append(self.factors[0][0].values(rows), np.nan)[self._extremes(rows)]
        parents, size = self.owners(rows), rows.sizes[self.foreign_key.parent]
        terms = np.ones(len(parents))
        for source, form in self.factors:
            terms = terms * FORMS[form](source.values(rows))
        if self.rounding is not None:  # halves go up, as they do on invoices
            terms = np.round(terms * (1 + 1e-15), self.rounding)
        used = (parents >= 0) & present(terms)
        if self.where:
            used &= self.where[0].cells(rows) == np.array(self.where[1], object)
        sums = np.bincount(parents[used], terms[used], size).astype(float)
        with np.errstate(invalid="ignore"):
            sums /= np.bincount(parents[used], minlength=size) if self.way == "avg" else 1
        return sums.round(self._places) + 0.0

    def possible_cells(self, rows: Rows) -> list[str]:
        return (self.factors[0][0].profile.cells if self.is_extreme else self.cells(rows)).tolist()

    def roundings(self) -> list["Total"]:
        """Itself, and the same with each child's product rounded as its finest amount is."""
        amounts = (source.profile.quantity for source, form in self.factors if form == "{}")
        places = max((amount.places for amount in amounts if amount), default=0)
        is_finer = self.way == "sum" and places < self._places
        return [self, replace(self, rounding=places)] if is_finer else [self]

    def cells(self, rows: Rows) -> Array:
        if self.is_extreme:
            own = self.factors[0][0].cells(rows)
            return np.append(own, np.array([NULL], object))[self._extremes(rows)]
        values, places = np.unique(self.values(rows), return_inverse=True)
        texts = [
            f"{number:.{self._places}f}" if number == number else NULL for number in values.tolist()
        ]
        return np.array(texts, object)[places]

    @property
    def _places(self) -> int:
        places = sum(
            source.profile.quantity.places + 2 * ("100" in form)
            for source, form in self.factors
            if source.profile.quantity
        )
        places = places if self.rounding is None else self.rounding
        return _MOST_PLACES if self.way == "avg" else min(places, _MOST_PLACES)

    def _extremes(self, rows: Rows) -> Array:
        """For each parent, the place of that child, or -1."""
        values, parents = self.factors[0][0].values(rows), self.owners(rows)
        best = np.full(rows.sizes[self.foreign_key.parent] + 1, np.nan)
        (np.fmin if self.way == "min" else np.fmax).at(best, parents, values)
        found, places = np.full(len(best) - 1, -1), np.flatnonzero(values == best[parents])
        places = places[parents[places] >= 0]
        found[parents[places]] = places
        return found


@dataclass(frozen=True)
class Later(Total):
    """How many rows follow a row in its group. Its `foreign_key` is that to the previous row."""

    @cached_property
    def name(self) -> str:
        return "the number of later rows"

    def values(self, rows: Rows) -> Array:
        counts = np.zeros(rows.sizes[self.foreign_key.child] + 1)
        for places in reversed(rows.generations(self.foreign_key)):
            counts[rows.parents[self.foreign_key][places]] = counts[places] + 1
        return counts[:-1]


Join = Source | Total


def sources_of(join: Join) -> list[Source]:
    return join.sources if isinstance(join, Total) else [join]


def mark_as_joined(column: Column, join: Join) -> None:
    column.origin = join.foreign_key
    column.expression = None if isinstance(join, Later) else join.expression


def record_cells(
    rows: Rows, table: str, own: Iterable[str], joins: Iterable[Join]
) -> list[list[str]]:
    """The columns of a table's records. The first is blank, since a junction table has no other."""
    cells = chain((rows.cells[table][name] for name in own), (join.cells(rows) for join in joins))
    return [[NULL] * rows.sizes[table], *(column.tolist() for column in cells)]


def constant_for(source: Source, cell: str) -> Constant:
    """One of its cells, as a condition has it."""
    if cell in (NULL, MISSING):
        return Constant(None)
    if source.profile.is_plain_number and re.fullmatch(r"-?[1-9]\d{0,14}|0", cell):
        return Constant(int(cell))
    return Constant(cell.removeprefix(OPAQUE))


def _named(names: Sequence[str]) -> Expr:
    return Parent(tuple(names[:-1]), names[-1]) if len(names) > 1 else Named(names[0])


def _as_words(cells: Array) -> Array:
    return np.array([OPAQUE + cell.removeprefix(OPAQUE) for cell in cells.tolist()], object)
