"""The rules and keys that a table shows, with what a user asks on top."""

from collections.abc import Collection, Sequence
from functools import cached_property

from unseen.expressions.arrays import ignoring_overflow
from unseen.learning import notable
from unseen.learning.keys import keys_of
from unseen.learning.model import Model
from unseen.learning.replay import count_before_output, count_of_evidence
from unseen.learning.text_formulas import text_formulas, with_formulas
from unseen.learning.ties import ties_of
from unseen.records.column import table_column, whole_column
from unseen.records.schema import Schema
from unseen.rulebook.amending import amended
from unseen.rulebook.keys import Key
from unseen.rulebook.rows import RowBook
from unseen.rulebook.rule import LISTS
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.statements import Statement, description_of
from unseen.rulebook.ties import Tie
from unseen.text_table import Asked, TextTable, chosen


class RowRules(RowBook):
    """By index, the columns in `reused` are no keys, and those in `whole` are not split."""

    @ignoring_overflow
    def __init__(
        self,
        table: TextTable,
        tolerance: int,
        extend: bool,
        reused: Collection[int],
        asked: Asked = Asked(),  # noqa: B008
        whole: Collection[int] = (),
    ) -> None:
        self.table, self.asked, cells = table, asked, table.columns
        self._extend, self._reused, self._whole = extend, reused, whole
        columns = [
            whole_column(table.names[at], at, own)
            if at in whole
            else table_column(table, at, own, tolerance)
            for at, own in enumerate(cells)
        ]
        self.text_formulas, columns = text_formulas(columns, cells, asked)
        self.model = model = Model.of(Schema(columns, cells, tolerance), cells, tolerance)
        tied = (at for names in asked.together for at in chosen(table.names, names, table.source))
        self.keys = keys_of(model, cells, extend, {*reused, *tied})
        model.evidence = count_of_evidence(model, self.counters)
        model.learn(self.counters)
        model.real_count = count_before_output(model, model.evidence)
        self.next = {
            field: model.counts(field)[0][-1] + (model.domains[field].step or 1)
            for field in self.counters
        }
        self.book = amended(model.without_output(), with_formulas(asked, self.text_formulas))
        self.ties, self.near_ties = self._ties()
        if self.ties:
            self.book = amended(self.book, Asked(together=[tie.names for tie in self.ties]))
            together = {column for group in self.book.together for column in group}
            self.keys = [key for key in self.keys if not together >= {*key.columns}]

    def _ties(self) -> tuple[list[Tie], list[Tie]]:
        """A tied column repeats real cells, so one key that is surely a key must stay out."""
        table, keys = self.table, [key for key in self.keys if not key.by_chance]
        numbered = [key for key in keys if key.counter] or keys[:1]
        pairs = (key for key in keys if len(key.columns) > 1)
        apart = {
            max(key.columns, key=lambda column: len({*table.columns[column.index]}))
            for key in [*numbered, *pairs]
        }
        return ties_of(self.model.trusted_model, self.book, apart, self.asked.free)

    @cached_property
    def closure(self) -> Rulebook:
        return amended(self.model.settled(), with_formulas(self.asked, self.text_formulas))

    def key_beside(self, spent: Sequence[Key]) -> Key | None:
        if any(key.counter or len(key.columns) > 1 for key in spent):
            return None
        names = {key.names[0] for key in spent}
        others = (key for key in self.keys if key.identifies and names.isdisjoint(key.names))
        return next(others, None)

    def reusing(self, keys: Sequence[Key]) -> "RowRules":
        return self.again(reused=[column.index for key in keys for column in key.columns])

    def again(
        self, reused: Collection[int] = (), whole: Collection[int] = (), asked: Asked | None = None
    ) -> "RowRules":
        """Learnt again, with further such columns or with other conditions."""
        return RowRules(
            self.table,
            self.model.tolerance,
            self._extend,
            [*self._reused, *reused],
            self.asked if asked is None else asked,
            [*self._whole, *whole],
        )

    @cached_property
    def statements(self) -> list[Statement]:
        """The keys, and then the notable rules between fields."""
        support = len(self.table.rows)
        keys = [Statement(str(key), key.names, support) for key in self.keys if not key.by_chance]
        return [*keys, *(formula.statement for formula in self.text_formulas), *self.relations]

    @property
    def relations(self) -> list[Statement]:
        """A formula whose result is tied is left out. It is mostly the true one in reverse."""
        tied = {base for tie in self.ties for column in tie.columns for base in column.bases}
        return [
            said
            for said in notable.relations(self.model)
            if not any(rule.target in tied and rule.family not in LISTS for rule in said.rules)
        ]

    def descriptions(self) -> list[Statement]:
        model = self.model
        return [
            description_of(model, column, model.enforced_domains) for column in self.schema.columns
        ]
