"""Sums and products with more digits than a float holds. They are found in exact decimals."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice

from unseen.expressions.decimals import OPERATIONS, computed
from unseen.expressions.tree import Call, Column, Expr, call, names_in
from unseen.tables.encoders.fields import EXACT_DIGITS

OptionalCells = Sequence[str | None]
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_PROBED = 3  # rows that propose formulas, so that a dirty one hides none
_SCREENED = 12  # rows on which a proposal is tried first


class LongNumbers:
    def __init__(self, columns: Mapping[str, OptionalCells]) -> None:
        """`columns` has the first rows, with None for a blank."""
        self._columns = {
            name: cells
            for name, cells in columns.items()
            if len({*cells}) > 1 and all(map(_NUMBER.fullmatch, filter(None, cells)))
        }
        self._pairs: dict[int, dict[str | None, list[Expr]]] = {}

    def formula(self, target: str, excluded: Collection[str]) -> Expr | None:
        """A sum or product of two other columns, perhaps with a third added or taken away."""
        cells = self._columns.get(target, ())
        long = (at for at, cell in enumerate(cells) if cell and _digits(cell) > EXACT_DIGITS)
        rows = list(islice(long, _SCREENED))
        for formula in self._proposals(target, rows[:_PROBED]):
            if {*names_in(formula)}.isdisjoint(excluded):
                misses = sum(value_of(formula, self._columns, at) != cells[at] for at in rows)
                if misses <= len(rows) // 4 and len({cells[at] for at in rows}) > _PROBED:
                    return formula
        return None

    def _proposals(self, target: str, rows: Sequence[int]) -> Iterator[Expr]:
        for row in rows:
            yield from self._results(row).get(self._columns[target][row], ())
        for row in rows:
            for name, cells in self._columns.items():
                for way, back in ("decimal_add", "decimal_sub"), ("decimal_sub", "decimal_add"):
                    if rest := computed(OPERATIONS[back], self._columns[target][row], cells[row]):
                        for pair in self._results(row).get(rest, ()):
                            yield call(way, pair, Column(name))

    def _results(self, row: int) -> dict[str | None, list[Expr]]:
        """The sums and products of each pair of cells in this row, by their text."""
        if row not in self._pairs:
            found = self._pairs[row] = {}
            for a, b in combinations(self._columns, 2):
                for way in "decimal_add", "decimal_mul":
                    text = computed(OPERATIONS[way], self._columns[a][row], self._columns[b][row])
                    found.setdefault(text, []).append(call(way, Column(a), Column(b)))
        return self._pairs[row]


def value_of(formula: Expr, columns: Mapping[str, OptionalCells], row: int) -> str | None:
    if isinstance(formula, Call):
        first, second = (value_of(part, columns, row) for part in formula.arguments)
        return computed(OPERATIONS[formula.name], first, second)
    assert isinstance(formula, Column)
    return columns[formula.name][row]


def _digits(cell: str) -> int:
    """Zeros that only fill a wide decimal type do not count."""
    whole, _, decimals = cell.partition(".")
    return len((whole + decimals.rstrip("0")).lstrip("-0"))
