"""The rules of a table whose rows stand alone, and its keys."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from unseen.findings import Cause, Finding
from unseen.model.rules.keys import Key
from unseen.model.rules.plan import Plan
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.ties import Tie
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field
from unseen.tables.encoders.pieces import Strings
from unseen.tables.table import TextTable

_FLOAT_DIGITS = 17


@dataclass(frozen=True, eq=False)
class TableModel:
    table: TextTable
    """The examples, or the seed rows that stand for them."""
    book: Rulebook
    """What new rows keep."""
    keys: Sequence[Key] = ()
    next: Mapping[Field, float] = field(default_factory=dict)
    """Where each counter goes on."""
    ties: Sequence[Tie] = ()
    near_ties: Sequence[Tie] = ()
    find_closure: Callable[[], Rulebook] | None = None
    """Only validating needs the closure, and it may take long to work out."""
    where: Collection[str] = ()
    """The conditions that the examples need not meet."""
    keys_are_stated: bool = False
    may_meet_examples: bool = False
    """Whether a counter begins below the examples, and so may run into them."""

    @property
    def encoder(self) -> Encoder:
        return self.book.encoder

    @cached_property
    def closure(self) -> Rulebook:
        """What a valid row keeps. New rows also keep the rules that are only likely."""
        return self.find_closure() if self.find_closure else self.book

    @property
    def is_lone_counter(self) -> bool:
        """Whether it is one column that counts on, which would have to skip to be marked."""
        return len(self.table.names) == 1 and bool(self.next or self.book.unbounded)

    @property
    def overlong(self) -> list[str]:
        """The columns of a formula that have more digits than any float."""
        bases = (base for rule in self.book.active if rule.target for base in rule.bases)
        places = sorted({base.column for base in bases if base.digits > _FLOAT_DIGITS})
        return [self.table.names[at] for at in places]

    @property
    def only_keys_vary(self) -> bool:
        """Whether the rest of a new row is that of one real row."""
        fixed = {column for group in self.book.together for column in group}
        fixed.update(column for key in self.keys for column in key.columns)
        solved = Plan(self.book).solved
        free = (
            base for column in self.encoder.columns if column not in fixed for base in column.bases
        )
        return len(self.book.together) == 1 and not any(
            base not in solved and self.book.distinct(base) > 1 for base in free
        )

    def key_beside(self, spent: Sequence[Key]) -> Key | None:
        """One that keeps rows apart, so that these may repeat. None if they must stay unique."""
        if self.keys_are_stated or any(key.counter or len(key.columns) > 1 for key in spent):
            return None
        names = {key.names[0] for key in spent}
        others = (key for key in self.keys if key.identifies and names.isdisjoint(key.names))
        return next(others, None)

    def without(self, keys: Collection[Key]) -> "TableModel":
        return replace(self, keys=[key for key in self.keys if key not in keys])

    def key_of(self, finding: Finding) -> Key | None:
        """The key that rows were dropped for, if that is what was found."""
        if finding.kind not in (Cause.USED_KEY, Cause.SPENT_COUNTER):
            return None
        return next(key for key in self.keys if (*key.names,) == finding.columns)

    def typed(self, table: Sequence[Strings]) -> list[list[Any]]:
        """Blanks as None, numbers as numbers and dates in ISO form, whatever their format."""
        records, columns = self.encoder.read(table)[0], []
        for cell in self.book.names.columns.values():
            values = cell.value(records).cells()
            if cell.number and cell.number.field.places:
                values = [None if value is None else float(value) for value in values]
            columns.append(values)
        return columns
