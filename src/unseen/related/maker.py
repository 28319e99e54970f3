"""What one table needs from batch to batch: its samplers, its counters, and the keys in use."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from unseen.expressions.arrays import Array
from unseen.records.fields import Field
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.related.database_rules import DatabaseRules
from unseen.related.keys import Names
from unseen.related.tables import Cells, marks
from unseen.rulebook.rulebook import Rulebook
from unseen.sampling.sampler import Sampler
from unseen.sampling.steering import steered
from unseen.sampling.widths import Widths

_VARIED = 0.5  # of the real rows; where fewer differ, a new row may well equal one


class Destination(Protocol):
    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        """Those that it holds already."""

    def last_used(self, table: str, column: str) -> int | None:
        """The last value that a sequence has given out."""

    def accepts(self, table: str, cells: Cells) -> Array:
        """Which rows keep the declared types and checks."""


class Maker:
    def __init__(self, rules: DatabaseRules, name: str, destination: Destination) -> None:
        self.table = table = rules.tables[name]
        self._rules, self.destination = rules, destination
        self.real = rules.real.rows.cells[name]
        self.real_texts = {
            given: given.cells(rules.real.rows)
            for given, column in table.givens.items()
            if not isinstance(column.scalar, Number | Moment)
        }
        """The givens that are passed on as text. A plain quantity needs no spelling."""
        self.widths = Widths()
        self._used: dict[Names, set[str | None]] = {}
        self.counting = [str(counter.column.name) for counter in table.keys.counters]
        self._pass_existing_rows()

    @cached_property
    def free(self) -> Sampler:
        return self._sampler(self._rules.held)

    @cached_property
    def careful(self) -> Sampler:
        """It also keeps the template's cells wherever another row depends on them."""
        return self._sampler(self._rules.held | self._rules.shared)

    @cached_property
    def donors(self) -> Rulebook:
        """Its records are the real rows that meet the conditions, or new ones if those are few."""
        return steered(self.table.book) if self.table.steered else self.table.book

    @cached_property
    def contents(self) -> tuple[Names, set[tuple[str, ...]]]:
        """The columns beside keys and links, with what they hold in the real rows."""
        table = self.table
        names = [*table.own, *table.inherited]
        names = [one for one in names if (one,) not in table.keys.all and one not in self.counting]
        real = set(zip(*(self.real[name].tolist() for name in names), strict=True))
        return (*names,), real if len(real) >= _VARIED * table.size else set()

    def used(self, key: Names) -> set[str | None]:
        if key not in self._used:
            existing = self.destination.cells(self.table.name, key)
            self._used[key] = {*folded(self.real, key), *folded(existing, key)} - {None}
        return self._used[key]

    def keys_to_check(self, fixed: Collection[str]) -> list[Names]:
        """A new parent makes a key new, if the rest of the key is the template's."""
        table = self.table
        growing = [{*link.columns} for link in table.links if link.parent not in fixed]
        free = {name for name in table.own if table.profiles[name] not in self._rules.held}
        return [
            key
            for key in table.keys.drawn
            if free & {*key} or not any(columns <= {*key} for columns in growing)
        ]

    def counted(self, templates: Array, copies: Array) -> dict[Field, Array]:
        return {one.field: one.values(templates, copies) for one in self.table.keys.counters}

    def _sampler(self, held: Collection[object]) -> Sampler:
        table = self.table
        keyed = [table.profiles[key[0]] for key in table.keys.drawn if not key[1:]]
        moving = [*keyed, *table.steered]
        kept = [one for one in table.profiles.values() if one in held and one not in moving]
        counters = [counter.field for counter in table.keys.counters]
        return Sampler(table.book, table.fields_of(keyed), [*table.fields_of(kept), *counters])

    def _pass_existing_rows(self) -> None:
        counters, name = self.table.keys.counters, self.table.name
        existing = self.destination.cells(name, self.counting)
        for counter, column in zip(counters, self.counting, strict=True):
            values = counter.column.read(existing[column].tolist()).arrays[counter.field]
            last = self.destination.last_used(name, column)
            highest = np.nanmax([counter.highest, *values, *filter(None, [last])])
            # An id and the number that repeats it stay in step.
            for other in (one for one in counters if np.array_equal(one.real, counter.real, True)):
                other.highest = max(other.highest, highest)


def folded(cells: Cells, key: Names) -> list[str | None]:
    """A database may ignore case and trailing spaces when it compares keys."""
    return [mark and mark.casefold().rstrip(" ") for mark in marks(cells, key)]
