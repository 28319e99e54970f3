"""A key is a column, or a pair, that no two rows share. One row alone cannot show it."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unseen.messages import listed_plainly
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import QUANTITIES, Field
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Strings

COLLISIONS = 4  # a column is surely a key if chance would have made this many repeats


@dataclass(frozen=True, eq=False)
class Key:
    columns: tuple[Column, ...]
    counter: Field | None = None
    by_chance: bool = False
    """Whether it may well be unique by chance, as an amount or a time may."""

    def cells(self, table: Sequence[Strings] | Mapping[int, Strings]) -> Sequence[Any]:
        """None for a row in which it is blank."""
        if len(self.columns) > 1:
            return list(zip(*(table[column.index] for column in self.columns), strict=True))
        [column] = self.columns
        cells = table[column.index]
        blanks = dict.fromkeys({*column.blanks}.difference(column.strays))
        return list(map(blanks.get, cells, cells)) if blanks else cells

    @property
    def names(self) -> list[str]:
        return [str(column.name) for column in self.columns]

    @property
    def is_amount(self) -> bool:
        return len(self.columns) <= 1 and holds_amounts(self.columns[0])

    @property
    def identifies(self) -> bool:
        """Whether it is surely meant as a key. A bare number may be a count that never repeated."""
        [column, *others] = self.columns
        is_bare = (
            isinstance(column.scalar, Number)
            and len(column.pieces) == 1
            and not column.scalar.width
        )
        return not self.by_chance and bool(self.counter or others or not is_bare)

    @property
    def could_count(self) -> bool:
        """Whether `extend` would make it a counter."""
        [column, *others] = self.columns
        return not others and not self.counter and is_countable(column)

    def __str__(self) -> str:
        if len(self.columns) > 1:
            return f"{listed_plainly(self.names)} are unique together"
        return f"{self.names[0]} is unique" + (", and counts on" if self.counter else "")


def holds_amounts(column: Column) -> bool:
    return isinstance(column.scalar, Number) and column.scalar.field.places > 0


def is_countable(column: Column) -> bool:
    has_quantity = any(field.kind in QUANTITIES for field in column.bases)
    return has_quantity and not holds_amounts(column) and not column.declared.listed


def chance_of_sharing(cells: Sequence[Hashable]) -> float:
    """The chance that two rows share their cell."""
    return sum(count * (count - 1) for count in Counter(cells).values()) / len(cells) ** 2
