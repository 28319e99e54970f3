"""The rules of a table, and its keys."""

from collections.abc import Callable, Sequence
from typing import Any

from unseen.records.fields import Field
from unseen.records.pieces import Texts
from unseen.records.schema import Schema
from unseen.rulebook.keys import Key
from unseen.rulebook.plan import Plan
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.ties import Tie
from unseen.text_table import TextTable

_FLOAT_DIGITS = 17


class RowBook:
    table: TextTable
    """The examples, or the generated rows that stand for them."""
    book: Rulebook
    keys: list[Key]
    next: dict[Field, float]
    """Where each counter goes on."""
    ties: Sequence[Tie] = ()
    near_ties: Sequence[Tie] = ()
    known: Callable[[Sequence[str]], set[str]] | None = None
    """Where the examples are not at hand, those of some ledger entries that stand for them."""
    may_meet_examples = False
    """Whether a counter begins below the examples, and so may run into them."""

    @property
    def schema(self) -> Schema:
        return self.book.schema

    @property
    def closure(self) -> Rulebook:
        """What `guard` goes by."""
        return self.book

    @property
    def counters(self) -> list[Field]:
        return [key.counter for key in self.keys if key.counter]

    @property
    def overlong(self) -> list[str]:
        """The columns of a formula that have more digits than any float."""
        fields = (field for rule in self.book.active if rule.target for field in rule.bases)
        places = sorted({field.column for field in fields if field.digits > _FLOAT_DIGITS})
        return [self.table.names[at] for at in places]

    @property
    def only_keys_vary(self) -> bool:
        """Whether the rest of a new row is that of one real row."""
        fixed = {column for group in self.book.together for column in group}
        fixed.update(column for key in self.keys for column in key.columns)
        solved = Plan(self.book).solved
        free = (base for one in self.schema.columns if one not in fixed for base in one.bases)
        return len(self.book.together) == 1 and not any(
            base not in solved and self.book.distinct(base) > 1 for base in free
        )

    def key_beside(self, spent: Sequence[Key]) -> Key | None:
        """One that keeps rows apart, so that these may repeat. None if they must stay unique."""
        return None

    def reusing(self, keys: Sequence[Key]) -> "RowBook | None":
        """Learnt again, with the columns of these keys free to repeat. None if a file has them."""
        return None

    def typed(self, table: Sequence[Texts]) -> list[list[Any]]:
        """Blanks as None, numbers as numbers and dates in ISO form, whatever their spelling."""
        records, columns = self.schema.read(table)[0], []
        for cell in self.book.names.columns.values():
            values = cell.value(records).cells()
            if cell.number and cell.number.field.places:
                values = [None if one is None else float(one) for one in values]
            columns.append(values)
        return columns
