"""A table whose cells are all text, which is what every kind of file and frame is read as."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from itertools import count as counting
from typing import Any, TypeVar

from unseen.errors import UnseenError
from unseen.messages import listed, quoted

MAX_COLUMNS = 200
OPAQUE = "\0"
"""Begins a cell that stands for what is no text, such as a null or a list. It is never split."""
NULL, MISSING = OPAQUE + "null", OPAQUE + "missing"
NAN = OPAQUE + "NaN"
"""Only in a column that has nulls as well."""
BLOB = re.compile(r"""\0"b(?:'|\\")""")
"""How a cell begins that stands for bytes."""
MOST_STRAYS = 5
"""In a column of numbers or dates, up to so many distinct texts each stand for no value."""

Row = tuple[str, ...]
Columns = Sequence[Sequence[str]]
Proposal = TypeVar("Proposal")


@dataclass(frozen=True)
class Declared:
    """What a column's type or file says of it, beyond what its cells show."""

    listed: bool = False
    """Whether it can hold only some listed values, as an enum does."""
    highest: float = math.inf
    grouped: bool = False
    """Whether the point in 24.680 stands between thousands."""
    measured: bool = False
    """Whether it takes new values however often the examples repeat, as a parent's date does."""


@dataclass(frozen=True)
class TextTable:
    names: Sequence[str]
    rows: Sequence[Row]
    source: str
    numbers: Sequence[int]
    """Where each row stands, in `unit`s."""
    unit: str = "line"
    declared: Mapping[str, Declared] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Sequence[str], rows: Sequence[Row]) -> "TextTable":
        """Rows that come from no file."""
        return cls(names, rows, "the table", range(len(rows)), "index")

    @property
    def columns(self) -> Columns:
        return columns_of(self.rows, len(self.names))

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def places(self, rows: Iterable[int]) -> list[str]:
        """In the order of the source."""
        return list(map(self.place, sorted(rows, key=self.numbers.__getitem__)))

    def keeping(self, rows: Iterable[int]) -> "TextTable":
        kept = list(rows)
        return replace(
            self, rows=[self.rows[at] for at in kept], numbers=[self.numbers[at] for at in kept]
        )

    def distinct(self) -> "TextTable":
        first: dict[Row, int] = {}
        for at, row in enumerate(self.rows):
            first.setdefault(row, at)
        return self if len(first) == len(self.rows) else self.keeping(first.values())


class Repeating(list[str]):
    """A column that knows a short list of its cells, and the place of each row's there.

    It is never changed. Columns with the same list share a `memo`, for what is worked out of it.
    """

    def __init__(self, distinct: Any, places: Any, memo: dict[str, Any] | None = None) -> None:
        """Both are arrays."""
        super().__init__(distinct.take(places).tolist())
        self.distinct, self.places, self.memo = distinct, places, memo


class ByColumn(Sequence[Row]):
    """Rows that stay in the columns that they were made in, so no tuple is kept for each."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __getitem__(self, at: Any) -> Any:
        cells = [column[at] for column in self.columns]
        return ByColumn(cells) if isinstance(at, slice) else tuple(cells)


def stacked(batches: Iterable[Sequence[Row]], count: int) -> ByColumn:
    columns: list[list[str]] = [[] for _ in range(count)]
    for rows in batches:
        for column, cells in zip(columns, columns_of(rows, count), strict=True):
            column += cells
    return ByColumn(columns)


def columns_of(rows: Sequence[Row], count: int) -> Columns:
    if isinstance(rows, ByColumn):
        return rows.columns
    cells = list(chain.from_iterable(rows))
    return [cells[at::count] for at in range(count)]


def read_singly(
    cells: Callable[[Proposal], Row | None], count: int, proposals: Sequence[Proposal]
) -> tuple[Sequence[Proposal], Columns]:
    """Those that `cells` finds to be rows of a table of so many columns, and their cells."""
    rows = list(map(cells, proposals))
    return list(compress(proposals, rows)), columns_of(list(filter(None, rows)), count)


def chosen(names: Sequence[str], wanted: Sequence[str] | None, source: str) -> list[int]:
    """The places of these columns, or of all. A name may differ in case, or be an object's."""
    places = list(range(len(names))) if wanted is None else []
    for name in wanted or ():
        folded = name.strip().casefold()
        found = (
            [at for at, own in enumerate(names) if own == name]
            or [at for at, own in enumerate(names) if own.casefold() == folded]
            or [at for at, own in enumerate(names) if own.casefold().startswith(f"{folded}.")]
        )
        if not found:
            raise UnseenError(f"{source} has no column {quoted(name)}; it has {listed(names, 20)}")
        places += (at for at in found if at not in places)
    if len(places) > MAX_COLUMNS:
        raise UnseenError(
            f"{source} has {len(places):,} columns, and the limit is {MAX_COLUMNS}; "
            "choose some with --columns (columns= in Python)"
        )
    own = [names[at] for at in places]
    if twice := [name for at, name in enumerate(own) if name in own[:at]]:
        raise UnseenError(f"{source}: more than one column is called {quoted(twice[0])}")
    return places


def told_apart(names: Sequence[str]) -> list[str]:
    """
    >>> told_apart(["id", "note", "note"])
    ['id', 'note', 'note (2)']
    """
    used, found = set(names), dict[str, None]()
    for name in names:
        numbered = (f"{name} ({number})" for number in counting(2))
        own = next(number for number in numbered if number not in used) if name in found else name
        used.add(own)
        found[own] = None
    return list(found)


def ledger_entry(cells: Iterable[str]) -> str:
    return json.dumps(list(cells))


def letters_of(cell: str) -> str:
    """Only its letters, in lower case, so that Acme Ltd and acme-ltd are the same."""
    return re.sub(r"[\W\d_]", "", cell.casefold())
