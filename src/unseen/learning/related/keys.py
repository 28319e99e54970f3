"""Finding a table's keys, and which of them count on."""

import collections
import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.learning.keys import keys_of
from unseen.learning.learner import Learner
from unseen.model.related.keys import KeyColumns, KeyCounter, TableKeys
from unseen.tables.dataset import ForeignKey, TableSchema
from unseen.tables.encoders.column import Column, is_blank
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.linked import Rows, is_unique
from unseen.tables.profile import quantity_of
from unseen.tables.table import NULL, OPAQUE

_OF_A_THING = re.compile(r"slug$|(company|organi[sz]ation|brand|product|project|team)_?name$")
_CROWDED = 0.3  # a declared key becomes a counter once it would fill this share of its values
_IDENTIFIER = 7  # digits, from which a sparse key is drawn and not counted
_COLLISIONS = 4  # a key is no accident if chance would have made this many repeats
_DENSE = 0.02  # with more expected repeats for each row than this, a key is dense
_TALLIED = 10_000  # how many rows are sampled to estimate repeats


class KeyFinder:
    def __init__(
        self,
        rows: Rows,
        schema: TableSchema,
        model: Learner,
        cells: Sequence[Sequence[str]],
        growing: Sequence[ForeignKey],
        scale: float,
        following: Collection[str],
        numbering: Collection[str],
    ) -> None:
        """`following` names the columns that go on from the previous row, and so are no counters.

        `numbering` names those that number the parents, which are counters too.
        """
        self._cells, self._model, self._schema = rows.cells[schema.name], model, schema
        self._columns = {str(column.name): column for column in model.encoder.own[1:]}
        self.enough_up_to = math.inf
        """The scale from which one more key would have to count on."""
        self.declared = list(dict.fromkeys(schema.keys))
        primary = next(iter(self.declared), ())
        found = [key for key in keys_of(model, cells, False, (), primary) if not key.by_chance]
        counting = {
            key.names[0]: [key.counter]
            for key in found
            if key.counter and key.counter.kind is Kind.NUMBER
        }
        for key in self.declared:
            if counting.keys().isdisjoint(key) and not any(
                {*foreign_key.columns} <= {*key} for foreign_key in growing
            ):
                counting |= self._counter_in(key, scale)
        counting |= {
            name: _countable(self._columns[name]) for name in numbering if name in self._columns
        }
        counting = {name: own for name, own in counting.items() if name not in following}
        self.counters = [
            KeyCounter(
                self._columns[name], field, model.records[field], model.domains[field].step or 1
            )
            for name, own in counting.items()
            for field in own
        ]
        # An amount or a time that happens not to repeat is no key, nor a date that seems to count.
        amounts = (
            key
            for key in found
            if key.counter or (len(key.columns) <= 1 and _is_a_measure(key.columns[0]))
        )
        skipped = [key for key in amounts if key.names[0] not in counting]
        learnt = [tuple(key.names) for key in found if key not in skipped]
        learnt += [
            key
            for foreign_key in schema.foreign_keys
            for key in self._with_foreign_key(foreign_key)
        ]
        self.all = list(self.declared)
        for key in sorted(learnt, key=len):
            if not any({*other} <= {*key} for other in self.all):
                self.all.append(key)
        self._drawn = [key for key in self.all if counting.keys().isdisjoint(key)]
        self._drawn += (key for key in schema.partial_keys if key not in self.all)

    def found(self) -> TableKeys:
        # An application takes addresses and the names of things to be unique, declared or not.
        addresses = (
            key
            for key in self.all
            if len(key) < 2 and all("@" in cell or cell == NULL for cell in self._cells[key[0]])
        )
        names = (key for key in self.all if len(key) < 2 and _OF_A_THING.search(key[0].casefold()))
        texts = {key: self._text_in(key) for key in [*self.declared, *addresses, *names]}
        return TableKeys(
            declared=self.declared,
            all=self.all,
            drawn=self._drawn,
            counters=self.counters,
            evident=[key for key in self.all if self._is_evident(key)],
            dense=[key for key in self._drawn if self._is_dense(key)],
            texts={key: name for key, name in texts.items() if name is not None},
        )

    def _text_in(self, key: KeyColumns) -> str | None:
        """The column that could take numbers, as acme-2 does."""
        if key in self._schema.partial_keys or key not in self._drawn:
            return None
        own = (name for name in key if name in self._columns)
        texts = [name for name in own if _takes_a_number(self._columns[name], self._cells[name])]
        return max(texts, key=lambda name: len({*self._cells[name]}), default=None)

    def _is_dense(self, key: KeyColumns) -> bool:
        return self._collisions(key) > _DENSE * len(self._cells[key[0]])

    def _is_evident(self, key: KeyColumns) -> bool:
        is_foreign_key = any(
            key == foreign_key.columns for foreign_key in self._schema.foreign_keys
        )
        return is_foreign_key or len(key) <= 1 or self._collisions(key) >= _COLLISIONS

    def _counter_in(self, key: KeyColumns, scale: float) -> dict[str, list[Field]]:
        """A column has a counter for each of its layouts."""
        model, room, counters = self._model, 1.0, dict[str, list[Field]]()
        for name in key:
            own = _countable(self._columns[name]) if name in self._columns else []
            if own and all(map(model.distinct, own)):
                counters[name] = own
                room *= max(map(self._steps, own))
                if key == self.declared[0] == (name,) and _is_short_number(self._columns[name]):
                    return counters
            else:
                room *= len(set(self._cells[name].tolist()))
        if not counters:
            return {}
        if scale < (crowded := _CROWDED * room / model.records.count - 1):
            self.enough_up_to = min(self.enough_up_to, crowded)
            return {}
        name = max(counters, key=lambda name: model.distinct(counters[name][0]))
        fits = all(
            model.ceiling(field) - model.span(field)[1] > model.width(field)
            for field in counters[name]
        )
        return {name: counters[name]} if fits else {}

    def _steps(self, field: Field) -> float:
        facts = self._model
        return facts.width(field) / (facts.domains[field].step or 1) + 1

    def _with_foreign_key(self, foreign_key: ForeignKey) -> list[KeyColumns]:
        """The keys that include this foreign key: alone, or with one more foreign key or column."""
        others = [other.columns for other in self._schema.foreign_keys if other != foreign_key]
        options = [(), *others, *((name,) for name in self._columns)]
        keys = (tuple(dict.fromkeys([*foreign_key.columns, *other])) for other in options)
        return [
            key
            for key in keys
            if (key == foreign_key.columns or self._collisions(key) >= _COLLISIONS)
            and is_unique(self._cells, key)
            if len(self._cells[key[0]]) > _COLLISIONS
        ]

    def _collisions(self, key: KeyColumns) -> float:
        """How many pairs of rows would share it, if its columns were independent."""
        count = len(self._cells[key[0]])
        return count**2 / 2 * math.prod(self._alike(name, count) for name in key)

    def _alike(self, name: str, count: int) -> float:
        tally = collections.Counter(self._cells[name][:: 1 + count // _TALLIED].tolist())
        pairs = sum(count * (count - 1) for cell, count in tally.items() if cell != NULL)
        return pairs / tally.total() ** 2


def _countable(column: Column) -> list[Field]:
    """The whole number or moment of each layout, if that is all that varies in it."""
    layouts = [[piece for piece in own.pieces if piece.fields] for own in column.layouts.values()]
    pieces = (
        [column.scalar] if column.scalar else [own[0] if len(own) == 1 else None for own in layouts]
    )
    fields = [
        piece.field
        for piece in pieces
        if isinstance(piece, Number | Moment) and not piece.field.places
    ]
    has_stray_words = not all(map(is_blank, column.blanks))  # those would come in every copy
    return fields if len(fields) == len(pieces) and not has_stray_words else []


def _takes_a_number(column: Column, cells: Array) -> bool:
    plain = all(cell == NULL or not cell.startswith(OPAQUE) for cell in cells.tolist())
    return (
        plain
        and any(map(str.isalpha, "".join(cells[cells != np.array(NULL, object)])))
        and not any(isinstance(piece, Moment) for piece in column.pieces)
    )


def _is_a_measure(column: Column) -> bool:
    quantity = quantity_of(column)
    return _is_short_number(column) or bool(quantity and quantity.kind is Kind.SECOND)


def _is_short_number(column: Column) -> bool:
    """Too short to be the number of an account or a card."""
    [piece, *others] = column.pieces
    plain = isinstance(piece, Number) and not others and not piece.notation.width
    return plain and isinstance(piece, Number) and piece.width < _IDENTIFIER
