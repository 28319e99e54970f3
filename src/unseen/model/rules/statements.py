"""A rule as it is shown to people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unseen.expressions.printing import sql
from unseen.expressions.tree import joined
from unseen.messages import counted
from unseen.model.rules.exporting import CellNotAtHand, Exporter
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.copies import Copy

TRUSTED = 30  # examples, below which a true rule may be missed


@dataclass(frozen=True)
class Statement:
    text: str
    columns: list[str]
    support: int
    book: Rulebook | None = None
    """None for what one row cannot show, such as a key."""
    rules: Sequence[Rule] = ()
    copy: Copy | None = None
    sql: str | None = None
    """For a rule that is held as SQL, such as a user's."""
    dirt: int = 0
    """How many examples break that SQL."""
    table: str = ""
    """The table that the SQL is about, if it is another than the one that keeps the rule."""

    @property
    def expression(self) -> str | None:
        """For `--rule`."""
        if not self.book or not (self.rules or self.copy):
            return self.sql
        exporter = Exporter(self.book)
        if self.copy:
            return sql(exporter.copy(self.copy))
        try:
            return sql(joined("and", list(map(exporter.rule, self.rules))))
        except CellNotAtHand:
            return None

    @property
    def exceptions(self) -> int:
        if not self.book or not self.book.tolerance:
            return self.dirt + sum(rule.exceptions for rule in self.rules)
        return int(np.any([~rule.holds(self.book.examples) for rule in self.rules], axis=0).sum())

    def to_dict(self) -> dict[str, Any]:
        said = {"rule": self.text, "columns": self.columns, "support": self.support}
        return said | {"expression": self.expression, "exceptions": self.exceptions}

    def __str__(self) -> str:
        if dirt := self.dirt + sum(rule.exceptions for rule in self.rules):
            return f"{self.text} (but for {counted(dirt, 'example')}; new rows keep it)"
        return self.text + (f" (only {self.support} examples)" if self.support < TRUSTED else "")


def statement_of(book: Rulebook, rule: Rule) -> Statement:
    names = (book.encoder.columns[index].name for index in rule.columns)
    return Statement(
        rule.text, [name for name in names if name is not None], rule.support, book, [rule]
    )


def statement_of_copy(book: Rulebook, column: Column, copy: Copy) -> Statement:
    sources = {part.source for part in copy.parts}
    own = (other for other in book.encoder.columns if other is column or sources & {*other.pieces})
    is_a_part = copy.name == column.name and any(
        len(own.pieces) > 1 for own in column.layouts.values()
    )
    return Statement(
        f"a part of {copy}" if is_a_part else str(copy),
        [other.name for other in own if other.name],
        book.records.count,
        book,
        copy=copy,
    )


def description_of(book: Rulebook, column: Column) -> Statement:
    """Its expression has the range, the values or the characters of each piece."""
    domains = book.domains

    def describes(rule: Rule) -> bool:
        if rule.family is Family.WRITTEN:
            return False
        field = rule.fields[0]
        listed = rule.family is Family.SEEN and len(rule.fields) == 1 and not field.is_view
        listed = listed and field in domains and domains[field].values is not None
        return field.column == column.index and (
            listed or rule.family in (Family.RANGE, Family.ALPHABET)
        )

    names, rules = [column.name] if column.name else [], list(filter(describes, book.active))
    return Statement(column.describe(domains), names, book.records.count, book, rules)
