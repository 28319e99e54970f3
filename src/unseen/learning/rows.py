"""The rules and keys that a table shows, with what a user asks on top."""

from collections.abc import Collection, Sequence
from functools import cached_property

from unseen.expressions.arrays import ignoring_overflow
from unseen.learning import notable
from unseen.learning.keys import keys_of
from unseen.learning.learner import Learner
from unseen.learning.text_formulas import text_formulas
from unseen.learning.ties import ties_of
from unseen.model.rules.amending import amended
from unseen.model.rules.keys import Key
from unseen.model.rules.rule import LISTS
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement, description_of
from unseen.model.rules.text_formula import with_formulas
from unseen.model.rules.ties import Tie
from unseen.model.rules.written import without_other_rows
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.tables.encoders.column import table_column, whole_column
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Kind
from unseen.tables.table import TextTable, chosen


class TableLearner:
    """The columns in `whole`, by their index, are not split."""

    @ignoring_overflow
    def __init__(self, table: TextTable, options: Options, whole: Collection[int] = ()) -> None:
        self.table, self.options, cells, tolerance = (
            table,
            options,
            table.columns,
            options.tolerance,
        )
        on_single_rows = without_other_rows(options)
        columns = [
            whole_column(table.names[at], at, own)
            if at in whole
            else table_column(table, at, own, tolerance)
            for at, own in enumerate(cells)
        ]
        self.text_formulas, columns = text_formulas(columns, cells, options)
        self.learner = learner = Learner.of(Encoder(columns, cells, tolerance), cells, tolerance)
        repeating = options.reuse, *options.together
        reused = {at for names in repeating for at in chosen(table.names, names, table.source)}
        keys = keys_of(learner, cells, options.extend, reused)
        counters = [key.counter for key in keys if key.counter]
        learner.learn(counters)
        following = {
            field: learner.counts(field)[0][-1] + (learner.domains[field].step or 1)
            for field in counters
        }
        conditions = with_formulas(on_single_rows, self.text_formulas)
        book = amended(learner, conditions)
        ties, near_ties = self._ties(book, keys)
        if ties:
            book = amended(book, Options(together=[tie.names for tie in ties]))
            together = {column for group in book.together for column in group}
            keys = [key for key in keys if not together >= {*key.columns}]
        self.learner = learner.stated(options.private)
        self.model = TableModel(
            table,
            book,
            keys,
            following,
            ties,
            near_ties,
            find_closure=lambda: amended(self.learner, conditions),
        )

    def _ties(self, book: Rulebook, found: Sequence[Key]) -> tuple[list[Tie], list[Tie]]:
        """A tied column repeats real cells, so one key that is surely a key must stay out."""
        table, keys = self.table, [key for key in found if not key.by_chance]
        # With no sure key, days that never repeat may well be what tells the rows apart.
        days = [
            key
            for key in found
            if len(key.columns) < 2 and any(base.kind is Kind.DAY for base in key.columns[0].bases)
        ]
        numbered = [key for key in keys if key.counter] or keys[:1] or days[:1]
        pairs = (key for key in keys if len(key.columns) > 1)
        apart = {
            max(key.columns, key=lambda column: len({*table.columns[column.index]}))
            for key in [*numbered, *pairs]
        }
        return ties_of(self.learner, book, apart, self.options.free)

    @cached_property
    def statements(self) -> list[Statement]:
        """The keys, and then the notable rules between fields."""
        support = len(self.table.rows)
        keys = [
            Statement(str(key), key.names, support) for key in self.model.keys if not key.by_chance
        ]
        return [*keys, *(formula.statement for formula in self.text_formulas), *self.relations]

    @property
    def relations(self) -> list[Statement]:
        """A formula whose result is tied is left out. It is mostly the true one in reverse."""
        tied = {base for tie in self.model.ties for column in tie.columns for base in column.bases}
        return [
            said
            for said in notable.relations(self.learner)
            if not any(rule.target in tied and rule.family not in LISTS for rule in said.rules)
        ]

    def descriptions(self) -> list[Statement]:
        return [description_of(self.learner, column) for column in self.learner.encoder.columns]
