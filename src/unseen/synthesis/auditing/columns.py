"""One column of both sides, as a condition in SQL sees it. The real rows come first."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, distinct_cells, or_zero, present
from unseen.expressions.gregorian import DAY, OF_DAYS, OF_SECONDS, show_day, show_second
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Column as Named
from unseen.expressions.tree import Constant, Expr
from unseen.model.rules.cells import Cell, Namespace
from unseen.tables.encoders.column import Column, column_for, is_blank
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.table import OPAQUE

_GOING_ON = 0.9  # of the other cells, which come after every real one
_ROWS_FOR_A_PART = 5  # a part of a cell is a category if each value has so many rows on average
_FLOAT_NOISE = re.compile(r"(\.\d{12})\d+")  # programs print a float's last digits differently
_STARTS, _END = [(1, 1), (1, 2), (1, 3)], (-2, 2)  # the start and the length of a part of a text


class Unit(Enum):
    NUMBER = auto()
    DATE = auto()  # in seconds from 1970
    TIME = auto()  # in seconds from midnight


@dataclass(frozen=True, eq=False)
class Quantity:
    columns: tuple[str, ...]
    expr: Expr
    values: Array
    """NaN where a row has none."""
    unit: Unit = Unit.NUMBER
    step: float = 0
    """The least difference that its format can show."""

    def constant(self, value: float) -> Expr:
        if self.unit is Unit.NUMBER:
            return as_expr(float(value))
        text = show_day(value / DAY) if self.step == DAY else show_second(value)
        return Constant(text[11:] if self.unit is Unit.TIME else text)

    @property
    def number(self) -> Expr:
        """For arithmetic."""
        return self.expr if self.unit is Unit.NUMBER else template("unixepoch(x)", x=self.expr)


@dataclass(frozen=True, eq=False)
class Label:
    """A cell, or a part of one, that is compared only for equality."""

    column: str
    expr: Expr
    codes: Array
    """For each row its place among the `values`, or -1 for none. Real values come first."""
    values: Sequence[str | float]
    constant: Callable[[str | float], Expr] = as_expr
    is_part: bool = False

    def equal_to(self, code: int) -> Expr:
        return template("x = v", x=self.expr, v=self.constant(self.values[code]))


class ComparedColumn:
    def __init__(self, name: str, reader: Column, real: Sequence[str], other: Sequence[str]):
        self.name, self._real_count = name, len(real)
        distinct, self._places = distinct_cells([*real, *other])
        self._texts = [
            None if is_blank(cell) else _FLOAT_NOISE.sub(r"\1", cell.removeprefix(OPAQUE))
            for cell in distinct
        ]
        self.is_null = np.array([text is None for text in self._texts])[self._places]
        self.quantity, self._cell = None, _cell_with_quantity(reader)
        if self._cell:
            values = _read(self._cell, distinct)
            unread = np.isnan(values) & [text is not None for text in self._texts]
            unread[: self._places[: len(real)].max() + 1] = False
            if unread.any():  # another tool may well spell numbers and dates in its own way
                values[unread] = _read_as(self._cell, [distinct[at] for at in unread.nonzero()[0]])
            self.quantity = _quantity(name, self._cell, values[self._places])

    @cached_property
    def whole(self) -> Label:
        if (quantity := self.quantity) and (present(quantity.values) | self.is_null).all():
            label = self._of_numbers(quantity.expr, quantity.values)
            return replace(label, constant=lambda value: quantity.constant(float(value)))
        return self._of_texts(Named(self.name), str)

    def text_of(self, row: int) -> str:
        return self._texts[self._places[row]] or ""

    @property
    def is_text(self) -> bool:
        return self.quantity is None

    @cached_property
    def is_measure(self) -> bool:
        """Whether two rows share a value only by chance, as with amounts and times."""
        if not (own := self.quantity):
            return False
        # An id that went through floats is written as 17850.0.
        return own.unit is not Unit.NUMBER or bool((own.values[: self._real_count] % 1 > 0).any())

    @cached_property
    def distinct(self) -> int:
        """Among the real rows."""
        return int(self.whole.codes[: self._real_count].max()) + 1

    @cached_property
    def is_unique(self) -> bool:
        return self.distinct == int((~self.is_null[: self._real_count]).sum()) > 1

    @cached_property
    def goes_on(self) -> bool:
        """Whether the other cells come after the real ones, as new ids and later dates do."""
        if self.quantity and self.quantity.step < 1:
            return False
        if self.quantity:
            order = self.quantity.values
        else:
            keys = [(len(text), text) if text and re.search(r"\d", text) else None
                    for text in self._texts]  # fmt: skip
            ranks = {key: at for at, key in enumerate(sorted(filter(None, keys)))}
            order = np.array([ranks[key] if key else np.nan for key in keys])[self._places]
        real, other = (own[present(own)] for own in np.split(order, [self._real_count]))
        return bool(len(real) and len(other) and (other > real.max()).mean() >= _GOING_ON)

    @cached_property
    def is_within_range(self) -> Array:
        """The real rows tell nothing of what goes with a value that lies beyond them all."""
        is_within: Array = np.full(len(self.is_null), not self.goes_on)
        if self.quantity:
            values, real = self.quantity.values, self.quantity.values[: self._real_count]
            is_within &= ~((values < np.fmin.reduce(real)) | (values > np.fmax.reduce(real)))
        is_within[: self._real_count] = True
        return is_within

    @cached_property
    def parts(self) -> list[Label]:
        """Those that are categories, and say less than the whole cell."""
        most = min(self._real_count / _ROWS_FOR_A_PART, self.distinct / 2)
        found: dict[int, Label] = {}
        for part in self._parts():
            if 1 < (count := part.codes[: self._real_count].max() + 1) <= most:
                found.setdefault(count, replace(part, is_part=True))
        return list(found.values())

    @cached_property
    def shape(self) -> Label:
        """How a cell mixes letters, digits and punctuation."""
        if self.quantity:
            is_read = np.where(self.is_null, np.nan, present(self.quantity.values))
            return self._of_numbers(Named(self.name), is_read)
        return self._of_texts(
            Named(self.name), lambda text: re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))
        )

    def _parts(self) -> Iterator[Label]:
        own, known = self.quantity, np.where(self.is_within_range, 0, np.nan)
        if own and own.unit is not Unit.NUMBER:
            days, seconds = np.divmod(or_zero(own.values), DAY)
            parts = {"H": OF_SECONDS["H"](seconds)}
            if own.unit is Unit.DATE:
                parts["w"] = (OF_DAYS["w"](days) + 1) % 7
                parts |= {role: OF_DAYS[role](days) + known for role in "Ym"}
            for role, values in parts.items():
                sql = f"CAST(strftime('%{role}', x) AS INTEGER)"
                yield self._of_numbers(template(sql, x=own.expr), values + 0 * own.values)
        elif self.goes_on:
            return
        elif own and self._cell and self._cell.number and not self._cell.number.width:
            real = own.values[: self._real_count]
            if own.step == 1 and 1000 <= np.fmin.reduce(real) > np.fmax.reduce(real) / 100:
                for size in 100, 1000:  # a code such as that of a county within its state
                    yield self._of_numbers(
                        template("x / n", x=own.expr, n=size), own.values // size + known
                    )
        elif not own or (own.step == 1 and all(map(str.isdigit, filter(None, self._texts)))):
            # A code may begin with its issuer, and the name of a place end with its state.
            is_code = any(map(str.isdigit, next(filter(None, self._texts), "")))
            for start, length in _STARTS if is_code else [_END]:
                expr = template("substr(x, a, n)", x=Named(self.name), a=start, n=length)
                cut = slice(start, None) if start < 0 else slice(length)
                yield self._of_texts(expr, lambda text, cut=cut: text[cut])  # type: ignore[misc]

    def _of_texts(self, expr: Expr, part: Callable[[str], str]) -> Label:
        texts = [text and part(text) for text in self._texts]
        values = [text for text in dict.fromkeys(texts) if text is not None]
        numbers = {None: -1} | {text: at for at, text in enumerate(values)}
        return Label(self.name, expr, np.array([*map(numbers.get, texts)])[self._places], values)

    def _of_numbers(self, expr: Expr, numbers: Array) -> Label:
        filled = present(numbers)
        values, firsts, places = np.unique(numbers[filled], return_index=True, return_inverse=True)
        codes, order = np.full(len(numbers), -1), np.argsort(firsts)
        codes[filled] = np.argsort(order)[places]
        return Label(self.name, expr, codes, values[order].tolist())


def _cell_with_quantity(column: Column) -> Cell | None:
    """The whole cell if it is an amount, or else the one date or time within it."""
    names = Namespace(Encoder([column], None, 0))
    if (whole := names.columns.get(column)) and whole.amounts:
        return whole
    moments = [cell for piece, cell in names.pieces.items() if isinstance(piece, Moment)]
    if len(moments) != 1 or len(column.layouts) > 1 or not (moment := moments[0].moment):
        return None
    return moments[0] if moments[0].is_date or not moment.reading.dated else None


def _read(cell: Cell, texts: Sequence[str]) -> Array:
    arrays = cell.column.read(texts).arrays
    if cell.moment:
        return arrays[cell.moment.field] * (DAY if cell.moment.field.kind is Kind.DAY else 1)
    return np.fmax.reduce([sign * arrays[field] for field, sign in cell.amounts]) + 0.0


def _read_as(like: Cell, texts: Sequence[str]) -> Array:
    cell = _cell_with_quantity(column_for(like.name, 0, texts, 0))
    is_alike = cell and (bool(cell.moment), cell.is_date) == (bool(like.moment), like.is_date)
    return _read(cell, texts) if cell and is_alike else np.full(len(texts), np.nan)


def _quantity(name: str, cell: Cell, values: Array) -> Quantity:
    named = Named(cell.name)
    if cell.moment:
        step = DAY if cell.moment.field.kind is Kind.DAY else 1
        return Quantity((name,), named, values, Unit.DATE if cell.is_date else Unit.TIME, step)
    expr = named if cell.number else template("CAST(x AS REAL)", x=named)
    return Quantity((name,), expr, values, step=min(field.unit for field, _ in cell.amounts))
