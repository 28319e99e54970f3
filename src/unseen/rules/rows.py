"""The rules of a table, and its keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from unseen.records.codes import Code
from unseen.records.column import Column, table_column
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.records.pieces import Texts, Words
from unseen.records.schema import Schema
from unseen.rules import notable
from unseen.rules.keys import Key, keys_of
from unseen.rules.model import Model
from unseen.rules.notable import Statement
from unseen.rules.replay import count_of_evidence
from unseen.text_table import OPAQUE, TextTable

_MANY_WORDS = 30
_FLOAT_DIGITS = 17


class RowRules:
    known: Callable[[Sequence[str]], set[str]] | None = None
    """Where the examples are not at hand, those of some ledger entries that stand for them."""
    may_meet_examples = False
    """Whether a counter begins below the examples, and so may run into them."""

    def __init__(
        self, table: TextTable, tolerance: int, extend: bool, reused: Collection[int]
    ) -> None:
        self.table, cells = table, table.columns
        self._extend, self._reused = extend, reused
        columns = [table_column(table, at, own, tolerance) for at, own in enumerate(cells)]
        self.schema = Schema(columns, cells, tolerance)
        self.model = Model(self.schema, cells, tolerance)
        self.keys = keys_of(self.model, cells, extend, reused)
        self.counters = [key.counter for key in self.keys if key.counter]
        self.model.evidence = count_of_evidence(self.model.facts, self.counters)
        self.model.learn(self.counters)
        facts = self.model.facts
        self.next = {
            one: facts.counts(one)[0][-1] + (facts.domains[one].step or 1) for one in self.counters
        }
        """Where each counter goes on."""

    def reusing(self, keys: Sequence[Key]) -> "RowRules | None":
        """Learnt again, with the columns of these keys free to repeat."""
        reused = [*self._reused, *(column.index for key in keys for column in key.columns)]
        return RowRules(self.table, self.model.facts.tolerance, self._extend, reused)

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

    @property
    def overlong(self) -> list[str]:
        """The columns of a formula that have more digits than any float."""
        fields = (one for rule in self.model.rules if rule.target for one in rule.fields)
        places = sorted({one.column for one in fields if one.digits > _FLOAT_DIGITS})
        return [self.table.names[at] for at in places]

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
