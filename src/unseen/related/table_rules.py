"""The rules of one table among others. Its own columns and the joined ones form one record."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array
from unseen.learning import notable
from unseen.learning.endless import lift_ends
from unseen.learning.facts import DIRT
from unseen.learning.model import Model
from unseen.learning.replay import count_before_output, count_of_evidence
from unseen.learning.text_formulas import text_formulas, with_formulas
from unseen.learning.ties import ties_of
from unseen.records.column import Column
from unseen.records.fields import Field, Kind
from unseen.records.schema import Schema
from unseen.related.asking import amended_table
from unseen.related.columns import columns_and_cells
from unseen.related.joins import Join, Profile, Source, Total, quantity_of
from unseen.related.keys import TableKeys
from unseen.related.paths import paths_of
from unseen.related.references import references_of
from unseen.related.series import Series, series_of
from unseen.related.siblings import SiblingRule, sibling_rules
from unseen.related.sources import RealRows
from unseen.related.tables import Link
from unseen.related.totals import totals_of
from unseen.rulebook.amending import amended
from unseen.rulebook.plan import Plan
from unseen.rulebook.rule import LISTS, Family
from unseen.text_table import Asked

_RISING_ROWS = 12  # the fewest rows, and distinct dates, that show ids rising with a date
_MOSTLY = 1 - DIRT


class TableRules:
    """`before` has the tables that were learnt already, and `fixed` those that will not grow."""

    def __init__(
        self,
        real: RealRows,
        name: str,
        before: Mapping[str, "TableRules"],
        fixed: Collection[str],
        scale: float,
        asked: Asked,
        in_series: bool = True,
    ) -> None:
        self.name, self.outline, self.real = name, real.outlines[name], real
        self.size, self.profiles = real.rows.sizes[name], real.profiles[name]
        self.links = self.outline.links
        self._fixed = fixed
        self._growing = [link for link in self.links if link.parent not in fixed]

        # The columns that are filled in from other rows, and so are never drawn.
        filled_in = {column for link in self.links for column in link.columns}
        self.paths = paths_of(real.rows, self.outline)
        filled_in.update(path.column for path in self.paths)
        references = references_of(self.outline, self.profiles, fixed)
        self.references = [found for found in references if found.column not in filled_in]
        filled_in.update(reference.column for reference in self.references)
        self.inherited = real.inherited(name, filled_in)
        filled_in.update(self.inherited)

        # A record has the other columns, and those that are joined to it.
        own = [column for column in self.outline.columns if column not in filled_in]
        sources = [source for source in real.own(name) if source.profile.name in own]
        self._quantities = {
            source.profile: source.values(real.rows)
            for source in sources
            if source.profile.quantity and source.profile.distinct > 1
        }
        from_parents = self._from_parents(before)
        self.series = self._series(sources, from_parents) if in_series else None
        totals, self._totalled = totals_of(real, name, self._quantities, from_parents)
        joins: list[Join] = [*from_parents, *totals, *(self.series.joins if self.series else ())]
        columns, cells = columns_and_cells(real, name, own, joins, fixed)
        self.text_formulas, columns = text_formulas(columns, cells, asked)
        self.own: dict[str, Column] = dict(zip(own, columns[1 : 1 + len(own)], strict=True))
        self.joins: dict[Join, Column] = dict(zip(joins, columns[1 + len(own) :], strict=True))

        # Its rules: those that are learnt, then those that are asked for or declared, then ties.
        self.siblings = self._sibling_rules(sources)
        self.model = Model.of(Schema(columns, cells, 0), cells, 0)
        self.keys = self._keys(cells, scale)
        self._learn(before, asked.dropped)
        self._alias_inherited_columns()
        book, self.filters = amended_table(
            self.model.without_output(),
            with_formulas(asked, self.text_formulas),
            self.outline.checks,
            list(filled_in),
            self.outline.postgres,
        )
        self.ties, self.near_ties = ties_of(
            self.model.trusted_model, book, self._never_tied(), asked.free
        )
        together = [tie.names for tie in self.ties if not tie.is_joined]
        self.book = amended(book, Asked(together=together))
        self.owner = max(self._growing, key=self._ownership, default=None)
        """The link that holds its rows together as families."""

    @cached_property
    def departing(self) -> dict[str, Array]:
        """For each inherited column, the real rows that have a cell of their own."""
        rows = self.real.rows
        return {
            name: (rows.parents[source.link] >= 0)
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
    def binding(self) -> list[Link]:
        """The links from children whose totals it records, or caps."""
        used = {
            join.link
            for rule in self.plan.formulas
            if rule.family not in LISTS and rule in self.book.active
            for join in self.joins_in(rule.bases)
            if isinstance(join, Total)
        }
        return [link for link in self.real.links if link in used | self._totalled]

    def behind(self, profile: Profile) -> list[Join]:
        """The joined columns that one of its columns is computed or copied from."""
        if profile.name in self.inherited:
            return [self.inherited[profile.name]]
        return self.joins_in(self.plan.needed_for(self.fields_of([profile])))

    def withheld_from(self, link: Link) -> list[Profile]:
        """The columns that these children may not join: totals of themselves, and copied keys."""
        copies = [
            self.profiles[name]
            for name, source in self.inherited.items()
            if not source.profile.is_category
        ]
        if link not in self.binding:
            return copies
        totals = (
            base
            for join, column in self.joins.items()
            if isinstance(join, Total) and join.link == link and not join.is_extreme
            for base in column.bases
        )
        return copies + self.own_in(self.plan.computed_from(totals))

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

    def compared_numbers(self) -> list[Profile]:
        """The numeric columns, own or joined, that a rule compares or computes. None is an id."""
        families = Family.FORMULA, Family.ORDER, Family.GAP
        bases = [
            base for rule in self.book.active if rule.family in families for base in rule.bases
        ]
        joined = (source.profile for join in self.joins_in(bases) for source in sources_of(join))
        return [profile for profile in [*self.own_in(bases), *joined] if profile.is_plain_number]

    def joins_in(self, fields: Iterable[Field]) -> list[Join]:
        places = {field.column for field in fields}
        return [join for join, column in self.joins.items() if column.index in places]

    def own_in(self, fields: Iterable[Field]) -> list[Profile]:
        places = {field.column for field in fields}
        return [self.profiles[name] for name, column in self.own.items() if column.index in places]

    def fields_of(self, profiles: Collection[Profile]) -> list[Field]:
        columns = (column for name, column in self.own.items() if self.profiles[name] in profiles)
        return [base for column in columns for base in column.bases]

    @cached_property
    def rising_date(self) -> Profile | None:
        """A date with which the ids rise, where those can be dealt out again at the end."""
        counters = [one for one in self.keys.counters if one.field.kind is Kind.NUMBER]
        is_quoted = self.model.schema.copies or any(
            str(counter.column.name) in formula.columns
            for formula in self.text_formulas
            for counter in counters
        )
        if is_quoted or self.series or self.size < _RISING_ROWS:
            return None
        if not counters or counters != self.keys.counters:
            return None
        order = np.argsort(counters[0].real)
        dates = (
            profile
            for profile in self._quantities
            if profile.is_date and profile.distinct >= _RISING_ROWS
        )
        is_alike = all((np.diff(one.real[order]) > 0).all() for one in counters)
        rising = (
            profile for profile in dates if (np.diff(profile.real[order]) >= 0).mean() >= _MOSTLY
        )
        return next(rising, None) if is_alike else None

    @property
    def has_spurious_series(self) -> bool:
        """Whether its rows only seem to follow one another, as an age rises with any date."""
        series = self.series
        if not series or series.is_strict or not series.order:
            return False
        following = self.fields_of(
            [profile for profile in series.columns if profile is not series.order]
        )
        before = [join for join in self.joins if join.link == series.link]
        is_computed = all(
            field in self.plan.solved for field in following if field.kind is not Kind.FLAG
        )
        needed = self.joins_in(self.plan.needed_for(following))
        return bool(following) and is_computed and {*needed}.isdisjoint(before)

    @property
    def chain(self) -> Link | None:
        """The link to the row of its own that a row builds on: the previous one, or its parent."""
        own = (one.link for one in self.joins if isinstance(one, Source))
        return (
            self.series.link
            if self.series
            else next((link for link in own if link.parent == self.name), None)
        )

    @property
    def ruled_links(self) -> list[Link]:
        """The links whose children are right only as a whole, so that none can be left out."""
        group = self.series and self.series.group
        return [*(rule.link for rule in self.siblings), *([group] if group else [])]

    def _from_parents(self, before: Mapping[str, "TableRules"]) -> list[Source]:
        withheld = {
            profile
            for link in self.links
            if link.parent in before
            for profile in before[link.parent].withheld_from(link)
        }
        quantities = list(self._quantities.values())
        return self.real.from_parents(self.name, quantities, self._fixed, withheld)

    def _sibling_rules(self, sources: Sequence[Source]) -> list[SiblingRule]:
        order = self.series.order if self.series else None
        unordered = [source for source in sources if source.profile is not order]
        return [rule for link in self.links for rule in sibling_rules(self.real, link, unordered)]

    def _keys(self, cells: Sequence[Sequence[str]], scale: float) -> TableKeys:
        following = [profile.name for profile in self.series.columns] if self.series else []
        numbering = self.real.numbering_parents[self.name] if self._growing else []
        rows, growing = self.real.rows, self._growing
        return TableKeys(
            rows, self.outline, self.model, cells, growing, scale, following, numbering
        )

    def _learn(self, before: Mapping[str, "TableRules"], dropped: Collection[str]) -> None:
        """`dropped` has the rules that a user has deleted from a file."""
        model, counters = self.model, [counter.field for counter in self.keys.counters]
        model.learn(counters)
        self._drop_gaps_to_children()
        if self.series and not self.series.group:
            lift_ends(model, self._rising())
        if dropped:
            shown = notable.relations(model)
            texts = {said.rules[0].text for said in shown if said.expression in dropped}
            model.active[:] = (rule for rule in model.active if rule.text not in texts)
        # New rows go with new parents, so the children of a real parent are real.
        counts = [count_of_evidence(model, counters)]
        for link in self._growing:
            if link.parent in before and (theirs := before[link.parent].model.evidence):
                counts.append(self.real.rows.reach(link, theirs))
        model.evidence = max(filter(None, counts), default=None)
        model.real_count = count_before_output(model, model.evidence)

    def _alias_inherited_columns(self) -> None:
        """Let a condition name an inherited column, by way of the joined one that it repeats."""
        joined = {
            (join.profile, join.path): column
            for join, column in self.joins.items()
            if isinstance(join, Source)
        }
        for name, source in self.inherited.items():
            if column := joined.get((source.profile, source.path)):
                self.model.names.alias(name, column)

    def _never_tied(self) -> set[Column]:
        """A tie repeats real cells, which would spoil a key or make every group a real one."""
        # A new parent makes a key new, whatever the rest of it is.
        by_parents = [{*link.columns} for link in self._growing]
        keys = (key for key in self.keys.all if not any(link <= {*key} for link in by_parents))
        return {
            *(self.own[name] for key in keys for name in key if name in self.own),
            *(counter.column for counter in self.keys.counters),
            *(column for join, column in self.joins.items() if join.link == self.chain),
        }

    def _series(self, sources: Sequence[Source], from_parents: Sequence[Source]) -> Series | None:
        rows, groups = self.real.rows, [link for link in self.links if link.parent != self.name]
        theirs = [source.cells(rows) for source in from_parents]
        own = [
            source.profile
            for source in sources
            if not source.profile.is_bookkeeping
            and not any((source.cells(rows) == cells).mean() > _MOSTLY for cells in theirs)
        ]
        series = series_of(rows, self.name, [None, *groups], own, self._fixed)
        if series and not series.is_strict and len(groups) < len(self.links):
            return None  # in a hierarchy, a row builds on its parent
        if series:
            rows.parents[series.link] = series.previous(rows, series.ranks)
        return series

    def _drop_gaps_to_children(self) -> None:
        """Drop the usual gaps between a row's dates and the first or last of its children's.

        The children keep such a gap already. If both did, moving either would move the other again.
        """
        plan, model = Plan(self.model), self.model
        extremes = (one for one in self.joins if isinstance(one, Total) and one.is_extreme)
        theirs = plan.computed_from(base for one in extremes for base in self.joins[one].bases)
        for rules in model.active, model.likely:
            rules[:] = (
                rule
                for rule in rules
                if not (rule.family is Family.GAP and rule.soft and rule.bases & theirs)
                or rule.bases <= theirs | model.joined
            )

    def _rising(self) -> list[Field]:
        """The quantities that never fall from one row to the next, with their previous values."""
        records, found = self.model.records, list[Field]()
        for join, column in self.joins.items():
            if isinstance(join, Source) and not join.link.columns and join.profile.quantity:
                pair = [*filter(None, map(quantity_of, (self.own[join.profile.name], column)))]
                if len(pair) == 2 and not (records[pair[0]] < records[pair[1]]).any():
                    found += pair
        return found

    def _ownership(self, link: Link) -> tuple[float, ...]:
        counts: Array = self.real.rows.child_counts(link)
        return (
            link.parent != self.name,
            link in self.ruled_links,
            counts.min(initial=1) > 0,
            len(counts),
        )


def sources_of(join: Join) -> list[Source]:
    return join.sources if isinstance(join, Total) else [join]
