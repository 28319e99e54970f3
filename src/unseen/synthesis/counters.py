"""The keys that count on."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array, keep_nulls
from unseen.model.rules.keys import Key
from unseen.model.rules.rule import Family
from unseen.model.table import TableModel
from unseen.parts import Part
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.table import Row, columns_of
from unseen.theory.languages.protocols import Bookmarks


class Counters:
    """Each goes on from the largest value that is shown or has been issued."""

    def __init__(
        self, rules: TableModel, shown: Sequence[Row], marks: Bookmarks, part: Part
    ) -> None:
        self._marks, self._domains, self._stride = marks, rules.book.domains, 1
        self.columns = [key.columns[0] for key in rules.keys if key.counter]
        others = list(set(shown) - set(rules.table.rows)) if self.columns else []
        records, _ = rules.encoder.read(columns_of(others, len(rules.table.names)))
        self.following = {
            field: np.nanmax(
                [
                    first,
                    marks.get(f"counter {field.name}", -np.inf),
                    *records[field] + self._step(field),
                ]
            )
            for field, first in rules.next.items()
        }
        for field, first in rules.next.items() if part.total > 1 else ():
            step = self._step(field)
            self.following[field] = first + step * part.first_turn(
                np.ceil((self.following[field] - first) / step)
            )
        book, self._stride = rules.book, part.total
        # A row that got its number only at the end would have to be checked again.
        tied = {
            at
            for rule in book.active + book.likely
            if rule.check or rule.target or rule.family is Family.WRITTEN
            for at in rule.columns
        }
        tied |= {column.index for column, _ in rules.encoder.copies}
        # A date that counts on may have to skip weekends, which only reading it back can tell.
        plain = all(
            field.kind is Kind.NUMBER and field.column not in tied for field in self.following
        )
        plain &= all(len(column.layouts) == 1 and not column.strays for column in self.columns)
        self.can_renumber = (
            bool(self.columns) and plain and not (book.filters or rules.may_meet_examples)
        )

    def values(self, records: Records, steps: Array | None = None) -> dict[Field, Array]:
        """By default the records take the next values in turn."""
        steps = np.arange(records.count) if steps is None else steps
        return {
            field: keep_nulls(first + self._step(field) * steps, records[field])
            for field, first in self.following.items()
        }

    def cells(self, records: Records, steps: Array | None = None) -> dict[int, Sequence[str]]:
        """By the index of each column that counts."""
        numbered = records.changed(self.values(records, steps))
        return {column.index: column.format(numbered) for column in self.columns}

    def advance(self, count: int) -> None:
        for field in self.following:
            self.following[field] += count * self._step(field)
            self._marks[f"counter {field.name}"] = int(self.following[field])

    def is_spent(self, key: Key) -> bool:
        counter = key.counter
        return counter is not None and self.following[counter] > self._domains[counter].high

    def _step(self, field: Field) -> float:
        return (self._domains[field].step or 1) * self._stride
