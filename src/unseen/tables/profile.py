"""What kind of values one column of a related table holds."""

import re
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.tables.encoders.column import Column, as_declared, column_for
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.table import NULL, Declared

_FEW, _MOST_CATEGORIES = 12, 50  # the most distinct numbers, and words, of a category
_SAMPLED_STEP = 2  # the largest median step of an id, in a sample that lacks some rows
_LOADING = 3600  # timestamps within so many seconds of each other come from one bulk load
_A_TIME = re.compile(r"(_at|At|_on|On)$|(?i:time|date|unix|created|updated|expir)")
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

    def read_as(self, column: Column | None) -> None:
        """Take a saved encoder, and seek none. None says that the cells hold no quantity."""
        self.quantity = quantity_of(column) if column else None
        if column:
            self.column = column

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
    def is_fine(self) -> bool:
        """Whether it has enough amounts or dates for one to point to its row."""
        return self.quantity is not None and self.distinct > _FEW

    @cached_property
    def units_in_a_second(self) -> int:
        """For a time that is stored as a count since 1970. Any other column has 0."""
        if not (self.is_plain_number and _A_TIME.search(self.name)):
            return 0
        filled = self.real[self.real > 0]
        fitting = (own for own in (1, 1000) if ((filled >= 6e8 * own) & (filled < 5e9 * own)).all())
        return next(fitting, 0) if len(filled) else 0

    @property
    def is_time(self) -> bool:
        """Whether it has dates, in any form."""
        return self.is_date or bool(self.units_in_a_second)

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


def quantity_of(column: Column) -> Field | None:
    if isinstance(column.scalar, Number):
        return column.scalar.field
    moments = [piece for piece in column.pieces if isinstance(piece, Moment)]
    return moments[0].field if len(moments) == 1 else None
