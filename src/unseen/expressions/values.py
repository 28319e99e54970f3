"""What an expression gives for many rows at once. A constant's arrays have no dimension."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import Array

MOST_PLACES = 12  # past this, a number counts as a float and no longer as a decimal
_LARGEST_WHOLE = 2**53
_LONGEST_RESULT = 1 << 20  # bytes
_MOST_PARAMETERS = 256  # of one query
_THREAD = threading.local()


class Unsupported(UnseenError):
    """SQL outside the subset. Only SQLite itself can evaluate it."""


@dataclass(slots=True)
class Numbers:
    values: Array
    """NaN is NULL."""
    whole: Array | bool = False
    """Where SQLite would have an integer, which divides and prints in another way."""
    places: int | None = None
    """The decimals of its exact value, where those are known."""
    computed: bool = False
    """Whether arithmetic in floats may have left it a little off that."""
    is_column: bool = False
    formatter: Callable[[], Array] | None = None
    """For a column with more digits than a float holds, its text."""

    @property
    def exact(self) -> Array:
        return np.round(self.values, self.places) if self.computed and self.places else self.values

    @property
    def is_null(self) -> Array:
        return self.values != self.values

    def as_numbers(self) -> "Numbers":
        return self

    def as_texts(self) -> "Texts":
        return by_sqlite("CAST({} AS TEXT)", self).as_texts()

    def cells(self) -> list[Any]:
        """As SQLite would hold them. A column of numbers holds 12.00 as an integer."""
        values = self.exact.ravel()
        whole = (values == np.trunc(values)) if self.is_column else self.whole
        whole = whole & (abs(values) < _LARGEST_WHOLE)
        pairs = zip(values.tolist(), np.ravel(whole).tolist(), strict=True)
        return [
            int(value) if is_whole else value if value == value else None
            for value, is_whole in pairs
        ]


class Texts:
    """They are written only when needed, since arithmetic on an amount or a date needs no text."""

    def __init__(
        self,
        formatter: Callable[[], Array],
        is_column: bool = False,
        amounts: Numbers | None = None,
        seconds: Array | None = None,
    ) -> None:
        self._formatter, self.is_column = formatter, is_column
        self.amounts = amounts
        """What they mean in arithmetic, if they are numbers such as $1,234.56."""
        self.seconds = seconds
        """From 1970, if they are dates."""

    @cached_property
    def values(self) -> Array:
        """None is NULL."""
        return self._formatter()

    @property
    def is_null(self) -> Array:
        if self.seconds is not None:
            return np.isnan(self.seconds)
        return np.asarray(np.equal(self.values, None), bool)  # type: ignore[call-overload]

    def as_numbers(self) -> Numbers:
        return self.amounts or by_sqlite("{} + 0", self).as_numbers()

    def as_texts(self) -> "Texts":
        return self

    def cells(self) -> list[Any]:
        return self.values.ravel().tolist()


@dataclass(slots=True)
class Truth:
    """Where it is neither, it is NULL. Mostly only one side is asked for, so each is a function."""

    true: Callable[[], Array]
    false: Callable[[], Array]

    def negated(self) -> "Truth":
        return Truth(self.false, self.true)

    @property
    def is_null(self) -> Array:
        return ~(self.true() | self.false())

    def as_numbers(self) -> Numbers:
        return Numbers(np.where(self.true(), 1.0, np.where(self.false(), 0.0, np.nan)), True, 0)

    def as_texts(self) -> Texts:
        return self.as_numbers().as_texts()

    def cells(self) -> list[Any]:
        return self.as_numbers().cells()


Value: TypeAlias = Numbers | Texts | Truth


def truth_of(value: Value) -> Truth:
    if isinstance(value, Truth):
        return value
    numbers = value.as_numbers().exact
    return Truth(lambda: abs(numbers) > 0, lambda: numbers == 0)


def known(true: Array) -> Truth:
    """One that is never NULL."""
    return Truth(lambda: true, lambda: ~true)


def constant(value: float | str | None) -> Value:
    if isinstance(value, str):
        return Texts(lambda: np.array(value, object))
    if value is None:
        return Numbers(np.array(np.nan), True, 0)
    return Numbers(np.array(float(value)), isinstance(value, int), places_of([value]))


def places_of(numbers: Sequence[float]) -> int | None:
    """
    >>> places_of([30, 0.25]), places_of([1 / 3])
    (2, None)
    """
    exponents = (Decimal(repr(number)).normalize().as_tuple().exponent for number in numbers)
    places = max((-exponent for exponent in exponents if isinstance(exponent, int)), default=0)
    return max(places, 0) if places <= MOST_PLACES else None


def by_sqlite(template: str, *arguments: Value) -> Value:
    """SQLite itself is asked, once for each distinct row, so text and dates behave as there."""
    columns = [argument.cells() for argument in arguments]
    count = next((len(cells) for cells in columns if len(cells) != 1), 1)
    columns = [cells * count if len(cells) == 1 else cells for cells in columns]
    # A number's type is part of its row, since 2 equals 2.0 and is printed otherwise.
    numbers = (
        own
        for own, argument in zip(columns, arguments, strict=True)
        if not isinstance(argument, Texts)
    )
    rows = list(zip(*columns, *(map(type, cells) for cells in numbers), strict=True))
    distinct, width, results = list(dict.fromkeys(rows)), len(arguments), list[Any]()
    selected = template.format(*(f"column{at + 1}" for at in range(width)))
    for start in range(0, len(distinct), size := max(_MOST_PARAMETERS // width, 1)):
        some = distinct[start : start + size]
        query = f"SELECT {selected} FROM (VALUES {','.join([_placeholders(width)] * len(some))})"
        try:
            found = _connection().execute(query, [cell for row in some for cell in row[:width]])
            results += (result for (result,) in found)
        except (sqlite3.Error, UnicodeError) as error:
            raise Unsupported(str(error)) from None
    cells = list(map(dict(zip(distinct, results, strict=True)).__getitem__, rows))
    return value_of(cells, shape=() if count == 1 else (count,))


def _placeholders(count: int) -> str:
    return f"({','.join('?' * count)})"


def value_of(cells: Sequence[Any], shape: tuple[int, ...]) -> Value:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {str}:
        texts = Texts(lambda: np.fromiter(cells, object, len(cells)).reshape(shape))
        texts.amounts = None if kinds else Numbers(np.full(shape, np.nan), True, 0)
        return texts
    if not kinds <= {int, float}:
        raise Unsupported("a value is text in some rows and a number in others")
    whole = np.array([type(cell) is int for cell in cells]).reshape(shape)
    return Numbers(np.array(cells, float).reshape(shape), whole, None if float in kinds else 0)


def _connection() -> sqlite3.Connection:
    if not hasattr(_THREAD, "connection"):
        _THREAD.connection = sqlite3.connect(":memory:")
        _THREAD.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_RESULT)
    return _THREAD.connection
