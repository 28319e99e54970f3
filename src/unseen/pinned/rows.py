"""The rules of a table, from its starts and what is stated."""

import json
from collections.abc import Iterator, Sequence
from itertools import permutations

from unseen.messages import quoted
from unseen.pinned.editing import EditedModel
from unseen.pinned.fingerprints import Fingerprints
from unseen.pinned.stated import Mistake, Stated, limits_of, named_pieces, written
from unseen.records.column import Column, table_column, whole_column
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
        columns = [_column(starts, at, own, learnt) for at, own in enumerate(cells)]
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
        self._learnt = learnt

    def check_counters(self) -> None:
        """Before rows are made. `guard` has no use for `next`, and so takes any."""
        for name, piece in self.pieces.items():
            if (counter := piece.fields[0]) not in self.next:
                continue
            real = limits_of(name, self._learnt.fields.get(name, {}), piece)
            first, lowest = self.next[counter], self.model.limits.get(counter, real).low
            if real.next is None or first >= max(real.next, lowest):
                continue
            if first < lowest or first >= real.low:
                fault = "is below from" if first < lowest else "would give keys of real rows"
                least = json.dumps(written(piece, max(real.next, lowest)))
                raise Mistake(f"in {quoted(name)}, next {fault}; give next = {least}", name, "next")
            self.may_meet_examples = True

    def reusing(self, keys: Sequence[Key]) -> None:
        """Its keys are those of its file."""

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


def _column(starts: TextTable, index: int, cells: Sequence[str], learnt: Stated) -> Column:
    """A word or a number that is all of its cell is read whole, so an edit needs no new layout."""
    name, column = starts.names[index], table_column(starts, index, cells, 0, learnt.exponents)
    if "words" in learnt.fields.get(name, {}) and column.layouts:
        return whole_column(name, index, cells)
    if isinstance(column.scalar, Number) and len(column.pieces) == 1:
        column.take_whole()
    return column
