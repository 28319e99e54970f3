"""Learning one table among others. Its own columns and the joined ones form one record."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from unseen.expressions.arrays import Array
from unseen.learning import notable
from unseen.learning.endless import keep_own_steps, lift_ends
from unseen.learning.facts import DIRT
from unseen.learning.learner import Learner
from unseen.learning.near_misses import near_misses
from unseen.learning.related.columns import columns_and_cells
from unseen.learning.related.keys import KeyFinder
from unseen.learning.related.panels import panel_of
from unseen.learning.related.paths import paths_of
from unseen.learning.related.references import references_of
from unseen.learning.related.series import series_of
from unseen.learning.related.siblings import shared_by_siblings, sibling_rules
from unseen.learning.related.sources import Sources
from unseen.learning.related.totals import totals_of
from unseen.learning.text_formulas import text_formulas
from unseen.learning.ties import ties_of
from unseen.model.related.joins import Join, Later, Source, Total
from unseen.model.related.resolving import counterpart, joins_named
from unseen.model.related.series import Series
from unseen.model.related.siblings import SiblingRule
from unseen.model.related.table import RelatedTable, TableEvidence
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.statements import Statement
from unseen.options import Options
from unseen.tables.dataset import ForeignKey, trees_in
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.profile import Profile, quantity_of
from unseen.tables.table import chosen

_RISING_ROWS = 12  # the fewest rows, and distinct dates, that show ids rising with a date
_FEW_FIELDS, _ROWS_A_FIELD = 3, 4  # a longer formula needs so many different rows for each field
_MOSTLY = 1 - DIRT


class RelatedLearner:
    """`before` has the tables that were learnt already, and `fixed` those that will not grow."""

    def __init__(
        self,
        real: Sources,
        name: str,
        before: Mapping[str, RelatedTable],
        fixed: Collection[str],
        scale: float,
        options: Options,
        in_series: bool = True,
    ) -> None:
        self._real, self._name, self._fixed, self._private = real, name, fixed, options.private
        schema, self._foreign_keys = real.schemas[name], real.schemas[name].foreign_keys
        self._growing = [
            foreign_key for foreign_key in self._foreign_keys if foreign_key.parent not in fixed
        ]
        # Rows that share a look-up row are no family, if they have a parent of their own too.
        is_owned = any(foreign_key.parent != name for foreign_key in self._growing)
        self._heading = self._growing if is_owned else self._foreign_keys

        # The columns that are filled in from other rows, and so are never drawn.
        filled_in = {column for foreign_key in self._foreign_keys for column in foreign_key.columns}
        filled_in.update(key.key[0] for key in trees_in(schema) if key in self._foreign_keys)
        paths = paths_of(real.rows, schema)
        filled_in.update(path.column for path in paths)
        found = references_of(schema, real.profiles[name], fixed)
        references = [reference for reference in found if reference.column not in filled_in]
        filled_in.update(reference.column for reference in references)
        inherited = real.inherited(name, filled_in)
        free = {schema.columns[at] for at in chosen(schema.columns, options.free, name)}
        parted = [inherited.pop(column).profile for column in free & {*inherited}]
        filled_in.update(inherited)

        # A record has the other columns, and those that are joined to it.
        own = [column for column in schema.columns if column not in filled_in]
        sources = [source for source in real.own(name) if source.profile.name in own]
        self._quantities = {
            source.profile: source.values(real.rows)
            for source in sources
            if source.profile.quantity and source.profile.distinct > 1
        }
        named = joins_named(real, name, options.conditions)
        from_parents = self._from_parents(before, parted)
        self.series = self._series(sources, from_parents, named.values()) if in_series else None
        totals, totalled = totals_of(real, name, self._quantities, from_parents)
        totalled.update(
            foreign_key
            for join in named.values()
            if isinstance(join, Total)
            for foreign_key in join.foreign_keys
        )
        previous = self.series.joins if self.series else ()
        joins: list[Join] = [*from_parents, *totals, *previous]
        joins += [join for join in dict.fromkeys(named.values()) if not counterpart(join, joins)]
        columns, cells = columns_and_cells(real, name, own, joins, fixed)
        formulas, columns = text_formulas(columns, cells, options)
        self._own = dict(zip(own, columns[1 : 1 + len(own)], strict=True))
        self._joins = dict(zip(joins, columns[1 + len(own) :], strict=True))

        self._learner = learner = Learner.of(Encoder(columns, cells, 0), cells, 0)
        keys = self._keys(cells, scale)
        self._learn([counter.field for counter in keys.counters])
        self.enough_up_to = keys.enough_up_to
        table = RelatedTable(
            real,
            name,
            self._own,
            self._joins,
            learner,
            keys.found(),
            TableEvidence(cache(self._relations), self._near_misses),
            paths,
            references,
            inherited,
            self.series,
            self._sibling_rules(sources),
            list(real.agreeing(name)),
            totalled,
            formulas,
            options=options,
            shared=shared_by_siblings(
                real.rows, self._growing, [own for own in sources if own.profile.name not in free]
            ),
        )
        ties, near = ties_of(learner, table.book, self._untied(table), options.free)
        owner = max(self._growing, key=partial(_ownership, table), default=None)
        self.table = replace(
            table, ties=ties, near_ties=near, owner=owner, rising_date=self._rising_date(table)
        )

    @property
    def has_spurious_series(self) -> bool:
        """Whether its rows only seem to follow one another, as an age rises with any date."""
        series, table = self.series, self.table
        if not series or series.is_strict or not series.order:
            return False
        following = table.fields_of(
            [column for column in series.columns if column is not series.order]
        )
        before = [join for join in table.joins if join.foreign_key == series.foreign_key]
        is_computed = all(
            field in table.plan.solved for field in following if field.kind is not Kind.FLAG
        )
        needed = table.joins_in(table.plan.needed_for(following))
        return bool(following) and is_computed and {*needed}.isdisjoint(before)

    def _relations(self) -> list[Statement]:
        def is_idle(said: Statement) -> bool:
            # How a group begins and ends mostly follows from the rules between its rows.
            joins = self.table.joins_in(base for rule in said.rules for base in rule.bases)
            is_by_category = any(rule.family is Family.RANGE_BY_CATEGORY for rule in said.rules)
            if any(
                isinstance(join, Later) or (is_by_category and not join.foreign_key.columns)
                for join in joins
            ):
                return True
            # A joined column is blank or 0 when there is no parent or child, which says little.
            listed = (field for rule in said.rules if rule.family in LISTS for field in rule.fields)
            return bool(joins) and any(field.kind is Kind.FLAG for field in listed)

        return [
            said
            for said in notable.relations(self._learner.stated(self._private))
            if not is_idle(said)
        ]

    def _near_misses(self) -> dict[str, Array]:
        """Counts of children follow other columns closely by chance alone."""
        counts = {
            column.index
            for join, column in self._joins.items()
            if isinstance(join, Total) and join.way == "count"
        }
        chance = {str(rule) for rule, _ in self._learner.near_misses if counts & {*rule.columns}}
        found = near_misses(self._learner).items()
        return {rule: rows for rule, rows in found if rule not in chance}

    def _from_parents(
        self, before: Mapping[str, RelatedTable], parted: Collection[Profile]
    ) -> list[Source]:
        """`parted` are the ancestors' columns that a freed column no longer repeats."""
        withheld = {*parted} | {
            profile
            for foreign_key in self._foreign_keys
            if foreign_key.parent in before
            for profile in _withheld(before[foreign_key.parent], foreign_key)
        }
        quantities = list(self._quantities.values())
        return self._real.from_parents(self._name, quantities, self._fixed, withheld)

    def _sibling_rules(self, sources: Sequence[Source]) -> list[SiblingRule]:
        order = self.series.order if self.series else None
        unordered = [source for source in sources if source.profile is not order]
        return [
            rule
            for foreign_key in self._heading
            for rule in sibling_rules(self._real, foreign_key, unordered)
        ]

    def _keys(self, cells: Sequence[Sequence[str]], scale: float) -> KeyFinder:
        real, growing = self._real, self._growing
        following = [profile.name for profile in self.series.columns] if self.series else []
        numbering = real.numbering_parents[self._name] if growing else []
        schema = real.schemas[self._name]
        return KeyFinder(
            real.rows, schema, self._learner, cells, growing, scale, following, numbering
        )

    def _learn(self, counters: Sequence[Field]) -> None:
        learner = self._learner.learn(counters)
        self._drop_gaps_to_children()
        self._drop_lists_of_joined_times()
        self._drop_coincidences()
        if self.series and not self.series.group:
            pairs = self._with_previous()
            if self.series.within:
                keep_own_steps(learner, pairs)
            else:
                records = learner.records
                pairs = [
                    (own, last) for own, last in pairs if not (records[own] < records[last]).any()
                ]
            lift_ends(learner, [field for pair in pairs for field in pair])

    def _untied(self, table: RelatedTable) -> set[Column]:
        """A tie repeats real cells, which would spoil a key or make every group a real one."""
        series = table.series
        # A new parent makes a key new, whatever the rest of it is.
        by_parents = [{*foreign_key.columns} for foreign_key in self._growing]
        keys = (
            key
            for key in table.keys.all
            if not any(foreign_key <= {*key} for foreign_key in by_parents)
        )
        return {
            *(table.own[name] for key in keys for name in key if name in table.own),
            *(counter.column for counter in table.keys.counters),
            *(
                table.own[profile.name]
                for profile in (series.columns if series and not series.group else ())
            ),
            *(column for join, column in table.joins.items() if join.foreign_key == table.chain),
        }

    def _series(
        self, sources: Sequence[Source], from_parents: Sequence[Source], named: Iterable[Join]
    ) -> Series | None:
        rows, name = self._real.rows, self._name
        groups = [foreign_key for foreign_key in self._heading if foreign_key.parent != name]
        theirs = [source.cells(rows) for source in from_parents]
        own = [
            source.profile
            for source in sources
            if not source.profile.is_bookkeeping
            and not any((source.cells(rows) == cells).mean() > _MOSTLY for cells in theirs)
        ]
        series = series_of(rows, name, [None, *groups], own, self._fixed)
        if not series and self._real.is_split and not self._foreign_keys:
            series = panel_of(name, own)
        if asked := [
            source.profile
            for source in named
            if isinstance(source, Source) and not source.foreign_key.columns
        ]:
            # A condition uses previous(). If no order was learnt, use that of the source's rows.
            group = max(
                groups, key=lambda foreign_key: rows.sizes[foreign_key.parent], default=None
            )
            series = series or Series(name, group, None, np.arange(rows.sizes[name]), [], True)
            columns = list(dict.fromkeys([*series.columns, *asked]))
            series = replace(series, columns=columns, is_strict=True)
        if series and not series.is_strict and len(groups) < len(self._heading):
            return None  # in a hierarchy, a row builds on its parent
        if series:
            rows.parents[series.foreign_key] = series.previous(rows, series.ranks)
        return series

    def _rising_date(self, table: RelatedTable) -> Profile | None:
        counters = [counter for counter in table.keys.counters if counter.field.kind is Kind.NUMBER]
        is_quoted = self._learner.encoder.copies or any(
            str(counter.column.name) in formula.columns
            for formula in table.text_formulas
            for counter in counters
        )
        if is_quoted or self.series or table.size < _RISING_ROWS:
            return None
        if not counters or counters != table.keys.counters:
            return None
        order = np.argsort(counters[0].real)
        dates = (
            profile
            for profile in self._quantities
            if profile.is_date and profile.distinct >= _RISING_ROWS
        )
        is_alike = all((np.diff(counter.real[order]) > 0).all() for counter in counters)
        rising = (
            profile for profile in dates if (np.diff(profile.real[order]) >= 0).mean() >= _MOSTLY
        )
        return next(rising, None) if is_alike else None

    def _drop_gaps_to_children(self) -> None:
        """Drop the usual gaps between a row's dates and the first or last of its children's.

        The children keep such a gap already. If both did, moving either would move the other again.
        """
        plan, model = Plan(self._learner), self._learner
        extremes = (join for join in self._joins if isinstance(join, Total) and join.is_extreme)
        theirs = plan.computed_from(base for total in extremes for base in self._joins[total].bases)
        for rules in model.active, model.likely:
            rules[:] = (
                rule
                for rule in rules
                if not (rule.family is Family.GAP and rule.soft and rule.bases & theirs)
                or rule.bases <= theirs | model.joined
            )

    def _drop_lists_of_joined_times(self) -> None:
        """Other rows get new times, though the real ones may be so few as to seem a category."""
        times = {
            field
            for column in self._joins.values()
            if (quantity := quantity_of(column)) and quantity.kind is Kind.SECOND
            for field in (quantity, column.whole, *column.fractions)
        }
        for rules in self._learner.active, self._learner.likely:
            rules[:] = (
                rule for rule in rules if rule.family not in LISTS or times.isdisjoint(rule.fields)
            )

    def _drop_coincidences(self) -> None:
        """Among many joined columns, some formula fits a few different rows by chance.

        And in a hierarchy, a parent's totals follow from its children, which cannot rest on them.
        """
        learner, plan = self._learner, Plan(self._learner)
        totals = (own for join, own in self._joins.items() if isinstance(join, Total))
        computed = plan.computed_from(totalled := {base for own in totals for base in own.bases})
        texts = (own for own in self._own.values() if not quantity_of(own))
        in_texts = {base for own in texts for base in own.bases if base.kind is Kind.NUMBER}
        above = {
            base
            for join, column in self._joins.items()
            if isinstance(join, Source) and join.foreign_key.columns
            if join.profile.table == self._name and join.profile.name in self._own
            if not computed.isdisjoint(self._own[join.profile.name].bases)
            for base in column.bases
        }

        def is_chance(rule: Rule) -> bool:
            # A number within a text, as in user2, is no total.
            if rule.bases & in_texts and rule.bases & totalled:
                return True
            if rule.family is not Family.FORMULA or len(rule.fields) <= _FEW_FIELDS:
                return False
            cells = np.nan_to_num([learner.records[field] for field in rule.fields])
            is_thin = np.unique(cells, axis=1).shape[1] < _ROWS_A_FIELD * len(rule.fields)
            return is_thin and not learner.joined.isdisjoint(rule.bases)

        for rules in learner.active, learner.likely:
            rules[:] = (rule for rule in rules if not (rule.bases & above or is_chance(rule)))

    def _with_previous(self) -> list[tuple[Field, Field]]:
        """The quantities of a series, each with that of the previous row."""
        pairs = (
            (quantity_of(self._own[join.profile.name]), quantity_of(column))
            for join, column in self._joins.items()
            if isinstance(join, Source) and not join.foreign_key.columns and join.profile.quantity
        )
        return [(own, last) for own, last in pairs if own and last]


def _withheld(parent: RelatedTable, foreign_key: ForeignKey) -> list[Profile]:
    """The columns that these children may not join: totals of themselves, and copied keys."""
    copies = [
        parent.profiles[name]
        for name, source in parent.inherited.items()
        if not source.profile.is_category
    ]
    if foreign_key not in parent.binding:
        return copies
    totals = (
        base
        for join, column in parent.joins.items()
        if isinstance(join, Total) and join.foreign_key == foreign_key and not join.is_extreme
        for base in column.bases
    )
    return copies + parent.own_in(parent.plan.computed_from(totals))


def _ownership(table: RelatedTable, foreign_key: ForeignKey) -> tuple[float, ...]:
    counts: Array = table.real.rows.child_counts(foreign_key)
    is_needed = counts.min(initial=1) > 0
    return (
        foreign_key.parent != table.name,
        foreign_key in table.ruled_foreign_keys,
        is_needed,
        len(counts),
    )
