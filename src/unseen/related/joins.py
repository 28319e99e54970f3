"""Joins: the columns that a row gains from its parents and its children."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells, present
from unseen.records.column import Column, as_declared, column_for
from unseen.records.fields import Field, Kind
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.related.tables import Link, Rows
from unseen.text_table import NULL, OPAQUE, Declared

FORMS: Mapping[str, Callable[[Array], Array]] = {
    "{}": lambda x: x,
    "(1 - {})": lambda x: 1 - x,
    "(1 + {})": lambda x: 1 + x,
    "(1 - {} / 100)": lambda x: 1 - x / 100,
    "(1 + {} / 100)": lambda x: 1 + x / 100,
}
_FEW, _MOST_CATEGORIES = 12, 50  # the most distinct numbers, and words, of a category
_MOST_PLACES = 6
_SAMPLED_STEP = 2  # the largest median step of an id, in a sample that lacks some rows
_LOADING = 3600  # timestamps within so many seconds of each other come from one bulk load
_DIGIT = re.compile("[0-9]")


class Profile:
    """What the real cells of one column are."""

    def __init__(self, table: str, name: str, cells: Array, declared: Declared) -> None:
        self.table, self.name, self.cells, self.declared = table, name, cells, declared
        self.distinct = len(set(cells.tolist()))

    @cached_property
    def column(self) -> Column:
        texts = [*self.cells.tolist(), NULL]
        return as_declared(column_for(self.name, 0, texts, 0), texts, self.declared)

    @cached_property
    def numbered(self) -> Array:
        return numbered_cells(self.cells)

    @cached_property
    def quantity(self) -> Field | None:
        """The number or moment that each cell holds."""
        return quantity_of(self.column) if _DIGIT.search("".join(self.cells.tolist())) else None

    @property
    def is_number(self) -> bool:
        return self.quantity is not None and self.quantity.kind is Kind.NUMBER

    @property
    def is_plain_number(self) -> bool:
        """Whether it is a number with no text around it."""
        return self.is_number and len(self.column.pieces) == 1

    @property
    def is_date(self) -> bool:
        return self.quantity is not None and not self.is_number

    @property
    def is_category(self) -> bool:
        most = _FEW if self.quantity else max(_FEW, min(_MOST_CATEGORIES, len(self.cells) // 2))
        return 1 < self.distinct <= min(most, len(self.cells) - 1) and not self.is_date

    @cached_property
    def is_serial(self) -> bool:
        """Whether it numbers the rows, as an id does."""
        return self.distinct == len(self.cells) and self.is_dense

    @property
    def is_dense(self) -> bool:
        """Whether it has most of the whole numbers in its range."""
        if not self.quantity or not self.is_number or self.quantity.places:
            return False
        return bool(np.nanmax(self.real) - np.nanmin(self.real) < 2 * self.distinct)

    @cached_property
    def is_bookkeeping(self) -> bool:
        """Whether it only says when the rows were loaded or last changed."""
        if not self.quantity or self.quantity.kind is not Kind.SECOND:
            return False
        is_one_load = np.nanmax(self.real) - np.nanmin(self.real) < _LOADING
        return bool(is_one_load or re.search("update|modified", self.name.casefold()))

    @property
    def numbers_the_rows(self) -> bool:
        """Whether it rises in small steps, as an id does in a sample that lacks some rows."""
        is_whole = self.is_number and self.quantity and not self.quantity.places
        steps = np.diff(self.real) if is_whole else np.zeros(0)
        return bool(len(steps) and (steps > 0).all() and np.median(steps) <= _SAMPLED_STEP)

    @cached_property
    def real(self) -> Array:
        return self._read(self.cells)

    def values(self, cells: Array) -> Array:
        return self.real if cells is self.cells else self._read(cells)

    def _read(self, cells: Array) -> Array:
        assert self.quantity
        return self.column.read(cells.tolist()).arrays[self.quantity]


@dataclass(frozen=True)
class Source:
    """A column of the row itself, or of the ancestor at the end of a path of links."""

    profile: Profile
    path: tuple[Link, ...] = ()
    name: str = ""
    whole: bool = False
    """Whether its cells are words whatever they look like, as the ids of a fixed list are."""

    @property
    def link(self) -> Link:
        return self.path[0]

    @property
    def links(self) -> list[Link]:
        return [self.link]

    @property
    def carried(self) -> "Source":
        """The same column, as the parent has it."""
        return Source(self.profile, self.path[1:], f"\0{self.path[1:]} {self.profile.name}")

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
        parent, carried = self.link.parent, self.carried
        kept = carried.name in rows.cells[parent]
        above = read(parent, carried.name) if kept else carried._fetched(rows, read, absent)
        parents = rows.parents[self.link]
        if parent == self.link.child:  # a root may be its own parent
            parents = np.where(parents == np.arange(len(parents)), -1, parents)
        return np.append(above, np.array([absent], above.dtype))[parents]

    def __str__(self) -> str:
        return self.name or self.profile.name


@dataclass(frozen=True)
class Total:
    """A count, sum, mean, least or greatest over a row's children."""

    link: Link
    label: str
    way: str = "count"
    factors: tuple[tuple[Source, str], ...] = ()
    where: tuple[Source, str] | None = None
    through: Link | None = None
    """For a total over grandchildren, their link to the children."""
    rounding: int | None = None
    """The places to which each child's product is rounded before it is added."""

    @property
    def sources(self) -> list[Source]:
        return [source for source, _ in (*self.factors, *filter(None, [self.where]))]

    @property
    def links(self) -> list[Link]:
        return [self.link, *filter(None, [self.through])]

    def owners(self, rows: Rows) -> Array:
        """For each row that is totalled, the place of the row that it counts for, or -1."""
        parents = rows.parents[self.link]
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
    def name(self) -> str:
        term = " * ".join(form.format(source) for source, form in self.factors)
        if self.rounding is not None:
            term = f"round({term}, {self.rounding})"
        where = f" where {self.where[0]} is {self.where[1].strip(OPAQUE)}" if self.where else ""
        return f"{self.way}({term + ' of ' if term else ''}{self.label}{where})"

    def values(self, rows: Rows) -> Array:
        if self.is_extreme:
            return np.append(self.factors[0][0].values(rows), np.nan)[self._extremes(rows)]
        parents, size = self.owners(rows), rows.sizes[self.link.parent]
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
            sums /= np.bincount(parents[used], minlength=size) if self.way == "mean" else 1
        return sums.round(self._places) + 0.0

    def possible_cells(self, rows: Rows) -> list[str]:
        return (self.factors[0][0].profile.cells if self.is_extreme else self.cells(rows)).tolist()

    def roundings(self) -> list["Total"]:
        """Itself, and the same with each child's product rounded as its finest amount is."""
        amounts = (source.profile.quantity for source, form in self.factors if form == "{}")
        places = max((one.places for one in amounts if one), default=0)
        is_finer = self.way == "sum" and places < self._places
        return [self, replace(self, rounding=places)] if is_finer else [self]

    def cells(self, rows: Rows) -> Array:
        if self.is_extreme:
            own = self.factors[0][0].cells(rows)
            return np.append(own, np.array([NULL], object))[self._extremes(rows)]
        values, places = np.unique(self.values(rows), return_inverse=True)
        texts = [f"{one:.{self._places}f}" if one == one else NULL for one in values.tolist()]
        return np.array(texts, object)[places]

    @property
    def _places(self) -> int:
        places = sum(
            source.profile.quantity.places + 2 * ("100" in form)
            for source, form in self.factors
            if source.profile.quantity
        )
        places = places if self.rounding is None else self.rounding
        return _MOST_PLACES if self.way == "mean" else min(places, _MOST_PLACES)

    def _extremes(self, rows: Rows) -> Array:
        """For each parent, the place of that child, or -1."""
        values, parents = self.factors[0][0].values(rows), self.owners(rows)
        best = np.full(rows.sizes[self.link.parent] + 1, np.nan)
        (np.fmin if self.way == "min" else np.fmax).at(best, parents, values)
        found, places = np.full(len(best) - 1, -1), np.flatnonzero(values == best[parents])
        places = places[parents[places] >= 0]
        found[parents[places]] = places
        return found


@dataclass(frozen=True)
class Later(Total):
    """How many rows follow a row in its group. Its `link` is that to the previous row."""

    @property
    def name(self) -> str:
        return "the number of later rows"

    def values(self, rows: Rows) -> Array:
        counts = np.zeros(rows.sizes[self.link.child] + 1)
        for places in reversed(rows.generations(self.link)):
            counts[rows.parents[self.link][places]] = counts[places] + 1
        return counts[:-1]


Join = Source | Total


def quantity_of(column: Column) -> Field | None:
    if isinstance(column.scalar, Number):
        return column.scalar.field
    moments = [piece for piece in column.pieces if isinstance(piece, Moment)]
    return moments[0].field if len(moments) == 1 else None


def _as_words(cells: Array) -> Array:
    return np.array([OPAQUE + cell.removeprefix(OPAQUE) for cell in cells.tolist()], object)
