"""The rules of a table, from its starts and what is stated."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from unseen.pinned.editing import EditedModel
from unseen.pinned.fingerprints import Fingerprints
from unseen.pinned.stated import Stated, named_pieces
from unseen.records.column import Column, column_for, whole_column
from unseen.records.fields import QUANTITIES
from unseen.records.numbers import Number
from unseen.records.schema import Schema
from unseen.rules.keys import Key
from unseen.rules.model import Model
from unseen.rules.rows import RowRules
from unseen.text_table import TextTable


class PinnedRows(RowRules):
    model: EditedModel

    def __init__(
        self, starts: TextTable, learnt: Stated, stated: Stated, real: Fingerprints
    ) -> None:
        self.table, self.known, cells = starts, real.among, starts.columns
        columns = [_column(name, at, cells[at], learnt) for at, name in enumerate(starts.names)]
        self.schema = Schema(columns, cells, 0)
        self.unedited = Model(self.schema, cells, 0)
        self.unedited.typical = learnt.typical
        keys = {str(key): key for key in self._possible_keys({*learnt.rules, *stated.rules})}
        self.unedited.learn(
            [key.counter for text, key in keys.items() if key.counter and text in learnt.rules]
        )
        self.keys = [keys[text] for text in dict.fromkeys(stated.rules) if text in keys]
        self.counters = [key.counter for key in self.keys if key.counter]
        self.pieces = dict(named_pieces(self.unedited))
        self.model = EditedModel(self.unedited, self.pieces, learnt, stated)
        self.understood = {*keys, *self.model.understood}
        self.next = {one: self.model.facts.span(one)[1] + one.unit for one in self.counters}
        for one, limits in self.model.limits.items():
            if limits.next is not None and one in self.next:
                self.next[one] = limits.next

    def _possible_keys(self, texts: set[str]) -> Iterator[Key]:
        columns, facts = self.schema.columns, self.unedited.facts
        named = [column for column in columns if any(str(column.name) in text for text in texts)]
        for column in named:
            fields = [one for one in reversed(column.bases) if one.kind in QUANTITIES]
            counter = max(fields, key=facts.distinct, default=None)
            yield from (
                key for key in (Key((column,)), Key((column,), counter)) if str(key) in texts
            )
        yield from (Key(pair) for pair in permutations(named, 2) if str(Key(pair)) in texts)


def _column(name: str, index: int, cells: Sequence[str], learnt: Stated) -> Column:
    """A word or a number that is all of its cell is read whole, so an edit needs no new layout."""
    column = column_for(name, index, cells, 0)
    if "words" in learnt.fields.get(name, {}) and column.layouts:
        return whole_column(name, index, cells)
    if isinstance(column.scalar, Number) and len(column.pieces) == 1:
        column.take_whole()
    return column
