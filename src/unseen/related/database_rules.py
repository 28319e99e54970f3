"""The rules of related tables, and what they ask of each other."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

from unseen.classes.dimension import Progress, silent
from unseen.records.fields import Kind
from unseen.related.growth import is_frameworks_own, why_fixed, why_stalled
from unseen.related.joins import Join, Profile, Source, Total
from unseen.related.sources import RealRows
from unseen.related.table_rules import TableRules, sources_of
from unseen.related.tables import Link
from unseen.rulebook.rule import LISTS
from unseen.text_table import Asked

_MOSTLY = 0.98


class DatabaseRules:
    def __init__(
        self,
        real: RealRows,
        copied: Mapping[str, str],
        scale: float,
        progress: Progress = silent,
        asked: Mapping[str, Asked] = {},
        has_lists: bool = True,
    ) -> None:
        """Without `has_lists`, no table is copied as a list, so every table must grow."""
        self.real, self.tables = real, dict[str, TableRules]()
        theirs = filter(is_frameworks_own, real.outlines)
        self.fixed = {**dict.fromkeys(theirs, "it is a framework's own"), **copied}
        """The tables that can have no new rows, with the reason."""
        for name in (name for name in real.outlines if real.rows.sizes[name]):
            progress(f"Learning {name}", len(self.tables), len(real.outlines))
            own = asked.get(name, Asked())
            learnt = partial(TableRules, real, name, self.tables, self.fixed, scale, own)
            if (table := learnt()).series and table.has_idle_series:
                del real.rows.parents[table.series.link]
                table = learnt(in_series=False)
            self.tables[name] = table
            if name not in self.fixed:
                why = why_stalled(table, self.tables.values(), self.fixed)
                if why := why or why_fixed(table, self.fixed, has_lists):
                    self.fixed[name] = why
        self.stall(self.fixed)

    def stall(self, fixed: dict[str, str]) -> None:
        """Add the tables that cannot grow without these."""
        for name, table in self.tables.items():
            if name not in fixed and (why := why_stalled(table, self.tables.values(), fixed)):
                fixed[name] = why
                return self.stall(fixed)
        return None

    def is_vital(self, link: Link) -> bool:
        """Whether a parent needs all its children by this link, and is wrong without one."""
        if link.child not in self.tables or link.parent not in self.tables:
            return False
        ruled = link in self.tables[link.child].ruled_links
        return ruled or any(link in table.binding for table in self.tables.values())

    def is_family(self, link: Link) -> bool:
        """Whether a parent that is copied takes these children along."""
        is_owner = link.child in self.tables and link == self.tables[link.child].owner
        return self.is_vital(link) or (is_owner and bool(self.real.rows.child_counts(link).all()))

    @cached_property
    def held(self) -> set[Profile]:
        """The columns that keep their template's cell, since other rows could not follow them."""
        held, before = (
            {profile for table in self.tables.values() for profile in self._relied_on(table)},
            0,
        )
        while before < (before := len(held)):
            for table in self.tables.values():
                behind = [
                    join
                    for profile in held
                    if profile.table == table.name
                    for join in table.behind(profile)
                ]
                behind += self._bounding(table, held)
                held.update(source.profile for join in behind for source in sources_of(join))
        return held

    @cached_property
    def shared(self) -> set[Profile]:
        """The columns that some other table joins."""
        joins = (join for table in self.tables.values() for join in table.joins)
        return {source.profile for join in joins for source in sources_of(join)}

    def _bounding(self, table: TableRules, held: set[Profile]) -> Iterator[Join]:
        """The parents' columns that must be held, since a rule on them leaves the child no freedom.

        If random parents seldom break the rule, it is cheaper to draw those again.
        """
        for rule in (rule for rule in table.book.active if not rule.target):
            is_stuck = (own := {*table.own_in(rule.bases)}) and own <= held
            if is_stuck and rule.holds(table.model.shuffled(rule.fields[-1])).mean() < _MOSTLY:
                yield from (one for one in table.varying_in(rule.bases) if isinstance(one, Source))

    def _are_apart(self, joins: Sequence[Join]) -> bool:
        """Whether they come from tables of which neither is made to fit the other."""
        tables = {one.profile.table for one in joins if isinstance(one, Source)}
        is_linked = any({link.child, link.parent} == tables for link in self.real.links)
        return len(tables) > 1 and not is_linked

    def _relied_on(self, table: TableRules) -> Iterator[Profile]:
        real = self.real
        kept = {source.profile for rule in table.siblings for source in rule.sources}
        kept.update(
            table.own_in(base for tie in table.book.together for one in tie for base in one.bases)
        )
        for tie in (tie for tie in table.ties if tie.is_joined):
            bases = [base for column in tie.columns for base in column.bases]
            yield from table.own_in(bases)
            yield from (
                source.profile for own in table.joins_in(bases) for source in sources_of(own)
            )
        for rule in table.book.active:
            # A date is drawn near a real one, so it seldom leaves their months or weekdays.
            if all(field.kind is Kind.PART for field in rule.fields):
                continue
            joins, alone = table.varying_in(rule.bases), not table.own_in(rule.bases)
            behind = table.plan.needed_for(rule.bases)
            free = {*table.own_in(behind - table.plan.solved)}
            stuck = not alone and not rule.target and kept >= {*table.own_in(rule.bases)}
            if not rule.target and not free and self._are_apart(table.joins_in(behind)):
                joins = [one for one in table.joins_in(behind) if table.is_upset_by(rule, one)]
                stuck = True
            if rule.family in LISTS:  # a formula's inputs must keep its result among those seen
                # Dates are exempt, since they move together and so keep their gaps.
                numbers = {field for field in behind if field.kind not in (Kind.DAY, Kind.SECOND)}
                joins = table.varying_in(rule.bases | numbers)
            for join in (one for one in joins if one.link != table.chain):
                if isinstance(join, Total):
                    yield from (source.profile for source in join.sources if alone and rule.target)
                elif (
                    join.profile.is_category
                    or rule.family in LISTS
                    or stuck
                    or (alone and join.link != table.owner)
                ):
                    yield join.profile
        for join in (one for one in table.joins if isinstance(one, Source) and one.link.columns):
            # Only some kinds of parent may have such children at all.
            if join.profile.is_category and len(real.unused(join)):
                yield join.profile
        yield from (source.profile for pair in real.agreeing(table.name) for source in pair)
        yield from (source.profile for rule in table.siblings for source in rule.sources)
        yield from (table.profiles[name] for name in table.outline.frozen)
        yield from (table.profiles[name] for one in table.references for name in one.held)
        for key in (key for key in table.keys.all if key not in table.keys.drawn):
            if all(table.profiles[name].distinct < table.size for name in key):
                yield from (table.profiles[name] for name in key)  # its counter repeats
        for key in table.keys.drawn:
            growing = (link for link in table.links if link.parent not in self.fixed)
            is_dense = any({*link.columns} <= {*key} for link in growing) and table.keys.is_dense(
                key
            )
            if is_dense and not (table.series and table.series.keeps_unique(key)):
                yield from (table.profiles[name] for name in key)
