"""The rules and keys that a table shows, with what a user asks on top."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from unseen.expressions.arrays import ignoring_overflow, numbered_cells
from unseen.learning import notable
from unseen.learning.keys import keys_of
from unseen.learning.learner import Learner
from unseen.learning.plain_words import merged
from unseen.learning.text_formulas import text_formulas
from unseen.learning.ties import ties_of
from unseen.model.rules.amending import amended
from unseen.model.rules.keys import Key
from unseen.model.rules.mends import NO_MENDS, Mends, with_audited, with_sums, without_thin_rules
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement, description_of
from unseen.model.rules.text_formula import with_formulas
from unseen.model.rules.ties import Tie
from unseen.model.rules.written import without_other_rows
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.tables.encoders.column import Column, table_column, whole_column
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Kind
from unseen.tables.table import TextTable, chosen


class TableLearner:
    """The columns in `whole`, by their index, are not split."""

    @ignoring_overflow
    def __init__(
        self,
        table: TextTable,
        options: Options,
        whole: Collection[int] = (),
        mends: Mends = NO_MENDS,
    ) -> None:
        self.table, self.options, cells, tolerance = (
            table,
            options,
            table.columns,
            options.tolerance,
        )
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
        self._keys = keys_of(learner, cells, options.extend, reused)
        counters = [key.counter for key in self._keys if key.counter]
        learner.learn(counters)
        self._following = {
            field: learner.counts(field)[0][-1] + (learner.domains[field].step or 1)
            for field in counters
        }
        self.kept_apart = self._kept_apart()
        book = amended(learner, self._conditions(options))
        self._ties, self._near_ties = ties_of(learner, book, self.kept_apart, options.free)
        self._exact, self.learner = learner, learner.stated(options.private)
        self.mend(mends)

    def mend(self, mends: Mends) -> None:
        columns = {column.name: column for column in self._exact.encoder.columns}
        self.mends, self._ties_left = mends, _mended_ties(self._ties, mends, columns)
        self.model = self._model(self.options)

    @property
    def plain_model(self) -> TableModel:
        """Without the conditions that the examples need not meet."""
        options = self.options
        return self._model(replace(options, where=())) if options.where else self.model

    def mended(self, book: Rulebook) -> Rulebook:
        """With the mends that a rules file stores below, and not among its entries."""
        mends, columns = self.mends, {column.name: column for column in book.encoder.columns}
        tied = (column for tie in self._ties_left for column in tie.columns)
        fixed = [
            *tied,
            *(column for key in self._keys if not key.by_chance for column in key.columns),
        ]
        book = without_thin_rules(book) if mends.is_loose else book
        book = with_sums(book, mends.sums, [base for column in fixed for base in column.bases])
        book.near, book.are_ties_apart = [columns[name] for name in mends.near], mends.is_loose
        return book

    def _conditions(self, options: Options) -> Options:
        return with_formulas(without_other_rows(options), self.text_formulas)

    @ignoring_overflow
    def _model(self, options: Options) -> TableModel:
        conditions, columns = self._conditions(options), self._exact.encoder.columns
        by_name = {column.name: column for column in columns}
        ties, mends = self._ties_left, self.mends
        book = amended(with_audited(self.mended(self._exact), mends.conditions), conditions)
        known = {frozenset(key.names) for key in self._keys}
        keys = self._keys + [
            Key(tuple(map(by_name.__getitem__, names)), by_chance=True)
            for names in mends.unique
            if {*names} not in known
        ]
        if ties:
            book = amended(book, Options(together=[tie.names for tie in ties]))
            keys = [key for key in keys if not _is_copied(key, book)]
        return TableModel(
            self.table,
            book,
            keys,
            self._following,
            ties,
            self._near_ties,
            find_closure=lambda: amended(self.learner, conditions),
        )

    def _kept_apart(self) -> set[Column]:
        """A tied column repeats real cells, so one key that is surely a key must stay out."""
        table, found = self.table, self._keys
        keys = [key for key in found if not key.by_chance]
        # With no sure key, days that never repeat may well be what tells the rows apart.
        days = [
            key
            for key in found
            if len(key.columns) < 2 and any(base.kind is Kind.DAY for base in key.columns[0].bases)
        ]
        numbered = [key for key in keys if key.counter] or keys[:1] or days[:1]
        pairs = (key for key in keys if len(key.columns) > 1)
        return {
            max(key.columns, key=lambda column: len({*table.columns[column.index]}))
            for key in [*numbered, *pairs]
        }

    @cached_property
    def statements(self) -> list[Statement]:
        """The keys, and then the notable rules between fields."""
        support = len(self.table.rows)
        keys = [Statement(str(key), key.names, support) for key in self._plain_keys()]
        return [
            *keys,
            *(formula.statement for formula in self.text_formulas),
            *merged(self.relations),
        ]

    def _plain_keys(self) -> Iterable[Key]:
        """A key of an id and a date says all that one of the id's name and that date does."""
        found: dict[frozenset[bytes], Key] = {}
        for key in (key for key in self.model.keys if not key.by_chance):
            cells = (numbered_cells(self.table.columns[own.index]).tobytes() for own in key.columns)
            found.setdefault(
                frozenset(cells if len(key.columns) > 1 else [key.names[0].encode()]), key
            )
        return found.values()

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


def _mended_ties(
    learnt: Sequence[Tie], mends: Mends, columns: Mapping[str | None, Column]
) -> list[Tie]:
    unique = {name for [name, *others] in mends.unique if not others}
    added = (
        Tie(columns[first], tuple(columns[name] for name in rest)) for first, *rest in mends.ties
    )
    left = (
        replace(tie, inputs=tuple(column for column in tie.inputs if column.name not in unique))
        for tie in [*learnt, *added]
        if tie.follower.name not in unique
        if not (tie.is_predicted and tie.follower.name in mends.lifted)
    )
    return [tie for tie in left if tie.inputs]


def _is_copied(key: Key, book: Rulebook) -> bool:
    """Whether its cells are those of real rows, or are computed from such."""
    tied = {base for group in book.together for column in group for base in column.bases}
    plan = Plan(book)
    bases = [base for column in key.columns for base in column.bases if base is not column.form]
    return bool(bases) and tied >= plan.needed_for(bases) - plan.solved
