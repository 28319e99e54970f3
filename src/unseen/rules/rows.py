"""The rules of a table, and its keys."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from unseen.messages import listed_plainly
from unseen.records.codes import Code
from unseen.records.column import Column, column_for
from unseen.records.fields import QUANTITIES, Array, Field, Kind
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.records.pieces import Texts, Words
from unseen.records.schema import Schema
from unseen.rules import notable
from unseen.rules.base import SAMPLE
from unseen.rules.model import Model
from unseen.rules.notable import Statement
from unseen.text_table import OPAQUE, TextTable

_KEY_SUPPORT = 20
_COLLISIONS = 4  # that chance would have made, from which being unique is no accident
_DENSE, _DENSE_DATES = 0.9, 0.65  # working days fill five sevenths of their range
_SAMPLED = 0.25  # of a counter's range, which a sample of its rows may fill
_MOST_PAIR_KEYS = 2
_MANY_WORDS = 30


@dataclass(frozen=True, eq=False)
class Key:
    columns: tuple[Column, ...]
    counter: Field | None = None
    by_chance: bool = False
    """Whether it may well be unique by chance, as an amount or a time may."""

    def cells(self, table: Sequence[Texts]) -> list[Any]:
        """None for a row in which it is blank."""
        if self.columns[1:]:
            return list(zip(*(table[column.index] for column in self.columns), strict=True))
        [column] = self.columns
        cells = table[column.index]
        return (
            [None if cell in column.blanks else cell for cell in cells]
            if column.blanks
            else [*cells]
        )

    @property
    def names(self) -> list[str]:
        return [str(column.name) for column in self.columns]

    def __str__(self) -> str:
        if self.columns[1:]:
            return f"{listed_plainly(self.names)} are unique together"
        return f"{self.names[0]} is unique" + ", and counts on" * bool(self.counter)


class RowRules:
    def __init__(
        self, table: TextTable, tolerance: int, extend: bool, reused: Collection[int]
    ) -> None:
        """The columns in `reused` are no keys, though their examples may be unique."""
        self.table, cells = table, table.columns
        columns = [
            column_for(name, at, cells[at], tolerance) for at, name in enumerate(table.names)
        ]
        self.schema = Schema(columns, cells, tolerance)
        self.model = Model(self.schema, cells, tolerance)
        free = [column for column in columns if column.index not in reused]
        self.keys = [
            key for column in free if (key := self._key(column, cells[column.index], extend))
        ]
        keyed = [key.columns[0] for key in self.keys]
        self.keys += _pair_keys([column for column in free if column not in keyed], cells)
        counters = {key.counter for key in self.keys if key.counter}
        computed = self.model.in_formulas(counters) if counters else set()
        self.keys = [
            replace(key, counter=None) if key.counter in computed else key for key in self.keys
        ]
        self.counters = [key.counter for key in self.keys if key.counter]
        self.model.learn(self.counters)

    @cached_property
    def statements(self) -> list[Statement]:
        """The keys and the notable rules between fields, shortest first."""
        support = len(self.table.rows)
        keys = [Statement(str(key), key.names, support) for key in self.keys if not key.by_chance]
        return sorted([*keys, *notable.relations(self.model)], key=lambda one: len(one.text))

    def descriptions(self) -> list[Statement]:
        domains, support = self.model.facts.domains, len(self.table.rows)
        return [
            Statement(one.describe(domains), [str(one.name)], support)
            for one in self.schema.columns
        ]

    @property
    def drawn_from_real(self) -> list[str]:
        """The columns whose words are so many that they are more like names than categories."""
        least = min(_MANY_WORDS, max(len(self.table.rows) // 2, 4))
        return [
            str(column.name)
            for column in self.schema.columns
            if sum(len(one.vocabulary) for one in column.pieces if isinstance(one, Words)) >= least
            or any(copied is column for copied, _ in self.schema.copies)
            or (
                column.whole in self.model.facts.domains
                and self.model.facts.distinct(column.whole) >= least
            )
        ]

    def typed(self, table: Sequence[Texts]) -> list[list[Any]]:
        """Blanks as None, numbers as numbers and dates in ISO form, whatever their spelling."""
        records, _ = self.schema.read(table)
        return [
            list(_typed(column, table[column.index], records)) for column in self.schema.columns
        ]

    def _key(self, column: Column, cells: Texts, extend: bool) -> Key | None:
        filled = [cell for cell in cells if cell not in column.blanks]
        if (
            len(set(filled)) < len(filled)
            or len(filled) < 3
            or any(cell[:1] == OPAQUE for cell in filled)
        ):
            return None
        facts, scalar = self.model.facts, column.scalar
        fields = [one for one in column.bases if one.kind in QUANTITIES]
        serial = [
            one for one in fields if facts.distinct(one) == facts.records.count and not one.places
        ]
        if counter := next((one for one in reversed(serial) if self._counts(one)), None):
            return Key((column,), counter)
        measured = isinstance(scalar, Moment) or (
            isinstance(scalar, Number) and scalar.field.places > 0
        )
        plain = isinstance(scalar, Words) or (
            isinstance(scalar, Number)
            and len(column.pieces) == 1
            and facts.width(scalar.field) < 1000 * len(filled)
        )
        if len(filled) < _KEY_SUPPORT and (measured or plain):
            return None
        if extend and fields and not (isinstance(scalar, Number) and measured):
            return Key((column,), max(fields, key=facts.distinct))
        by_chance = measured and all(
            facts.distinct(one) * self.model.density(one) < 2 * _COLLISIONS for one in fields
        )
        return Key((column,), by_chance=by_chance)

    def _counts(self, one: Field) -> bool:
        density = self.model.density(one)
        if one.kind is not Kind.NUMBER:
            return density >= _DENSE_DATES and self.model.facts.distinct(one) >= 5
        # Replay keeps a column unique, so only its density can show that chance did not.
        sampled = (
            density >= _SAMPLED and density * self.model.facts.distinct(one) >= 2 * _COLLISIONS
        )
        return density >= _DENSE or sampled


def _pair_keys(columns: Sequence[Column], cells: Sequence[Texts]) -> list[Key]:
    codes: dict[int, Array] = {}
    for column in columns:
        numbers: dict[str, int] = {}
        if not column.blanks and not (
            isinstance(column.scalar, Number) and column.scalar.field.places
        ):
            codes[column.index] = np.array(
                [numbers.setdefault(c, len(numbers)) for c in cells[column.index]]
            )
    count, found = len(cells[0]), []
    tallies = {at: np.bincount(own) for at, own in codes.items()}
    alike = {at: (tally * (tally - 1.0)).sum() / count**2 for at, tally in tallies.items()}
    for one, other in combinations([column for column in columns if column.index in codes], 2):
        collisions = count**2 / 2 * alike[one.index] * alike[other.index]
        pairs = (
            codes[one.index][:rows] * count + codes[other.index][:rows] for rows in (SAMPLE, None)
        )
        if collisions >= _COLLISIONS / 2 and all(np.diff(np.sort(some)).all() for some in pairs):
            found.append((collisions, Key((one, other), by_chance=collisions < 2 * _COLLISIONS)))
    return [key for _, key in sorted(found, key=lambda pair: -pair[0])[:_MOST_PAIR_KEYS]]


def _typed(column: Column, cells: Texts, records: Any) -> Iterator[Any]:
    piece = column.scalar
    number = isinstance(piece, Number) and not piece.spelling.width and len(column.pieces) == 1
    plain = isinstance(piece, Moment) and all(
        len(p.slots) > 1 or p is piece or piece.slots[0] < p.slots[0] < piece.slots[-1]
        for p in column.pieces
    )
    values: Sequence[Any] = (
        records[piece.fields[0]].tolist() if piece and not isinstance(piece, Code) else cells
    )
    for cell, value in zip(cells, values, strict=True):
        if cell in column.blanks:
            yield None
        elif not piece or value != value or not (number or plain):
            yield cell.removeprefix(OPAQUE)
        else:
            field = piece.fields[0]
            yield field.show(value) if plain else value if field.places else int(value)
