"""The rules of a table, and its keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from unseen.records.codes import Code
from unseen.records.column import Column, column_for
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.records.pieces import Texts, Words
from unseen.records.schema import Schema
from unseen.rules import notable
from unseen.rules.keys import keys_of
from unseen.rules.model import Model
from unseen.rules.notable import Statement
from unseen.text_table import OPAQUE, TextTable

_MANY_WORDS = 30


class RowRules:
    known: Callable[[Sequence[str]], set[str]] | None = None
    """Where the examples are not at hand, those of some ledger entries that stand for them."""

    def __init__(
        self, table: TextTable, tolerance: int, extend: bool, reused: Collection[int]
    ) -> None:
        self.table, cells = table, table.columns
        columns = [
            column_for(name, at, cells[at], tolerance) for at, name in enumerate(table.names)
        ]
        self.schema = Schema(columns, cells, tolerance)
        self.model = Model(self.schema, cells, tolerance)
        self.keys = keys_of(self.model, cells, extend, reused)
        self.counters = [key.counter for key in self.keys if key.counter]
        self.model.replayed = True
        self.model.learn(self.counters)
        facts = self.model.facts
        self.next = {
            one: facts.counts(one)[0][-1] + (facts.domains[one].step or 1) for one in self.counters
        }
        """Where each counter goes on."""

    @cached_property
    def statements(self) -> list[Statement]:
        """The keys and the notable rules between fields, shortest first."""
        support = len(self.table.rows)
        keys = [Statement(str(key), key.names, support) for key in self.keys if not key.by_chance]
        return sorted([*keys, *notable.relations(self.model)], key=lambda one: len(one.text))

    def descriptions(self) -> list[Statement]:
        domains, support = self.model.domains, len(self.table.rows)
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
            list(typed_cells(column, table[column.index], records))
            for column in self.schema.columns
        ]


def typed_cells(column: Column, cells: Texts, records: Any) -> Iterator[Any]:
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
