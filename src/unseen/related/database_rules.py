"""The rules of related tables, and what they ask of each other."""

from collections.abc import Mapping
from functools import cached_property, partial

from unseen.classes.dimension import Progress, silent
from unseen.expressions.arrays import ignoring_overflow
from unseen.related.growth import is_frameworks_own, why_fixed, why_stalled
from unseen.related.holding import held_columns
from unseen.related.joins import Profile
from unseen.related.sources import RealRows
from unseen.related.table_rules import TableRules, sources_of
from unseen.related.tables import Link
from unseen.text_table import Asked


class DatabaseRules:
    @ignoring_overflow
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
            if (table := learnt()).series and table.has_spurious_series:
                del real.rows.parents[table.series.link]
                table = learnt(in_series=False)
            self.tables[name] = table
            for profile in table.compared_numbers():
                if owner := self.tables.get(profile.table):
                    owner.keys.drop_measure(profile.name)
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
        return held_columns(self.tables.values(), self.fixed)

    @cached_property
    def shared(self) -> set[Profile]:
        """The columns that some other table joins."""
        joins = (join for table in self.tables.values() for join in table.joins)
        return {source.profile for join in joins for source in sources_of(join)}
