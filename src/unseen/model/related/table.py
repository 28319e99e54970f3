"""The rules of one table among others. Its own columns and the joined ones form one record."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from unseen.expressions.arrays import Array
from unseen.model.related.conditions import columns_in, with_conditions
from unseen.model.related.joins import Join, Source, Total
from unseen.model.related.keys import TableKeys
from unseen.model.related.paths import TreePath
from unseen.model.related.references import Reference
from unseen.model.related.resolving import counterpart, joins_named
from unseen.model.related.series import Series
from unseen.model.related.siblings import SiblingRule
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.amending import amended
from unseen.model.rules.mends import NO_MENDS, Mends, with_audited, with_sums
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement
from unseen.model.rules.text_formula import TextFormula, with_formulas
from unseen.model.rules.ties import Tie
from unseen.options import Options
from unseen.tables.dataset import ForeignKey, TableSchema, trees_in
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import Field
from unseen.tables.profile import Profile


@dataclass(frozen=True)
class TableEvidence:
    """What the examples show beyond the rules. Each part is worked out when it is first asked."""

    relations: Callable[[], Sequence[Statement]]
    """The rules that are worth showing."""
    near_misses: Callable[[], Mapping[str, Array]] = dict
    """The rules that one or two rows alone break, with those rows."""


@dataclass(frozen=True, eq=False)
class RelatedTable:
    real: RelatedTables
    name: str
    own: Mapping[str, Column]
    """The columns that are drawn."""
    joins: Mapping[Join, Column]
    learnt: Rulebook
    keys: TableKeys
    evidence: TableEvidence

    # The columns that are filled in from other rows, beside those of foreign keys.
    paths: Sequence[TreePath]
    references: Sequence[Reference]
    inherited: Mapping[str, Source]

    series: Series | None
    siblings: Sequence[SiblingRule]
    agreeing: Sequence[tuple[Source, Source]]
    """Words that a row's parents share, or that it shares with a parent of its own kind."""
    totalled: Collection[ForeignKey]
    """The foreign keys of the children whose totals it records or caps."""
    text_formulas: Sequence[TextFormula]
    owner: ForeignKey | None = None
    """The foreign key that holds its rows together as families."""
    rising_date: Profile | None = None
    """A date with which the ids rise, where those can be dealt out again at the end."""
    ties: Sequence[Tie] = ()
    near_ties: Sequence[Tie] = ()
    mends: Mends = NO_MENDS
    shared: Mapping[str, ForeignKey] = field(default_factory=dict)
    """The columns in which all the children of one parent have the same cell."""

    options: Options = Options()  # noqa: RUF009
    """A user's conditions and ties for this table."""
    stated: Sequence[Rule | SiblingRule] = ()
    """The learnt rules across rows that a rules file states."""

    @property
    def schema(self) -> TableSchema:
        return self.real.schemas[self.name]

    @property
    def size(self) -> int:
        return self.real.rows.sizes[self.name]

    @property
    def profiles(self) -> Mapping[str, Profile]:
        return self.real.profiles[self.name]

    @property
    def foreign_keys(self) -> Sequence[ForeignKey]:
        return self.schema.foreign_keys

    def with_keys(self, keys: TableKeys) -> "RelatedTable":
        return self if keys is self.keys else replace(self, keys=keys)

    @cached_property
    def book(self) -> Rulebook:
        """What new rows keep: the learnt rules, the conditions, the schema's checks and ties."""
        options = with_formulas(self.options, self.text_formulas)
        tied = [base for tie in self.ties for column in tie.columns for base in column.bases]
        summed = with_sums(self.learnt, self.mends.sums, tied)
        audited = with_audited(summed, self.mends.conditions)
        book = with_conditions(audited, options, self.filters, self.schema)
        return amended(
            book, Options(together=[tie.names for tie in self.ties if not tie.is_joined])
        )

    @cached_property
    def filters(self) -> list[str]:
        """The conditions on columns that are filled in. They can only drop finished rows."""
        others = (name for name in self.schema.columns if not self.learnt.names.find(name))
        names = {name.casefold() for name in others}
        conditions = with_formulas(self.options, self.text_formulas).conditions
        return [text for text in conditions if not names.isdisjoint(columns_in(text))]

    def __post_init__(self) -> None:
        """A condition may write a join in its own way, or name a column that repeats it."""
        for node, join in joins_named(self.real, self.name, self.options.conditions).items():
            if own := counterpart(join, self.joins):
                self.learnt.names.alias(node, self.joins[own])
        joined = {
            (join.profile, join.path): column
            for join, column in self.joins.items()
            if isinstance(join, Source)
        }
        for name, source in self.inherited.items():
            if column := joined.get((source.profile, source.path)):
                self.learnt.names.alias(name, column)

    @cached_property
    def departing(self) -> dict[str, Array]:
        """For each inherited column, the real rows that have a cell of their own."""
        rows = self.real.rows
        return {
            name: (rows.parents[source.foreign_key] >= 0)
            & (source.cells(rows) != self.profiles[name].cells)
            for name, source in self.inherited.items()
        }

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.book)

    @cached_property
    def steered(self) -> list[Profile]:
        """The columns of the conditions that some real rows fail."""
        written = (rule for rule in self.book.active if rule.family is Family.WRITTEN)
        learnt = {formula.sql for formula in self.text_formulas}
        failing = (
            rule
            for rule in written
            if rule.text not in learnt and not rule.holds(self.book.records).all()
        )
        return self.own_in(base for rule in failing for base in rule.bases)

    @cached_property
    def binding(self) -> list[ForeignKey]:
        """The foreign keys from children whose totals it records, or caps."""
        used = {
            join.foreign_key
            for rule in self.plan.formulas
            if rule.family not in LISTS and rule in self.book.active
            for join in self.joins_in(rule.bases)
            if isinstance(join, Total)
        }
        return [
            foreign_key
            for foreign_key in self.real.foreign_keys
            if foreign_key in used | {*self.totalled}
        ]

    def behind(self, profile: Profile) -> list[Join]:
        """The joined columns that one of its columns is computed or copied from."""
        if profile.name in self.inherited:
            return [self.inherited[profile.name]]
        return self.joins_in(self.plan.needed_for(self.fields_of([profile])))

    def counts_its_siblings(self, name: str) -> bool:
        """Whether the column follows exactly from its value in the row before, like 1, 2, 3."""
        column = self.own[name]
        fields = {*column.bases} - {column.form}
        if not (self.series and self.series.group and fields and fields <= self.plan.solved):
            return False
        needed = self.plan.needed_for(fields)
        is_exact = all(
            rule in self.book.active for rule in self.plan.formulas if rule.target in fields
        )
        previous = [self.series.previous_of(self.profiles[name])]
        return is_exact and self.joins_in(needed) == previous and not self.own_in(needed - fields)

    def joins_in(self, fields: Iterable[Field]) -> list[Join]:
        places = {own.column for own in fields}
        return [join for join, column in self.joins.items() if column.index in places]

    def own_in(self, fields: Iterable[Field]) -> list[Profile]:
        places = {own.column for own in fields}
        return [self.profiles[name] for name, column in self.own.items() if column.index in places]

    def fields_of(self, profiles: Collection[Profile]) -> list[Field]:
        columns = (column for name, column in self.own.items() if self.profiles[name] in profiles)
        return [base for column in columns for base in column.bases]

    @cached_property
    def may_be_shuffled(self) -> bool:
        """Whether its ids and the order of its rows matter only among the rows of one owner."""
        columns = {counter.column.index for counter in self.keys.counters}
        is_ruled = any(
            columns & {*rule.columns} and not columns >= {*rule.columns}
            for rule in self.book.active
        )
        is_in_series = self.series and (not self.series.group or self.series.group != self.owner)
        return not (self.real.is_split or is_ruled or is_in_series)

    @property
    def tree(self) -> ForeignKey | None:
        """The foreign key that a materialised path implies."""
        return next((key for key in trees_in(self.schema) if key in self.foreign_keys), None)

    @property
    def chain(self) -> ForeignKey | None:
        """The foreign key to the row that a row builds on: the previous one, or its parent."""
        own = (join.foreign_key for join in self.joins if isinstance(join, Source))
        return (
            self.series.foreign_key
            if self.series
            else next((foreign_key for foreign_key in own if foreign_key.parent == self.name), None)
        )

    @property
    def ruled_foreign_keys(self) -> list[ForeignKey]:
        """The foreign keys whose children are right only as a whole, so none can be left out."""
        group = self.series and self.series.group
        return [*(rule.foreign_key for rule in self.siblings), *([group] if group else [])]
